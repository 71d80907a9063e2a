"""`connect`, on a machine whose local spine is the default workspace of the tests' spine."""

import json
import secrets
import shutil

import pytest

from jarvis_cli.commands import connect as command
from jarvis_cli.commands import setup
from jarvis_cli.setting_up import joining
from jarvis_core import outbox, resident
from jarvis_core.client import connect
from jarvis_core.errors import JarvisError, UnreachableError
from jarvis_core.postgrest import PostgrestClient
from tests.support.world import Machine, hard_rule, memory, paths, write_files


@pytest.fixture
def own(team, spine, tmp_path):
    machine = Machine(tmp_path / "own")
    (machine.home / "jarvis").mkdir()
    shutil.copy(spine.path(), machine.home / "jarvis")
    machine.local = PostgrestClient(spine.url, spine.token, "", 60)
    machine.project = f"app-{secrets.token_hex(3)}"
    yield machine
    if any(each["name"] == machine.project for each in machine.local.call("projects")):
        team.owner.call("remove_project", project=machine.project)


def project(machine, files=None, **options):
    clone = machine.repository(machine.project)
    clone.commit(files)
    with clone.inside():
        setup.init(**options)
    return clone


def join(clone, team, **options):
    with clone.inside():
        command.connect_to(team.spine.url, team.token(person="ada"), **{"here": True} | options)


def workspace(clone):
    with clone.inside():
        found = connect().call("status")["workspace"]
        assert resident.reader().call("status")["workspace"] == found
    return found


def test_here_ties_the_clone_with_its_worktrees_and_no_other(own, team):
    clone, side = own.repository("shop"), own.repository("side")
    clone.commit()
    worktree, nested = clone.worktree("feature"), own.repository("shop/vendor/other")
    submodule = own.repository("shop/lib")
    write_files(clone.root, {".gitmodules": '[submodule "lib"]\n\tpath = lib\n'})
    join(worktree, team)
    assert [workspace(each) for each in (clone, worktree, submodule)] == [team.name] * 3
    assert [workspace(each) for each in (side, nested)] == ["default"] * 2

    [file] = (own.home / "jarvis/ties").iterdir()
    assert file.stat().st_mode & 0o077 == 0
    token = json.loads(file.read_text())["token"].encode()
    holders = [
        each for each in own.home.rglob("*") if each.is_file() and token in each.read_bytes()
    ]
    assert holders == [file]

    join(clone, team, here=False)  # a new token, pasted as `token create` prints it
    assert (workspace(clone), workspace(side)) == (team.name, "default")
    with clone.inside():
        command.connect_to(here=True, unset=True)
    assert workspace(worktree) == "default"
    assert not list((own.home / "jarvis/ties").iterdir())

    join(clone, team, here=False)
    with side.inside():
        command.connect_to(here=True, local=True)
    assert (workspace(clone), workspace(side)) == (team.name, "default")


def test_a_tie_takes_no_other_token_and_falls_back_to_no_other_spine(own, team):
    clone = own.repository("shop")
    join(clone, team)
    own.env["JARVIS_TOKEN"] = team.spine.token
    assert workspace(clone) == team.name
    shutil.rmtree(own.home / "jarvis/ties")
    with clone.inside(), pytest.raises(UnreachableError, match="--here --unset"):
        connect()


def test_a_kept_write_goes_only_to_the_clones_spine(own, team):
    clone, side = project(own), own.repository("side")
    join(clone, team)
    with clone.inside():
        outbox.keep("save_notes", project=own.project, notes=[{"text": "For the team"}])
    for each, delivered in ((side, 0), (clone, 1)):
        with each.inside():
            assert outbox.deliver(connect()) == delivered
    assert len(team.call("notes", project=own.project)) == 1
    assert own.local.call("notes", project=own.project) == []


def test_hooks_that_start_elsewhere_use_the_clones_spine(own, team):
    clone, side = project(own), own.repository("side")
    join(clone, team)
    rule = hard_rule("Never reset", deny_commands='["make reset*"]')
    scoped = memory("Money is in cents.", title="Cents", paths='["pay/**"]')
    team.publish({"reset.md": rule, "cents.md": scoped}, project=own.project)
    write_files(clone.root, {"pay/a.py": ""})

    def hook(name, folder=clone.root, **event):
        stdin = json.dumps({"cwd": str(folder), "session_id": "one", **event})
        return own.run("jarvis", "hook", name, stdin=stdin, cwd=side.root).stdout

    assert "Never reset" in hook("session-start", hook_event_name="SessionStart")
    for folder in (clone.root, side.root):
        line = {"command": f"cd {clone.root} && make reset"}
        assert '"deny"' in hook("pre-tool-use", folder, tool_name="Bash", tool_input=line)
    team.call("send_message", project=own.project, text="Lunch is here")
    assert "Lunch is here" in hook("user-prompt-submit", prompt="Go on")
    read = {"file_path": str(clone.root / "pay/a.py")}
    assert "in cents" in hook("post-tool-use", tool_name="Read", tool_input=read)
    hook("session-end")
    ended = "select ended_at from jarvis.sessions where workspace_id = %s and ended_at is not null"
    assert team.sql(ended, team.id)


