import pytest

from jarvis_hooks.dialects import loading
from jarvis_hooks.dialects.agents import DIALECTS
from tests.support.world import write_files


@pytest.mark.parametrize(
    ("agent", "files", "start", "loaded"),
    [
        ("claude", {"CLAUDE.md": "Own"}, "", {"CLAUDE.md"}),
        ("claude", {"CLAUDE.md": "See `@AGENTS.md`"}, "", {"CLAUDE.md"}),
        ("claude", {"CLAUDE.md": "See @AGENTS.md."}, "", {"CLAUDE.md", "AGENTS.md"}),
        ("claude", {"CLAUDE.md": "Shared"}, "", {"CLAUDE.md", "AGENTS.md"}),
        ("claude", {"web/CLAUDE.md": "@../a.md", "a.md": "A"}, "web", {"web/CLAUDE.md", "a.md"}),
        (
            "codex",
            {"web/AGENTS.md": "W", "db/AGENTS.md": "D"},
            "web",
            {"AGENTS.md", "web/AGENTS.md"},
        ),
        ("codex", {"web/AGENTS.md": "W" * 32768}, "web", {"AGENTS.md"}),
        ("gemini", {"GEMINI.md": "@./AGENTS.md\n@GEMINI.md"}, "", {"GEMINI.md", "AGENTS.md"}),
        ("cursor", {".cursorrules": "C"}, "", {"AGENTS.md", ".cursorrules"}),
    ],
)
def test_an_agent_has_what_it_loads_imports_or_has_a_copy_of(tmp_path, agent, files, start, loaded):
    write_files(tmp_path, {"AGENTS.md": "Shared"} | files)
    own = DIALECTS[agent].loads_itself(tmp_path, {"cwd": str(tmp_path / start)})
    assert set(loading.under_every_name(tmp_path, own)) == loaded


def test_a_link_brings_its_target(tmp_path):
    write_files(tmp_path, {"docs/guide.md": "G"})
    (tmp_path / "CLAUDE.md").symlink_to("docs/guide.md")
    own = DIALECTS["claude"].loads_itself(tmp_path, {})
    assert "docs/guide.md" in set(loading.under_every_name(tmp_path, own))
