import pytest

from jarvis_core.project import Checkout
from jarvis_hooks.installing import install, skill
from tests.support.world import write_files


@pytest.fixture
def checkout(tmp_path):
    write_files(tmp_path, {".git/HEAD": ""})
    return Checkout.around(tmp_path)


def set_up(checkout, agents):
    install.Plan(checkout, agents.split()).save()
    skill.install(checkout)
    found = checkout.root.glob(".*/skills/jarvis/SKILL.md")
    return " ".join(sorted(path.parts[-4] for path in found))


@pytest.mark.parametrize(
    ("agents", "folders"),
    [
        ("copilot", ".claude"),
        ("cursor", ".cursor"),
        ("claude gemini cursor", ".claude .gemini"),
        ("codex gemini copilot cursor", ".agents"),
        ("claude codex gemini", ".agents .claude"),
    ],
)
def test_agents_share_a_folder_where_they_can(checkout, agents, folders):
    assert set_up(checkout, agents) == folders


def test_a_copy_goes_when_another_agent_makes_it_needless(checkout):
    assert set_up(checkout, "gemini") == ".gemini"
    assert set_up(checkout, "codex") == ".agents"


def test_a_folder_that_links_to_another_is_the_same_folder(checkout):
    write_files(checkout.root, {".agents/skills/ours/SKILL.md": "", ".claude/CLAUDE.md": ""})
    (checkout.root / ".claude/skills").symlink_to("../.agents/skills")
    assert set_up(checkout, "claude codex") == ".agents .claude"
    assert len(skill.folders(checkout)) == 1
    assert ".agents/skills" not in skill.others(checkout, skill.folders(checkout))
