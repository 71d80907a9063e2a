import pytest

from jarvis_sync.reading.agent_files import recognise


@pytest.mark.parametrize(
    ("path", "tool", "scope"),
    [
        ("AGENTS.md", None, ""),
        ("apps/web/CLAUDE.md", "claude", "apps/web"),
        (".claude/CLAUDE.md", "claude", ""),
        ("api/GEMINI.md", "gemini", "api"),
        (".github/copilot-instructions.md", "copilot", ""),
        (".cursorrules", "cursor", ""),
        ("web/.windsurfrules", "windsurf", "web"),
        (".clinerules", "cline", ""),
    ],
)
def test_an_instruction_file_governs_its_folder(path, tool, scope):
    assert recognise(path) == (True, tool, scope, path)


@pytest.mark.parametrize(
    ("path", "tool", "scope", "folder"),
    [
        (".claude/rules/db/a.md", "claude", "", ".claude/rules"),
        ("apps/web/.cursor/rules/a.mdc", "cursor", "apps/web", "apps/web/.cursor/rules"),
        (".windsurf/rules/a.md", "windsurf", "", ".windsurf/rules"),
        (".kiro/steering/AGENTS.md", "kiro", "", ".kiro/steering"),
        (".clinerules/a.md", "cline", "", ".clinerules"),
        (".github/instructions/a.instructions.md", "copilot", "", ".github/instructions"),
    ],
)
def test_a_rule_folder_governs_the_folder_around_it(path, tool, scope, folder):
    assert recognise(path) == (False, tool, scope, folder)


@pytest.mark.parametrize(
    "path", ["docs/agents.md", "NOT-AGENTS.md", "rules/a.md", "my.cursor/rules/a.md", "AGENTS.md/a"]
)
def test_other_files_are_neither(path):
    assert recognise(path) is None
