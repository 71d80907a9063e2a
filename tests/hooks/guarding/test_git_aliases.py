"""Git commands that stand for another one."""

import pytest

from jarvis_hooks.guarding.clone import Clone
from jarvis_hooks.guarding.programs.wrappers_table import GIT_COMMANDS
from tests.support.guarded_repository import rule
from tests.support.world import write_files

GUARDS = rule(deny_commands=["git push*--force*", "git reset --hard*"], deny_paths=["migrations"])
OF_THE_USER = r"""[alias]
pf = push --force
again = PF
p = push
wipe = -C migrations rm 001.sql
ship = !make && git push
undo = "!f() { git reset --hard \"$1\"; }; f"
drop = !rm
status = push --force
open = log 'never closed
loop = loop
"""


def test_an_alias_is_judged_by_what_it_runs(sample, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(write_files(tmp_path, {".gitconfig": OF_THE_USER})))
    sample.git("config", "alias.own", "reset --hard")
    denied = [
        *("git pf", "sudo git -C src again origin", "git p --force", "git own", "git wipe"),
        *("git ship --force", "git undo HEAD~", "cd src && git drop migrations/001.sql"),
        *("git -c alias.x='push --force' x", "git -c alias.x=pf x", "cd $X && git pf"),
        "git config --global alias.x 'push --force' && git x",
    ]
    passed = [
        *("git p", "git ship", "git drop scratch.txt", "git unknown --force", "git open"),
        "git status",  # git ignores an alias that has the name of a command
        *("git -c alias.pf=log pf", "git -c alias.x='push --force' log; git x"),
    ]
    expected = dict.fromkeys(denied, "deny") | dict.fromkeys(passed) | {"git loop": "ask"}
    assert {line: sample.decision(line, guards=GUARDS) for line in expected} == expected


def test_an_ordinary_command_starts_no_git(original, monkeypatch):
    monkeypatch.delattr(Clone, "git")
    assert original.decision("git status && git -C src log; git --version", guards=GUARDS) is None
    assert set(original.git("--list-cmds=main").split()) >= GIT_COMMANDS


@pytest.mark.parametrize(
    ("line", "decision"),
    [
        ("git subtree push --prefix=dist origin main", "deny"),
        ("git subtree -P dist push -m Split origin +topic:refs/heads/main", "deny"),
        ("git subtree push --prefix main origin pages", None),
        ("git subtree pull --prefix dist origin main", None),
    ],
)
def test_a_subtree_push_is_a_push_to_its_branch(original, line, decision):
    guards = rule(deny_commands=["git push*"], on_branches=["main"])
    assert original.decision(line, guards=guards) == decision
