"""`init` in a repository that has its own ways, alone and for the team, and leaving again."""

import json
import sys

import pytest
import typer

from jarvis_cli.commands import setup
from jarvis_cli.setting_up import sourcing
from tests.support.world import hard_rule, memory, paths, write_files

NO_LS = hard_rule("No ls", deny_commands="[ls]")


def init(clone, **options):
    with clone.inside():
        setup.init(as_json=True, **options)
        return json.loads(sys.stdout.getvalue())


def faults(clone):
    found = clone.jarvis("doctor")
    return {each["check"]: each for each in found if each["severity"] in ("warning", "error")}


def test_a_private_clone_stays_clean_has_its_own_rules_and_can_go_to_the_team(team, machine):
    clone = machine.repository("shop", machine.forge())
    tracked = dict.fromkeys([".claude/settings.json", ".mcp.json", ".gemini/settings.json"], "{}")
    clone.git("config", "core.hooksPath", ".githooks")
    write_files(clone.root, tracked | {".githooks/pre-push": "#!/bin/sh\n"})
    (clone.root / ".githooks/pre-push").chmod(0o755)
    clone.land({".gitignore": "!.codex/hooks.json", ".cursor/rules/ls.mdc": NO_LS})

    outcome = init(clone, private=True, agent=["claude", "gemini", "codex", "cursor"])
    assert (outcome["agents"], outcome["rules"]) == (["claude", "cursor"], 1)
    assert [line.partition(",")[0] for line in outcome["not_done"]] == [
        "claude has no MCP server",
        "gemini gets no rules and no guards",
        "codex gets no rules and no guards",
        "A push is not checked first",
    ]
    linked = clone.root.with_name("linked")
    clone.git("worktree", "add", "-q", "--detach", linked)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(clone, "root", linked)
        made = clone.jarvis("new", "No rm", "--tier", "hard", "--deny-command", "rm *")
        assert clone.git("status", "--porcelain") == ""
    assert made == {"path": str(clone.root / ".jarvis-private/no-rm.md")}
    clone.jarvis("sync")
    assert (clone.guard("ls"), clone.guard("rm a")) == ("deny", "deny")
    assert len(team.client("reader", person="bo").call("rules", project="shop")) == 1
    assert (clone.git("status", "--porcelain"), faults(clone)) == ("", {})

    outcome = init(clone)
    assert (outcome["sources"], outcome["rules"]) == (["memory", ".cursor/rules"], 2)
    status = clone.git("status", "--porcelain", "-uall")
    assert all(name in status for name in (".jarvis.toml", ".cursor/hooks.json", ".githooks/"))
    assert "private" not in status


def test_turned_off_it_guards_nothing_and_touches_nothing_until_init(repo):
    repo.land({"memory/ls.md": NO_LS})
    repo.jarvis("uninstall", "--local")
    without_a_spine = {"JARVIS_URL": "", "JARVIS_TOKEN": "", "JARVIS_HOME": str(repo.root / "none")}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(repo.machine, "env", repo.machine.env | without_a_spine)
        assert repo.startup() is None
    assert (repo.guard("ls"), repo.git("status", "--porcelain")) == (None, "")
    assert "off in this clone" in faults(repo)["project"]["detail"]
    assert repo.jarvis("status")["off"] is True
    for asking in (("test", "ls"), ("list",)):
        assert "off in this clone" in repo.run("jarvis", "guard", *asking).stderr
    init(repo)
    assert repo.guard("ls") == "deny"
    assert "turns the team's rules and guards off" in repo.run("jarvis", "uninstall").stderr


def test_an_older_project_is_told_of_new_sources_and_asked_about_always_on_rules(
    team, repo, monkeypatch
):
    rules = {
        ".cursor/rules/a.mdc": memory(alwaysApply="true"),
        "web/.cursor/rules/b.mdc": memory(alwaysApply="true"),
    }
    own = '# Ours\nproject = "shop"\nsources = ["memory"]  # for now\n'
    repo.land(rules | {"AGENTS.md": "Use pnpm.", ".jarvis.toml": own})
    assert ".cursor/rules, web/.cursor/rules, AGENTS.md" in faults(repo)["sources"]["detail"]

    monkeypatch.setattr(sourcing, "_is_attended", lambda: True)
    monkeypatch.setattr(typer, "confirm", lambda question, **_: "web/" not in question)
    outcome = init(repo)
    assert outcome["waiting"] == [".cursor/rules", "AGENTS.md"]
    assert [each["rules"] for each in outcome["always_on"]] == [[".cursor/rules/a.mdc"]]
    edited = own.replace('"]', '", ".cursor/rules", "AGENTS.md"]')
    assert (repo.root / ".jarvis.toml").read_text().startswith(edited)
    repo.land()
    assert paths(team.call("rules", project="shop")) == [".cursor/rules/a.mdc"]
    assert init(repo)["changed"] == []


def test_doctor_names_an_exclusion_that_misses_its_file(repo):
    toml = 'project = "shop"\nexclude = ["memory/old.mdc", "kept.md", "*.draft.md", "drafts/"]\n'
    write_files(repo.root, {".jarvis.toml": toml, "memory/old.md": "A", "memory/kept.md": "B"})
    found = [each for each in repo.jarvis("doctor") if each["check"] == "exclude"]
    assert [(each["detail"], each["remedy"]) for each in found] == [
        ('"memory/old.mdc" names no file.', 'Did you mean "memory/old.md"?')
    ]
