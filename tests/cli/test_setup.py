import json
import re

import pytest

from tests.support.world import hard_rule, write_files

ALL_AGENTS = [
    word
    for name in ("claude", "codex", "gemini", "copilot", "cursor")
    for word in ("--agent", name)
]
IF_INSTALLED = "command -v jarvis >/dev/null || exit 0; exec "
OWN_SETTINGS = """{
\t"permissions": {"allow": ["Bash(ls)"]},
\t"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "echo hi"}]}]}
}"""


@pytest.fixture
def bare(machine):
    return machine.repository("shop", machine.forge())


def test_init_finds_the_sources_and_says_what_is_missing(bare):
    files = {"docs/adr/0001-a.md": "A", ".cursor/rules/b.mdc": "B", "vendor/x/adr/0001-c.md": "C"}
    bare.land(files | {"memory/edited.md": "Old"})
    write_files(bare.root, {"memory/edited.md": "New", "memory/untracked.md": "U"})
    slug = re.sub(r"[^A-Za-z0-9]", "-", str(bare.root))
    write_files(bare.machine.home, {f".claude/projects/{slug}/memory/note.md": "N"})
    said = bare.run("jarvis", "init").stdout
    assert "sources  memory, .cursor/rules, docs/adr\n" in said
    assert "3 added" in said
    assert "as they are here:\n  memory/edited.md\n  memory/untracked.md\n" in said
    assert "--tier hard" in said
    assert f"jarvis sync --dir {bare.machine.home}/.claude/projects/{slug}/memory" in said


def test_init_does_not_blame_a_failed_sync_on_a_missing_push(bare):
    bare.land({"memory/a.md": "Pushed"})
    blob = bare.git("rev-parse", "HEAD:memory/a.md")
    (bare.root / ".git/objects" / blob[:2] / blob[2:]).unlink()
    said = bare.run("jarvis", "init")
    assert "Once that is mended, run `jarvis sync`." in said.stderr
    assert "synced   no; 0 hard rules in force\n" in said.stdout
    assert "Not published yet" in said.stdout


def test_init_again_changes_nothing(team, bare):
    bare.land({"memory/a.md": hard_rule("A")})
    bare.jarvis("init", *ALL_AGENTS)
    before = bare.files(), team.fingerprint()
    said = bare.run("jarvis", "init").stdout
    assert (bare.files(), team.fingerprint()) == before
    assert "--tier hard" not in said


def test_agent_settings_are_kept_and_come_back_byte_for_byte(bare):
    write_files(bare.root, {".claude/settings.json": OWN_SETTINGS})
    before = bare.files()
    bare.jarvis("init", *ALL_AGENTS)
    settings = json.loads((bare.root / ".claude/settings.json").read_text())
    assert settings["permissions"]["allow"][:2] == ["Bash(ls)", "Bash(jarvis search:*)"]
    commands = [group["hooks"][0]["command"] for group in settings["hooks"]["SessionStart"]]
    assert commands == ["echo hi", f"{IF_INSTALLED}jarvis hook session-start"]
    assert "SubagentStart" in settings["hooks"]
    gemini = json.loads((bare.root / ".gemini/settings.json").read_text())
    assert gemini["hooks"]["SessionStart"][0]["hooks"][0]["timeout"] == 10_000
    cursor = json.loads((bare.root / ".cursor/hooks.json").read_text())
    assert cursor["hooks"]["sessionStart"] == [
        {"command": f"{IF_INSTALLED}jarvis hook session-start --agent cursor"}
    ]
    bare.jarvis("uninstall")
    assert bare.files() == before


def test_uninstall_keeps_what_was_added_since(repo):
    path = repo.root / ".claude/settings.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"model": "large"}))
    repo.jarvis("uninstall")
    assert json.loads(path.read_text()) == {"model": "large"}
    assert (repo.root / ".jarvis.toml").exists()
    assert "jarvis" not in repo.land({"memory/a.md": "A"}).replace(str(repo.remote), "")


@pytest.mark.parametrize("content", ['{\n"a": 1,\n}', '{"hooks": []}'])
def test_broken_agent_settings_are_refused_before_anything_is_written(team, bare, content):
    write_files(bare.root, {".claude/settings.json": content})
    before = bare.files()
    assert ".claude/settings.json" in bare.fails("init")
    assert bare.files() == before
    assert team.call("projects") == []


def test_a_readers_clone_is_set_up_to_read(team, repo):
    repo.land({"memory/a.md": hard_rule("A")})
    clone = team.machine("reader").clone(repo.remote)
    assert clone.jarvis("init")["rules"] == 1


def test_init_outside_a_repository_says_what_to_do(machine):
    assert "sync --dir" in machine.fails("init", status=2)


def test_doctor_names_each_fault_and_the_command_that_mends_it(team, repo, closed_url):
    def faults(**options):
        done = repo.run("jarvis", "doctor", "--json", check=False, **options)
        errors = [row for row in json.loads(done.stdout) if row["severity"] == "error"]
        assert bool(done.returncode) == bool(errors)
        return {row["check"]: row["remedy"] for row in errors}

    assert faults() == {}
    assert list(faults(env={"JARVIS_URL": closed_url})) == ["spine"]
    assert "Set JARVIS_TOKEN" in faults(env={"JARVIS_TOKEN": "a.b.c"})["spine"]
    write_files(repo.root, {".git/hooks/reference-transaction": "#!/bin/sh\n"})
    repo.land({"memory/a.md": "A", ".claude/settings.json": "{}"})
    assert faults() == {
        "git hooks": "Run `jarvis init`.",
        "agents": "Run `jarvis init`.",
        "sync": "Run `jarvis sync`.",
    }
    repo.jarvis("init")
    assert faults() == {}


def test_init_says_what_git_ignores_and_uninstall_keeps_an_edited_project_file(bare):
    bare.git("switch", "-c", "develop")
    bare.commit({".gitignore": ".claude/", ".claude/rules/a.md": "A"})
    bare.git("switch", "-c", "feature")
    outcome = bare.jarvis("init")
    assert (outcome["ignored"], outcome["branch"]) == ([".claude/rules"], "develop")
    write_files(bare.root, {".jarvis.toml": 'project = "shop"\nsources = ["mine"]\n'})
    bare.jarvis("uninstall")
    assert "mine" in (bare.root / ".jarvis.toml").read_text()


def test_uninstall_leaves_settings_that_only_mention_the_hook(machine):
    clone = machine.repository()
    settings = '{"permissions": {"allow": ["Bash(jarvis hook session-start)"]}}'
    clone.commit({".claude/settings.json": settings})
    assert clone.jarvis("uninstall") == {"changed": []}
