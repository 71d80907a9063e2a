"""The user's own hooks go on working beside Jarvis's, and Jarvis's block nothing without it."""

import re
import sys

import pytest

from jarvis_cli.diagnoses.git_hooks import diagnose
from jarvis_core.project import Checkout
from jarvis_sync.git import hooks
from jarvis_sync.git.repository import Repository
from tests.support.world import Machine, write_files
from tests.sync.git.test_hooks import HUSKY, install

REFUSE = '#!/bin/sh\n{ cat; echo "$1"; } > "$HOME/seen"\nexit 7\n'
CHECK = {".git/hooks/pre-push.d/check": REFUSE}
PYTHON = """
import os, pathlib, sys
me = pathlib.Path(__file__).resolve()
if (check := me.parent / f"{me.name}.d/check").exists():
    os.execv(check, sys.argv)
"""
NODE = """#!/usr/bin/env node
const check = `${__dirname}/${require("path").basename(__filename)}.d/check`;
if (require("fs").existsSync(check))
  process.exit(require("child_process").spawnSync(check, process.argv.slice(2), {stdio: "inherit"}).status);
"""
DISPATCHER = """#!/bin/sh
for check in $(find "$(dirname "$0")/$(basename "$0").d" -type f); do "$check" "$@" || exit; done
"""
BY_NAME = f"#!{sys.executable}{PYTHON}"
# Each is the files, and where .git/hooks/pre-push links to. All of them end up running REFUSE.
OWN_HOOKS = {
    "python": (CHECK | {".git/hooks/pre-push": BY_NAME}, None),
    "node": (CHECK | {".git/hooks/pre-push": NODE}, None),
    "python behind sh": (
        CHECK | {".git/hooks/pre-push": f'#!/bin/sh\n"exec" "{sys.executable}" "$0" "$@"{PYTHON}'},
        None,
    ),
    "link to a neighbour": (CHECK | {".git/hooks/dispatch": DISPATCHER}, "dispatch"),
    "link into the worktree": (CHECK | {"tools/dispatch": DISPATCHER}, "../../tools/dispatch"),
    "way up to the worktree": (
        {
            "tools/pre-push": REFUSE,
            ".git/hooks/run": '#!/bin/sh\nexec "$(dirname "$0")/../../tools/${0##*/}" "$@"\n',
        },
        "run",
    ),
}
# What release 0.1.0 wrote.
OLD_BLOCK = """\
# >>> jarvis: added by `jarvis init`, removed by `jarvis uninstall`
if jarvis_hook="$(git rev-parse --git-common-dir 2>/dev/null)/jarvis/hook" &&
    [ -f "$jarvis_hook" ] && jarvis_input=$(cat) && [ -n "$jarvis_input" ]; then
    printf '%s\\n' "$jarvis_input" | sh "$jarvis_hook" pre-push "$@" || exit 1
    # The rest of this hook reads the same input.
    exec <<JARVIS_INPUT
$jarvis_input
JARVIS_INPUT
fi
# <<< jarvis
"""
OLD_WRAPPER = f'#!/bin/sh\n{OLD_BLOCK}[ ! -x "$0.before-jarvis" ] || exec "$0.before-jarvis" "$@"\n'


@pytest.fixture
def clone(tmp_path):
    machine = Machine(tmp_path / "home")
    clone = machine.repository("shop", machine.forge())
    clone.land({"README": "Shop"})
    return clone


def repository(clone):
    return Repository(Checkout.around(clone.root))


def set_up(clone, python="true", **options):
    """The hooks that `init` writes, with another program in the place of Jarvis's Python."""
    changed = hooks.install(repository(clone), **options)
    hooks.write_script(repository(clone), "refs/remotes/origin/main")
    if python:
        script = clone.root / ".git/jarvis/hook"
        program = python if "/" in str(python) else f"$(which {python})"
        script.write_text(re.sub("(?m)^python=.*", f"python={program}", script.read_text()))
    return changed


def findings(clone):
    return [each for each in diagnose(repository(clone)) if each.severity != "ok"]


def assert_refuses(clone):
    old, new = clone.git("rev-parse", "origin/main"), clone.commit()
    (clone.machine.home / "seen").unlink(missing_ok=True)
    assert clone.push(check=False).returncode != 0
    line = f"HEAD {new} refs/heads/main {old}"
    assert (clone.machine.home / "seen").read_text() == f"{line}\norigin\n"


@pytest.mark.parametrize("kind", OWN_HOOKS)
def test_a_hook_keeps_its_name_its_neighbours_its_input_and_its_status(clone, kind):
    files, target = OWN_HOOKS[kind]
    install(clone, files)
    hook = clone.root / ".git/hooks/pre-push"
    if target:
        hook.symlink_to(target)
    before = clone.files()
    set_up(clone)
    assert_refuses(clone)
    assert clone.run(hook, "origin", "url", check=False).returncode == 7
    assert set_up(clone) == []
    hooks.uninstall(repository(clone))
    assert clone.files() == before
    assert not target or str(hook.readlink()) == target


def test_a_binary_keeps_its_name(clone):
    (clone.root / ".git/hooks/pre-push").symlink_to("/bin/sh")
    write_files(clone.root, {"origin": 'ps -ww -o args= -p $$ > "$HOME/seen"'})
    set_up(clone)
    clone.land()
    assert (clone.machine.home / "seen").read_text().split()[0].endswith("/pre-push")


def test_what_a_hook_writes_beside_itself_is_kept(clone):
    log = "import pathlib\nwith open(pathlib.Path(__file__).parent / 'log', 'a') as f: f.write('x')"
    install(clone, {".git/hooks/pre-push": f"#!{sys.executable}\n{log}"})
    set_up(clone)
    clone.land()
    clone.land()
    assert (clone.root / ".git/hooks/log").read_text() == "xx"


