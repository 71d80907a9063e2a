"""Adds Jarvis to a repository's git hooks, and takes it out, around whatever else is there.

Each hook gets one marked block, which is the same on every machine because a hook file may be
committed. The block runs a script inside .git that holds what is particular to this clone.
"""

import contextlib
import re
import shlex
import sys
from pathlib import Path

from jarvis_core.errors import JarvisError
from jarvis_core.files import write_if_changed
from jarvis_sync.git.repository import Repository

NAMES = ("pre-push", "reference-transaction")
# Only this status stops a push, so that a broken install, which exits 1, does not.
STOP_THE_PUSH = 65

_SHEBANG = "#!/bin/sh\n"
_CHAINED = ".before-jarvis"
_CHAIN = f'[ ! -x "$0{_CHAINED}" ] || exec "$0{_CHAINED}" "$@"\n'
_BLOCK = """\
# >>> jarvis: added by `jarvis init`, removed by `jarvis uninstall`
if {condition}jarvis_hook="$(git rev-parse --git-common-dir 2>/dev/null)/jarvis/hook" &&
    [ -f "$jarvis_hook" ] && jarvis_input=$(cat) && [ -n "$jarvis_input" ]; then
    printf '%s\\n' "$jarvis_input" | sh "$jarvis_hook" {name} "$@" || {on_failure}
    # The rest of this hook reads the same input.
    exec <<JARVIS_INPUT
$jarvis_input
JARVIS_INPUT
fi
# <<< jarvis
"""
_COMMIT_BLOCK = """\
# >>> jarvis: added by `jarvis init --log-commits`, removed by `jarvis uninstall`
jarvis_hook="$(git rev-parse --git-common-dir)/jarvis/hook"
[ ! -f "$jarvis_hook" ] || [ ! -f "$jarvis_hook-logs-commits" ] || sh "$jarvis_hook" post-commit
# <<< jarvis
"""
_ANY_BLOCK = re.compile(rb"(?ms)^# >>> jarvis:.*?^# <<< jarvis\r?\n")
_SCRIPT = """\
# Written by Jarvis for this clone. `jarvis init` writes it again.
python={python}
if [ "$1" = reference-transaction ]; then
    # Git calls this for every ref. Only a move of the default branch is worth starting Python for.
    moved=
    while read -r _ new ref; do
        case $ref in {watched}) case $new in *[!0]*) moved=$new ;; esac ;; esac
    done
    [ -n "$moved" ] || exit 0
    set -- reference-transaction "$moved"
fi
if [ -x "$python" ]; then
    "$python" -P -m jarvis_cli hook "$@"
else
    echo "jarvis: $python is gone, so memories were not synced. Run: jarvis init" >&2
fi
[ $? -ne {stop} ]
"""


def install(repo: Repository, *, log_commits: bool = False) -> list[Path]:
    """Returns the files that changed."""
    folder = _folder(repo)
    if folder.exists() and not folder.is_dir():
        raise JarvisError(
            f"core.hooksPath is {folder}, so git runs no hooks here.",
            "Run `git config --unset core.hooksPath`, then `jarvis init`.",
        )
    if _is_shared(repo, folder):
        _write_users(folder, _users(folder) | {str(repo.checkout.git_dir)})
    if log_commits:  # the block may be committed, but the choice is this clone's
        write_if_changed(repo.checkout.state_dir / "hook-logs-commits", "")
    names = (*NAMES, "post-commit") if log_commits else NAMES
    return [path for name in names if _add(path := _place(folder, name), name)]


def uninstall(repo: Repository) -> list[Path]:
    folder = _folder(repo)
    _script(repo).unlink(missing_ok=True)
    if _is_shared(repo, folder) and folder.is_dir():
        others = _users(folder) - {str(repo.checkout.git_dir)}
        _write_users(folder, others)
        if others:
            return []
    # A hook manager may have moved the hooks, or our file, since `init`.
    folders = {folder, repo.checkout.git_dir / "hooks", *([folder.parent] * _is_husky(folder))}
    places = [
        each / f"{n}{end}"
        for each in sorted(folders)
        for n in (*NAMES, "post-commit")
        for end in ("", ".legacy")
    ]
    return [path for path in places if _remove(path)]


