"""The guard hook. Commands are only ever handed to it as text."""

import json
import sys
from pathlib import Path

import pytest

from jarvis_core import settings
from jarvis_hooks.handlers import pre_tool_use
from jarvis_hooks.offline.guards_snapshot import guards_path, project_around
from tests.support.world import hard_rule, memory, write_files

RULES = {
    "force.md": hard_rule(
        "Never force-push",
        deny_commands='["git push *--force*", "git commit *--no-verify*", "*drop database*"]',
        ask_commands='["git push*", "git commit *-m WIP*"]',
    ),
    "schema.md": hard_rule(
        "Applied migrations stay", deny_paths="[db/live/**]", ask_paths="['*.lock']"
    ),
}


@pytest.fixture
def shop(team, shop, monkeypatch):
    """A checkout of project `shop` after one startup, whose hook this process can answer for."""
    write_files(shop.root, {"db/live/1.sql": "", "src/a": ""})
    team.publish(RULES)
    for name in ("JARVIS_HOME", "JARVIS_URL"):
        monkeypatch.setenv(name, shop.machine.env[name])
    shop.startup()
    return shop


def answer(folder, tool, agent="claude", **tool_input):
    event = {"cwd": str(folder), "tool_name": tool, "tool_input": tool_input}
    return pre_tool_use.respond(event, agent)


def decision(folder, tool="Bash", **tool_input):
    given = answer(folder, tool, **tool_input)
    return given and given["hookSpecificOutput"]["permissionDecision"]


def hook(clone, command, **options):
    event = {"cwd": str(clone.root), "tool_name": "Bash", "tool_input": {"command": command}}
    return clone.run("jarvis", "hook", "pre-tool-use", stdin=json.dumps(event), **options).stdout


def test_the_hook_denies_with_the_rules_title_and_path_and_is_otherwise_silent(shop):
    denial = json.loads(hook(shop, "make && git push origin --force"))["hookSpecificOutput"]
    assert (denial["hookEventName"], denial["permissionDecision"]) == ("PreToolUse", "deny")
    assert '"Never force-push" (force.md)' in denial["permissionDecisionReason"]
    assert hook(shop, "git status") == ""
    for nonsense in ("", "[]", "{", '{"tool_name": "Bash", "tool_input": 7, "cwd": []}'):
        done = shop.run("jarvis", "hook", "pre-tool-use", stdin=nonsense)
        assert (done.stdout, done.stderr) == ("", "")


def test_a_reason_carries_no_escape_codes(team, shop):
    team.publish({"loud.md": hard_rule('"No \\e[2Jcats"', "No.", deny_commands='["cat *"]')})
    shop.startup()
    reason = answer(shop.root, "Bash", command="cat a")["hookSpecificOutput"]
    assert '"No \\x1b[2Jcats" (loud.md)' in reason["permissionDecisionReason"]


def test_guard_test_shows_how_to_quote_a_line(shop):
    said = shop.fails("guard", "test", "git", "push", "--force", status=2)
    assert "jarvis guard test 'git push --force'" in said
    assert "No such option: --pth" in shop.fails("guard", "test", "--pth", "a", status=2)
    assert "Nothing to test" in shop.fails("guard", "test", " ", status=2)


def test_a_denial_outranks_a_question_and_prose_is_not_an_action(shop):
    expected = {
        "git push": "ask",
        "git push && sudo git -C x push --force": "deny",
        "git commit --no-verify -m x": "deny",
        "git commit -m x --no-verify": "deny",
        'psql -c "drop database shop"': "deny",
        'git commit -m "Forbid --no-verify and drop database"': None,
        'git commit --message="drop database"': None,
        'sudo echo "drop database shop"': None,
        "bash -c 'echo drop database'": None,
        'git commit -m "WIP: it"': "ask",
        "echo " + "$(" * 2000: "ask",
    }
    assert {line: decision(shop.root, command=line) for line in expected} == expected


def test_paths_match_from_the_root_whichever_way_they_are_reached(shop, tmp_path):
    (shop.root / "shortcut").symlink_to("db/live")
    (tmp_path / "elsewhere").symlink_to(shop.root)
    guarded = ["../db/live/new.sql", shop.root / "src/../db/live/1.sql", "../shortcut/1.sql"]
    guarded += ["../shortcut/../live/1.sql", tmp_path / "elsewhere/db/live/1.sql"]
    for path in guarded:
        assert decision(shop.root / "src", "Edit", file_path=str(path)) == "deny", path
    for path in ("db/live/1.sql", tmp_path / "db/live/1.sql"):
        assert decision(shop.root / "src", "Write", file_path=str(path)) is None
    assert decision(shop.root, "NotebookEdit", notebook_path="src/uv.lock") == "ask"
    assert decision(shop.root, "Read", file_path="db/live/1.sql") is None
    expected = {
        "cd db && echo x >> live/1.sql": "deny",
        "rm -rf db": "deny",
        "rm d*/l*/*.sql": "deny",
        "rm shortcut; rm -rf src; cat db/live/1.sql > copy": None,
    }
    assert {line: decision(shop.root, command=line) for line in expected} == expected


def test_a_worktree_is_guarded_and_so_is_a_command_that_enters_the_project(shop, tmp_path):
    shop.commit()
    shop.git("worktree", "add", "-q", tmp_path / "second")
    assert decision(shop.root, "Edit", file_path=str(tmp_path / "second/db/live/1.sql")) == "deny"
    assert decision(tmp_path / "second", command="git push --force") == "deny"
    assert decision(tmp_path, command="git push --force") is None
    assert decision(tmp_path, command="git -C second push --force") == "deny"


