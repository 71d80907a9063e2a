"""Keeps files out of `git status` through .git/info/exclude, which is never committed."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from jarvis_core import limits, places
from jarvis_core.files import write_if_changed
from jarvis_core.project import Checkout
from jarvis_sync.git.repository import Repository

_ALWAYS = "# Added by `jarvis init`\n"
_WHILE_PRIVATE = "# Added by `jarvis init --private`\n"


def set_local(checkout: Checkout, name: str, *, is_wanted: bool) -> None:
    """For a file that stays out of git in a team's set-up too."""
    _set(checkout, _ALWAYS, name, is_wanted)


def hide(repo: Repository, paths: Iterable[Path]) -> set[Path]:
    """Has git ignore these files, and returns those that it still shows.

    Those are tracked, or named by a `!` line of .gitignore, or the person's own untracked work.
    """
    names = _in_worktree(repo, paths)
    for path in shown(repo, names):
        if not path.exists() or b"jarvis" in places.read(str(path), limits.SETTINGS).lower():
            _set(repo.checkout, _WHILE_PRIVATE, names[path], True)
    still = shown(repo, names)
    for path in still:
        _set(repo.checkout, _WHILE_PRIVATE, names[path], False)
    return still


def reveal(checkout: Checkout, *, only_gone: bool = False) -> None:
    """Undoes `hide`."""
    entries = re.findall(rf"{re.escape(_WHILE_PRIVATE)}/(.*)\n", os.fsdecode(_read(checkout)))
    for name in (re.sub(r"\\(.)", r"\1", entry) for entry in entries):
        if not (only_gone and (checkout.root / name).exists()):
            _set(checkout, _WHILE_PRIVATE, name, False)


def shown(repo: Repository, paths: Iterable[Path]) -> set[Path]:
    """The files whose change `git status` would show."""
    ask = ("--no-literal-pathspecs", "check-ignore", "-q", "--")
    names = _in_worktree(repo, paths)
    return {path for path, name in names.items() if repo.ask(*ask, f"./{name}") is None}


def is_tracked(repo: Repository, path: Path) -> bool:
    """Whether git tracks the file, or the one that it links to."""
    names = _names(repo, path)
    return bool(names and repo.git("ls-files", "--", *names))


def lost_committed_setup(repo: Repository, path: Path) -> bool:
    """Whether the last commit has lines of Jarvis's that the file no longer has."""
    names = _names(repo, path)
    if not (names and repo.commit("HEAD")):
        return False
    return bool(repo.ask("diff", "--name-only", "-Sjarvis", "HEAD", "--", *names))


def _names(repo: Repository, path: Path) -> list[str]:
    names = [*_in_worktree(repo, [path]).values()]
    if path.is_symlink() and path.is_relative_to(repo.root):
        names.append(path.relative_to(repo.root).as_posix())
    return names


def uncommitted(repo: Repository, paths: Iterable[Path]) -> list[str]:
    """Those of the files that `git status` shows as new or edited."""
    if not (names := list(dict.fromkeys(_in_worktree(repo, paths).values()))):
        return []
    listed = repo.git(
        "ls-files", "-z", "--others", "--modified", "--exclude-standard", "--", *names
    )
    return [name for name in names if name in listed.split("\0")]


def _in_worktree(repo: Repository, paths: Iterable[Path]) -> dict[Path, str]:
    """The real name of each file that lies in this worktree, and not in git's folder."""
    real = {path: path.resolve() for path in paths}
    return {
        path: each.relative_to(repo.root).as_posix()
        for path, each in real.items()
        if not each.is_relative_to(repo.checkout.git_dir)
        and (checkout := Checkout.around(each.parent))
        and checkout.root == repo.root
    }


def _set(checkout: Checkout, comment: str, name: str, is_wanted: bool) -> None:
    pattern = re.sub(r"[\\*?\[]", r"\\\g<0>", name)
    entry, data = os.fsencode(f"{comment}/{pattern}\n"), _read(checkout)
    if is_wanted != (entry in data):
        write_if_changed(_path(checkout), entry + data if is_wanted else data.replace(entry, b""))


def _read(checkout: Checkout) -> bytes:
    path = _path(checkout)
    return limits.SETTINGS.read_file(path) if path.exists() else b""


def _path(checkout: Checkout) -> Path:
    return checkout.git_dir / "info" / "exclude"