def missing(repo: Repository) -> list[str]:
    """The hooks that would not reach Jarvis."""
    folder = _folder(repo)
    if not _script(repo).exists():
        return list(NAMES)
    return [
        name
        for name in NAMES
        if not (_ANY_BLOCK.search(_read(_place(folder, name))) and _runs(folder / name))
    ]


def write_script(repo: Repository, watched: str | None) -> None:
    """`watched` is the ref whose moves are published; it may end in `*`."""
    pattern = shlex.quote((watched or "").removesuffix("*")) + "*" * (watched or "").endswith("*")
    script = _SCRIPT.format(python=shlex.quote(sys.executable), watched=pattern, stop=STOP_THE_PUSH)
    write_if_changed(_script(repo), script)


def is_installed(repo: Repository) -> bool:
    return _script(repo).exists()


def _script(repo: Repository) -> Path:
    return repo.checkout.state_dir / "hook"


def _folder(repo: Repository) -> Path:
    return (repo.root / repo.git("rev-parse", "--git-path", "hooks").rstrip("\n")).resolve()


def _is_husky(folder: Path) -> bool:
    return folder.name == "_" and (folder / "h").exists()


def _place(folder: Path, name: str) -> Path:
    """The file that a hook manager runs and leaves alone, where there is a manager."""
    if _is_husky(folder) and name != "reference-transaction":
        return folder.parent / name
    if b"File generated by pre-commit" in _read(folder / name):
        return folder / f"{name}.legacy"
    return folder / name


def _add(path: Path, name: str) -> bool:
    is_push = name == "pre-push"
    block = (
        (_COMMIT_BLOCK if name == "post-commit" else _BLOCK)
        .format(
            name=name,
            condition="" if is_push else '[ "$1" = committed ] &&\n    ',
            on_failure="exit 1" if is_push else "true",
        )
        .encode()
    )
    content = _read(path)
    if _ANY_BLOCK.search(content):
        return write_if_changed(path, _ANY_BLOCK.sub(lambda _: block, content))
    if not (path.exists() or path.is_symlink()):
        return write_if_changed(path, _SHEBANG.encode() + block, 0o755)
    shebang = re.match(rb"#!.*\n", content)
    is_shell = shebang and re.search(rb"\b(ba|da|k|z)?sh\b", shebang[0])
    if _is_husky(path.parent / "_") or (is_shell and _runs(path) and not path.is_symlink()):
        # First, since the script may end in `exec` or `exit`, or use up its input.
        start = shebang.end() if shebang else 0
        return write_if_changed(path, content[:start] + block + content[start:])
    chained = path.with_name(path.name + _CHAINED)
    if chained.exists():
        raise JarvisError(
            f"{path} was replaced, and {chained.name} still holds the hook from before.",
            "Delete the one you no longer want, then run `jarvis init`.",
        )
    path.rename(chained)
    return write_if_changed(path, _SHEBANG.encode() + block + _CHAIN.encode(), 0o755)


def _remove(path: Path) -> bool:
    rest, blocks = _ANY_BLOCK.subn(b"", _read(path))
    if not blocks:
        return False
    if rest.decode(errors="replace") in (_SHEBANG, _SHEBANG + _CHAIN):
        path.unlink()
        with contextlib.suppress(FileNotFoundError):
            path.with_name(path.name + _CHAINED).rename(path)
    else:
        write_if_changed(path, rest)
    return True


def _read(path: Path) -> bytes:
    return path.read_bytes() if path.is_file() else b""


def _runs(path: Path) -> bool:
    return path.is_file() and bool(path.stat().st_mode & 0o100)


def _is_shared(repo: Repository, folder: Path) -> bool:
    """A global core.hooksPath serves many repositories, and the last one out removes the block."""
    return not (folder.is_relative_to(repo.root) or folder.is_relative_to(repo.checkout.git_dir))


def _users(folder: Path) -> set[str]:
    return set(_read(folder / "jarvis-users").decode().splitlines())


def _write_users(folder: Path, users: set[str]) -> None:
    if users:
        write_if_changed(folder / "jarvis-users", "".join(f"{user}\n" for user in sorted(users)))
    else:
        (folder / "jarvis-users").unlink(missing_ok=True)