def test_a_project_brings_its_history_and_keeps_what_is_private(own, team):
    clone, name = project(own, {"memory/a.md": memory("One.")}), own.project
    clone.commit({"memory/a.md": memory("Two.")})
    own.local.call("add_module", project=name, name="pay")
    for key, text in (("port", "It is 80"), ("port", "It is 443"), ("old", "Use FTP")):
        note = {"key": key, "text": text, "module": "pay", "branch": "main", "refs": ["T-1"]}
        own.local.call("save_notes", project=name, notes=[note])
    own.local.call("retire_note", project=name, key="old")
    for branch, sections in {
        "main": {"now": "A secret plan", "questions": ["Why?"], "done": ["A start"]},
        "feature": {"now": "", "answered": ["1"]},
    }.items():
        own.local.call("save_handoff", project=name, branch=branch, sections=sections)

    def both(function, *keys):
        return [
            [[row[key] for key in keys] for row in client.call(function, project=name)]
            for client in (own.local, team.writer)
        ]

    join(clone, team)
    assert [row["change"] for row in team.call("log", project=name)] == ["updated", "added"]
    before, after = both("timeline", "key", "text", "at", "module", "branches", "refs")
    assert after == before
    assert both("notes", "text") == [[["It is 443"]]] * 2
    assert team.call("handoffs", project=name) == []

    with clone.inside():
        command.connect_to(with_private=True)
    before, after = both("handoffs", "branch", "now", "questions", "done", "updated_at", "shared")
    assert after == before
    assert len(team.call("timeline", project=name)) == 3


def test_a_private_clone_is_asked_about_each_thing(own, team, monkeypatch):
    clone, name = project(own, {"memory/a.md": memory()}, private=True), own.project
    write_files(clone.root, {".jarvis-private/diary.md": memory("Mine.")})
    own.local.call("save_notes", project=name, notes=[{"text": "Mine too"}])
    with pytest.raises(JarvisError, match="--with-private"):
        join(clone, team)
    assert (workspace(clone), team.call("projects")) == ("default", [])

    asked = []
    with monkeypatch.context() as patch:
        patch.setattr(joining, "_agrees", lambda text, **_: asked.append(text) or len(asked) == 1)
        join(clone, team)
    assert len(asked) == 3
    clone.jarvis("sync")
    assert paths(team.call("list", project=name)) == ["memory/a.md"]
    assert team.call("notes", project=name) == []
    join(clone, team, with_private=True)
    assert sorted(paths(team.call("list", project=name))) == ["diary.md", "memory/a.md"]


def test_moving_the_machine_sends_nothing_private_of_a_clone_that_was_not_asked(own, team):
    clone = project(own, {"memory/a.md": memory()}, private=True)
    write_files(clone.root, {".jarvis-private/diary.md": memory("Mine.")})
    join(own.repository("side"), team, here=False)
    assert "--local --here" in clone.fails("sync")
    assert team.call("projects") == []
    with clone.inside():
        setup.init(private=True)
    assert paths(team.call("list", project=own.project)) == ["memory/a.md"]


def test_without_here_a_project_that_the_team_lacks_is_not_sent(own, team, capsys):
    join(project(own, {"memory/a.md": memory()}), team, here=False)
    assert team.call("projects") == []
    assert "`jarvis connect --here` moves it" in capsys.readouterr().err


def test_nothing_goes_to_another_repositorys_project_of_the_same_name(own, team, machine):
    clone, theirs = project(own), machine.repository(own.project)
    own.local.call("save_notes", project=own.project, notes=[{"text": "Mine"}])
    theirs.commit({"memory/a.md": memory()})
    with theirs.inside():
        setup.init()
    with pytest.raises(JarvisError, match="another repository's"):
        join(clone, team)
    assert (workspace(clone), team.call("notes", project=own.project)) == ("default", [])


def test_connect_names_the_files_that_its_init_leaves_to_commit(own, team, repo):
    clone = own.clone(repo.remote)
    (own.home / ".gemini").mkdir()
    printed = clone.run("jarvis", "connect", team.spine.url, "--token", team.token(), "--here")
    [line] = [each for each in printed.stdout.splitlines() if "git add" in each]
    assert ".gemini/settings.json" in line
    clone.run("sh", "-c", line)
    assert not clone.git("ls-files", "--others", "--modified", "--exclude-standard")
