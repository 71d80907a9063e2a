import re
import shlex
from pathlib import Path

from typer.testing import CliRunner

import jarvis_hooks
from jarvis_cli.app import app
from jarvis_sync.definition_files import skills, starter_skills
from tests.support.world import memory, write_files

STARTERS = starter_skills.texts()
HOOKS = Path(jarvis_hooks.__file__).parent
FILES = {
    "memory/redis.md": memory(title="Redis", type="decision"),
    "src/a.py": "# memory/redis.md\n",
}
EXAMPLES = {
    "PATH": "memory/redis.md",
    "OLD": "redis",
    "FILE": "src/a.py",
    "TICKET": "ENG-1",
    "KEY": "ENG-1",
}


def invoke(*words):
    result = CliRunner().invoke(app, list(map(str, words)), input="Because.")
    assert result.exit_code == 0, f"{words}\n{result.output}{result.exception!r}"
    return result.output


def test_each_is_a_valid_skill_and_short():
    assert len(STARTERS) == 7
    for name, text in STARTERS.items():
        read = skills.read(name, "SKILL.md", text.encode(), executable=False)
        assert read["description"] == starter_skills.descriptions()[name]
        assert f"\nname: jarvis-{name}\n" in text
        assert len(read["description"]) < 100
        assert len(text) < 1200


def test_every_command_that_a_skill_or_the_block_names_runs(repo):
    repo.land(FILES)
    texts = [*STARTERS.values(), (HOOKS / "installing/agents_md.md").read_text()]
    commands = [line for text in texts for line in re.findall(r"`jarvis ([^`]+)`", text)]
    assert len(commands) > 40
    with repo.inside():
        invoke("note", "add", "Under way", "--key", EXAMPLES["KEY"])
        for number, line in enumerate(dict.fromkeys(commands)):
            examples = EXAMPLES | {"TITLE": f"Title {number}"}
            if line != "new":  # named, and not shown whole
                invoke(*(examples.get(word, word) for word in shlex.split(line)))


def test_the_findings_that_the_skill_names_exist(team):
    named = set(
        re.findall(r"`([a-z_]+)`", " ".join(re.findall(r"(?m)^\|[^|]*", STARTERS["fix-findings"])))
    )
    assert len(named) > 5
    team.publish({"a.md": "A"})
    for name in named:
        assert team.call("mcp_findings", project="shop", name=name, max_results=1) == []


def test_a_project_replaces_or_disables_one_by_name(repo, tmp_path):
    def text(name):
        file = repo.root / f".claude/skills/jarvis-{name}/SKILL.md"
        return file.exists() and file.read_text()

    assert {name: text(name) for name in STARTERS} == STARTERS
    assert repo.git("status", "--porcelain") == ""
    write_files(tmp_path, {"save-handoff.md": memory("Our way.", description="Ours")})
    (repo.root / ".claude/skills/jarvis-work-on-story/.gitignore").unlink()
    write_files(repo.root, {".claude/skills/jarvis-work-on-story/SKILL.md": "Committed"})
    with repo.inside():
        assert "warning" not in invoke("skill", "add", tmp_path / "save-handoff.md")
        invoke("skill", "disable", "explore-project")
        assert "Our way." in text("save-handoff")
        assert (text("explore-project"), text("work-on-story")) == (False, "Committed")
        assert re.search(r"save-handoff\s+starter\s+overridden", invoke("skill", "list"))
        invoke("skill", "remove", "save-handoff")
        invoke("skill", "enable", "explore-project")
    assert (text("save-handoff"), text("explore-project")) == (
        STARTERS["save-handoff"],
        STARTERS["explore-project"],
    )
