"""Whatever hooks a repository had go on working, and get their input."""

import pytest

from tests.support.world import hard_rule, paths, write_files

SEEN = '"$HOME/seen"'
SHELL = f'#!/bin/sh -e\ncat > {SEEN}\necho "$1" >> {SEEN}\nexit 0\n'
PYTHON = """#!/usr/bin/env python3
import pathlib, sys
(pathlib.Path.home() / "seen").write_text(sys.stdin.read() + sys.argv[1] + "\\n")
"""
# The layout of husky 9: git runs `_/pre-push`, which runs `../pre-push` under `sh -e`.
HUSKY = {
    ".husky/_/.gitignore": "*",
    ".husky/_/h": 'own="$(dirname "$0")/../$(basename "$0")"\n[ ! -f "$own" ] || sh -e "$own" "$@"\n',
    ".husky/_/pre-push": '#!/usr/bin/env sh\n. "$(dirname "$0")/h"\n',
    ".husky/pre-push": SHELL.partition("\n")[2],
}
SET_UPS = {
    "shell": ({".git/hooks/pre-push": SHELL}, None),
    "python": ({".git/hooks/pre-push": PYTHON}, None),
    "hooksPath": ({".githooks/pre-push": SHELL}, ".githooks"),
    "global hooksPath": ({"../hooks/pre-push": SHELL}, "../hooks"),
    "husky": (HUSKY, ".husky/_"),
}


@pytest.fixture
def bare(machine):
    repo = machine.repository("shop", machine.forge())
    repo.land({"README": "Shop"})
    return repo


def install(repo, files, hooks_path=None):
    write_files(repo.root, files)
    for name in files:
        (repo.root / name).chmod(0o644 if name == ".husky/pre-push" else 0o755)
    if hooks_path:
        repo.git("config", "core.hooksPath", hooks_path)


@pytest.mark.parametrize("set_up", SET_UPS)
def test_an_existing_hook_keeps_working_and_comes_back_whole(team, bare, set_up):
    files, hooks_path = SET_UPS[set_up]
    install(bare, files, hooks_path)
    before = bare.files()
    bare.jarvis("init")
    assert bare.jarvis("init")["changed"] == []
    bare.jarvis("uninstall")
    assert bare.files() == before
    assert {name: (bare.root / name).read_text() for name in files} == files

    bare.jarvis("init")
    old = bare.git("rev-parse", "HEAD")
    bare.land({"memory/a.md": hard_rule("A")})
    line = f"HEAD {bare.git('rev-parse', 'HEAD')} refs/heads/main {old}"
    assert (bare.machine.home / "seen").read_text() == f"{line}\norigin\n"
    assert paths(team.call("rules", project="shop")) == ["memory/a.md"]
    bare.push()
    assert (bare.machine.home / "seen").read_text() == "origin\n"


def test_an_existing_hook_can_still_stop_a_push(team, bare):
    install(bare, {".git/hooks/pre-push": "#!/bin/sh\nexit 1\n"})
    bare.jarvis("init")
    bare.commit({"memory/a.md": hard_rule("A")})
    assert bare.push(check=False).returncode != 0
    assert team.call("rules", project="shop") == []


@pytest.mark.parametrize("first", ["pre-commit", "jarvis"])
def test_pre_commit_works_whichever_is_installed_first(bare, first):
    hook = "{id: a, name: a, entry: touch ../seen, language: system, always_run: true, pass_filenames: false}"
    bare.land({".pre-commit-config.yaml": f"repos: [{{repo: local, hooks: [{hook}]}}]"})
    steps = [("pre-commit", "install", "-t", "pre-push"), ("jarvis", "init")]
    for step in steps if first == "pre-commit" else reversed(steps):
        bare.run(*step)
    bare.land({"memory/a.md": hard_rule("A")})
    assert (bare.machine.home / "seen").exists()
    bare.commit({"memory/a.md": "---\ntier: hrad\n---\n"})
    assert bare.push(check=False).returncode != 0
    bare.jarvis("uninstall")
    assert [
        path.name for path in bare.root.glob(".git/hooks/pre-push*") if "sample" not in path.name
    ] == ["pre-push"]


def test_a_shared_hooks_folder_serves_the_repositories_that_remain(team, bare):
    bare.git("config", "--global", "core.hooksPath", bare.machine.home / "hooks")
    other = bare.machine.repository("other")
    for repo in (bare, other):
        repo.jarvis("init")
    other.jarvis("uninstall")
    bare.land({"memory/a.md": hard_rule("A")})
    assert paths(team.call("rules", project="shop")) == ["memory/a.md"]


def test_a_broken_install_does_not_stop_a_push(repo):
    shadow = write_files(repo.machine.home / "shadow", {"yaml.py": "raise SystemExit(1)"})
    repo.commit({"memory/a.md": "A"})
    repo.run("git", "push", "origin", "main", env={"PYTHONPATH": str(shadow)})
    assert repo.git("rev-parse", "origin/main") == repo.git("rev-parse", "HEAD")


def test_a_repositorys_own_python_files_are_never_imported(team, repo):
    repo.land({"yaml.py": "raise SystemExit(1)", "memory/a.md": hard_rule("A")})
    assert paths(team.call("rules", project="shop")) == ["memory/a.md"]
