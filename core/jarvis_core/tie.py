"""A clone's tie to a spine of its own, which `jarvis connect --here` makes.

The address and the token are kept in the Jarvis home. The clone holds only the name of that file,
so a copy of the repository with its `.git` gives no token away. The guard hook imports this, so it
is light.
"""

# The guard hook has no time to import pathlib.
# ruff: noqa: PTH100, PTH110, PTH120

from __future__ import annotations

import _thread
import json
import os

from jarvis_core import places

LOST = {"lost": "yes"}  # the clone is tied, but this home does not have the file
MACHINE = ""  # in place of a folder: no clone's tie counts

_of_process = "."
_of_thread: dict[int, str] = {}
_found: dict[str, str | None] = {}  # by folder: the tie's file, as `look_once` found it


def enter(folder: str, *, look_once: bool = False) -> None:
    """From now on, this process uses the spine of that folder and not of its working folder.

    A hook may `look_once`. A server must see a tie that is made while it runs.
    """
    global _of_process
    _of_process = folder
    _found.clear()
    if look_once:
        _found[folder] = _file_around(folder)


class At:
    """Within this block, this thread uses the spine of that folder."""

    def __init__(self, folder: str) -> None:
        self._folder = folder

    def __enter__(self) -> None:
        self._before = _of_thread.get(_thread.get_ident())
        _of_thread[_thread.get_ident()] = self._folder

    def __exit__(self, *_: object) -> None:
        if self._before is None:
            del _of_thread[_thread.get_ident()]
        else:
            _of_thread[_thread.get_ident()] = self._before


def folder() -> str:
    return _of_thread.get(_thread.get_ident(), _of_process)


def in_force() -> dict[str, str] | None:
    """The connection's settings, which are empty for the local spine. None if there is no tie.

    An address in the environment outranks a tie, as it does every saved setting.
    """
    if os.environ.get("JARVIS_URL") or os.environ.get("JARVIS_DATABASE_URL"):
        return None
    start = folder()
    if (path := _found[start] if start in _found else _file_around(start)) is None:
        return None
    try:
        values = json.loads(places.read(path))
    except ValueError:
        return LOST
    return values if isinstance(values, dict) else LOST


def make(git_folder: str, values: dict[str, str]) -> None:
    from pathlib import Path

    from jarvis_core.files import write_atomically

    before, name = _file_of(git_folder), os.urandom(8).hex()
    Path(places.home()).mkdir(mode=0o700, parents=True, exist_ok=True)
    write_atomically(Path(_file(name)), json.dumps(values, indent=2) + "\n", durable=True)
    write_atomically(Path(places.in_clone(git_folder, "tie")), name, 0o644, durable=True)
    if before:
        Path(before).unlink(missing_ok=True)


def undo(git_folder: str) -> bool:
    """Says whether there was one."""
    from pathlib import Path

    if path := _file_of(git_folder):
        Path(places.in_clone(git_folder, "tie")).unlink()
        Path(path).unlink(missing_ok=True)
    return bool(path)


def _file_around(start: str) -> str | None:
    """A submodule with no tie has that of the repository around it. Any other clone has none."""
    if start == MACHINE:
        return None
    try:
        root, inner = os.path.abspath(start), None
    except OSError:  # the working folder was deleted
        return None
    while True:
        if os.path.exists(f"{root}/.git") and (git_folders := places.git_folders(root)):
            if inner and not places.has_submodule(root, inner):
                return None
            if path := _file_of(git_folders[1]):
                return path
            inner = root
        if root == (parent := os.path.dirname(root)):
            return None
        root = parent


def _file_of(git_folder: str) -> str | None:
    name = places.read(places.in_clone(git_folder, "tie")).strip()
    return _file(name.decode() if name.isalnum() else "damaged") if name else None


def _file(name: str) -> str:
    return f"{places.in_home('ties')}/{name}.json"