def test_each_agent_gets_its_own_envelope_and_one_that_cannot_ask_is_denied(shop):
    gemini = answer(
        shop.root, "run_shell_command", "gemini", command="rm 1.sql", dir_path="db/live"
    )
    assert (gemini["decision"], "schema.md" in gemini["reason"]) == ("deny", True)
    assert answer(shop.root, "replace", "gemini", file_path="uv.lock")["decision"] == "deny"

    patch = "*** Begin Patch\n*** Update File: a\n*** Move to: uv.lock\n*** End Patch"
    codex = answer(shop.root, "apply_patch", "codex", command=patch)
    assert list(codex) == ["hookSpecificOutput"]
    assert codex["hookSpecificOutput"]["permissionDecision"] == "deny"

    event = {"workspace_roots": [str(shop.root)], "hook_event_name": "beforeShellExecution"}
    assert pre_tool_use.respond(event | {"command": "git push"}, "cursor")["permission"] == "deny"
    assert answer(shop.root, "Delete", "cursor", file_path="uv.lock")["permission"] == "deny"


def test_every_hard_rule_in_force_guards_and_no_other(team, shop):
    def rule(name, **keys):
        return hard_rule(name, deny_commands=f"[{name}]", **keys)

    team.publish(
        {f"rule-{n:02}.md": rule(f"run-{n}") for n in range(30)}
        | {
            "idea.md": rule("proposed", status="proposed"),
            "soft.md": memory(tier="medium", deny_commands="[medium]"),
            "new.md": memory(supersedes="rule-00"),
        }
    )
    team.publish({"sign.md": rule("global")}, project="company")
    team.owner.call("set_project", project="company", is_global=True, workspace=team.name)
    assert "run-29" not in shop.context()
    names = ["run-0", "run-1", "run-29", "proposed", "medium", "global"]
    assert [name for name in names if decision(shop.root, command=name)] == [
        "run-1",
        "run-29",
        "global",
    ]


def test_a_push_arms_a_guard_a_fetch_disarms_it_and_neither_needs_a_startup(team, repo):
    repo.land({"memory/force.md": RULES["force.md"]})
    assert "deny" in hook(repo, "git push --force")
    colleague = team.machine().clone(repo.remote)
    colleague.jarvis("init")
    colleague.land({"memory/force.md": hard_rule("Was", status="reversed", deny_commands="git *")})
    repo.git("fetch")
    assert hook(repo, "git push --force") == ""


def test_guards_hold_while_the_spine_is_down(shop, closed_url, monkeypatch):
    kept = Path(guards_path("shop")).read_bytes()
    monkeypatch.setenv("JARVIS_URL", closed_url)
    Path(guards_path("shop")).write_bytes(kept)
    down = {"env": {"JARVIS_URL": closed_url}}
    assert "deny" in hook(shop, "git push --force", **down)
    assert shop.jarvis("guard", "test", "git push --force", **down)["decision"] == "deny"
    Path(guards_path("shop")).write_text("{broken")
    assert hook(shop, "git push --force", **down) == ""


def test_the_hook_imports_nothing_slow(shop):
    event = {"cwd": str(shop.root), "tool_name": "Bash", "tool_input": {"command": "git push"}}
    command = (sys.executable, "-X", "importtime", "-m", "jarvis_cli", "hook", "pre-tool-use")
    done = shop.run(*command, stdin=json.dumps(event))
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "ask" in done.stdout
    assert "json" in imported
    assert imported.isdisjoint({"socket", "pathlib", "tomllib", "subprocess", "typing"})


@pytest.mark.parametrize("text", ["# ours\nproject='shop'", 'project = "shop" # ours\r\n'])
def test_an_unusual_project_file_is_understood_too(tmp_path, text):
    write_files(tmp_path, {".git/HEAD": "", ".jarvis.toml": text})
    assert project_around(f"{tmp_path}/a/b") == (str(tmp_path), "shop")


def test_each_spine_has_its_own_guards_in_the_jarvis_home(tmp_path, monkeypatch):
    monkeypatch.delenv("JARVIS_HOME")
    monkeypatch.setenv("HOME", str(tmp_path))
    found = {guards_path("shop")}
    for saved in ({"database_url": "postgresql://u:p@a.example/d"}, {"url": "https://a.example"}):
        settings.save(saved)
        found.add(guards_path("shop"))
    assert [Path(each).parents[1] for each in found] == [settings.home()] * 3


def test_guard_test_shows_the_answer_and_what_was_checked(shop):
    assert shop.jarvis("guard", "test", "--path", "uv.lock")["guard"]["path"] == "schema.md"
    harmless = shop.run("jarvis", "guard", "test", "sudo ls && pwd").stdout
    assert harmless.splitlines()[1:] == ["  sudo ls", "  ls", "  pwd"]
    away = shop.machine.jarvis("guard", "test", "git push --force", "--project", "shop")
    assert away["decision"] == "deny"
    assert len(shop.jarvis("guard", "list")) == 7


def test_a_malformed_glob_is_refused_and_the_last_good_one_guards(team, shop):
    report = team.publish(
        {"force.md": hard_rule("Never force-push", deny_commands='["git [push"]')}
    )
    [problem] = map(str, report.rejected)
    assert problem.startswith('force.md:5: deny_commands: "git [push" has a "[" that is never')
    shop.startup()
    assert decision(shop.root, command="git push --force") == "deny"
