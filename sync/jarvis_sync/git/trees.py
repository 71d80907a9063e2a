"""Looks paths up in any commit, with one git process and without reading a file."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import IO, NamedTuple

from jarvis_sync.git.repository import GitError, Repository

_TREES_KEPT = 4096


class Entry(NamedTuple):
    mode: str
    id: str

    @property
    def is_file(self) -> bool:
        return self.mode.startswith("100")

    @property
    def is_folder(self) -> bool:
        return self.mode == "40000"


Changes = dict[str, tuple[Entry, Entry]]  # by path: as it was, and as it is


class Trees:
    def __init__(self, pipes: Callable[[], tuple[IO[bytes], IO[bytes]]]) -> None:
        self._pipes = pipes
        self._listing = lru_cache(_TREES_KEPT)(self._read)

    def at(self, commit: str, path: str) -> Entry | None:
        """None if it is absent. Below a symbolic link or a submodule, gives that one's entry."""
        entry = Entry("40000", f"{commit}^{{tree}}")
        for name in path.split("/") if path != "." else ():
            if not entry.is_folder:
                return None if entry.is_file else entry
            found = self._listing(entry.id).get(name.encode("utf-8", "surrogateescape"))
            if found is None:
                return None
            entry = Entry(found[0].decode(), found[1].hex())
        return entry

    def _read(self, tree: str) -> dict[bytes, tuple[bytes, bytes]]:
        requests, answers = self._pipes()
        requests.write(f"{tree}\n".encode())
        requests.flush()
        header = answers.readline().split()
        if len(header) != 3:
            raise GitError(f"git cannot read object {tree}.", "Run `git fsck`.")
        entry = re.compile(rb"(\d+) ([^\0]+)\0(.{%d})" % (len(header[0]) // 2), re.DOTALL)
        listed = entry.findall(answers.read(int(header[2]) + 1))
        return {name: (mode, object_id) for mode, name, object_id in listed}


@contextmanager
def of(repo: Repository) -> Iterator[Trees]:
    with repo.object_reader() as pipes:
        yield Trees(pipes)


def changed(repo: Repository, before: str, after: str) -> Changes:
    """The files and folders that differ between two commits. One that is absent has mode "0"."""
    fields = repo.git("diff-tree", "-r", "-t", "-z", "--no-renames", before, after).split("\0")
    found: Changes = {}
    for about, path in zip(fields[::2], fields[1::2], strict=False):
        old_mode, mode, old_id, object_id, _ = about[1:].split()
        old, new = Entry(str(int(old_mode)), old_id), Entry(str(int(mode)), object_id)
        if path in found:  # a file that became a folder, or the reverse, is listed twice
            old, new = max(old, found[path][0]), max(new, found[path][1])
        found[path] = old, new
    return found