def test_hooks_that_link_to_a_moved_one_keep_their_names(clone):
    note = "import os, sys\nprint(os.path.basename(sys.argv[0]), file=open('../seen', 'a'))"
    install(clone, {".git/hooks/pre-push": f"#!{sys.executable}\n{note}"})
    for name in ("pre-commit", "reference-transaction"):
        (clone.root / ".git/hooks" / name).symlink_to("pre-push")
    before = clone.files()
    set_up(clone)
    assert set_up(clone, python=None) == findings(clone) == []
    set_up(clone)
    clone.land()
    seen = set((clone.machine.home / "seen").read_text().split())
    assert seen == {"pre-commit", "pre-push", "reference-transaction"}
    hooks.uninstall(repository(clone))
    assert clone.files() == before


def test_a_moved_hook_outlives_the_arrival_of_pre_commit(clone):
    install(clone, {".git/hooks/pre-push": f"#!{sys.executable}\nraise SystemExit('Mine')"})
    own = (clone.root / ".git/hooks/pre-push").read_text()
    clone.commit({".pre-commit-config.yaml": "repos: []"})
    set_up(clone)
    clone.run("pre-commit", "install", "-t", "pre-push")
    assert "Mine" in clone.push(check=False).stderr
    hooks.uninstall(repository(clone))
    assert (clone.root / ".git/hooks/pre-push.legacy").read_text() == own


def test_a_committed_hook_refuses_for_a_teammate_without_jarvis(clone):
    clean = '#!/bin/sh\n[ -n "$(git status --porcelain)" ] || exec "$HOME/refuse" "$@"\n'
    install(clone, {".githooks/pre-push": BY_NAME, ".githooks/pre-push.d/check": clean})
    install(clone, {"../refuse": REFUSE}, ".githooks")
    assert clone.root / ".githooks/pre-push.before-jarvis" in set_up(clone)
    clone.commit()
    clone.push("--no-verify", "origin", "HEAD")
    teammate = clone.machine.clone(clone.remote, "teammate")
    teammate.git("config", "core.hooksPath", ".githooks")
    assert_refuses(teammate)

    (clone.root / ".githooks/pre-push.before-jarvis").unlink()
    set_up(clone, python=None)
    assert "pre-push.before-jarvis" in findings(clone)[0].detail
    assert "pre-push.before-jarvis is missing" in teammate.land(
        {".githooks/pre-push.before-jarvis": None}
    )


def test_init_repairs_the_hook_that_the_first_release_switched_off(clone):
    install(clone, CHECK | {".git/hooks/pre-push": BY_NAME})
    before = clone.files()
    set_up(clone, python=None)
    write_files(clone.root, {".git/hooks/pre-push": OLD_WRAPPER})
    [found] = findings(clone)
    assert (found.severity, found.remedy) == ("error", "Run `jarvis init`.")
    set_up(clone, python=None)
    assert findings(clone) == []
    set_up(clone)
    assert_refuses(clone)

    write_files(clone.root, {".git/hooks/pre-push": OLD_WRAPPER})
    hooks.uninstall(repository(clone))
    assert clone.files() == before


def test_the_first_releases_block_works_until_init_upgrades_it(clone):
    hooks.install(repository(clone))
    install(clone, {".git/hooks/pre-push": f"#!/bin/sh\n{OLD_BLOCK}"})
    hooks.write_script(repository(clone), None)
    clone.commit({".jarvis.toml": 'project = "shop"', "memory/a.md": "---\ntier: hrad\n---\n"})
    assert "push stopped" in clone.push(check=False).stderr
    assert [each.severity for each in findings(clone)] == ["warning"]
    assert set_up(clone, python=None) == [clone.root / ".git/hooks/pre-push"]
    assert findings(clone) == []
    refused = clone.push(check=False)
    assert (refused.returncode, "push stopped" in refused.stderr) == (1, True)


AFTER = 'cat > /dev/null\necho "${0##*/}" >> "$HOME/seen"\n'
STRICT = f"#!/usr/bin/env -S bash -euo pipefail\n{AFTER}"
NAMES = (*hooks.NAMES, "post-commit")
LAYOUTS = {
    "strict bash": ({f".githooks/{name}": STRICT for name in NAMES}, ".githooks"),
    "husky": (
        HUSKY
        | {".husky/_/post-commit": HUSKY[".husky/_/pre-push"]}
        | {".husky/pre-push": AFTER, ".husky/post-commit": AFTER},
        ".husky/_",
    ),
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("loss", ["never installed", "python gone", "package gone", "script cut"])
def test_without_jarvis_no_hook_blocks_anything(clone, layout, loss):
    install(clone, *LAYOUTS[layout])
    set_up(clone, clone.machine.home / "venv/bin/python", log_commits=True)
    script = clone.root / ".git/jarvis/hook"
    if loss == "never installed":
        script.unlink()
    elif loss == "script cut":
        script.write_text("if [")
    elif loss == "package gone":
        clone.run(sys.executable, "-m", "venv", "--without-pip", clone.machine.home / "venv")
        script.write_text(re.sub("(?m)^package=.*", "package=/gone", script.read_text()))
    said = clone.land()
    assert {"pre-push", "post-commit"} <= set((clone.machine.home / "seen").read_text().split())
    assert ("no longer installed" in said) == loss.endswith("gone")
    assert [each.remedy for each in findings(clone)] == ["Run `jarvis init`."]
    # More input than a pipe holds, as when many tags are pushed.
    folder = clone.root / LAYOUTS[layout][1]
    clone.run(folder / "pre-push", "origin", "url", stdin="a b refs/tags/c d\n" * 9000)
