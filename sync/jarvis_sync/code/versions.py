"""When a memory, or a line of it, was written."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import NamedTuple

from jarvis_sync.git import history
from jarvis_sync.git.history import Change, Commit
from jarvis_sync.git.repository import Repository
from jarvis_sync.reading.decoding import decode
from jarvis_sync.reading.problems import RejectedError

_FEW = 2  # the first memories get a `git log` each; later ones share one of all the sources

_Changes = dict[str, list[tuple[int, str, Change]]]  # by path: the commit's place, its id, and how


class Writing(NamedTuple):
    commit: str
    is_certain: bool  # false at the edge of a shallow clone, where it may have been earlier


class Versions:
    """`recent` has the newest commits to the sources. Older ones are read only if needed."""

    def __init__(
        self,
        repo: Repository,
        tip: str,
        sources: list[str],
        recent: list[Commit],
        content: Callable[[str], bytes],
    ) -> None:
        self._repo, self._tip, self._sources, self._content = repo, tip, sources, content
        self._recent = _by_path(recent)
        self._whole: dict[str | None, _Changes] = {}
        self._lines = lru_cache(256)(self._read_lines)
        shallow = repo.checkout.git_dir / "shallow"
        self._edge = set(shallow.read_text().split()) if repo.is_shallow else set()

    def of_memory(self, path: str, blob: str) -> Writing:
        """A memory that was only renamed has not changed."""
        return self._first(path, blob, lambda earlier: earlier == blob)

    def of_line(self, path: str, blob: str, line: str) -> Writing:
        return self._first(path, blob, lambda earlier: line in self._lines(earlier))

    def _first(self, path: str, blob: str, holds: Callable[[str], bool]) -> Writing:
        """The commit since which every version of the memory has passed the test."""
        commit = self._tip
        for is_recent in (True, False):
            changes = self._recent if is_recent else self._all_of(path)
            for commit, change in _lineage(changes, path, blob):
                if change.old_blob is None or not holds(change.old_blob):
                    return Writing(commit, commit not in self._edge)
        return Writing(commit, is_certain=False)

    def _all_of(self, path: str) -> _Changes:
        key = None if len(self._whole) >= _FEW and path not in self._whole else path
        if key not in self._whole:
            places = [path] if key else self._sources
            self._whole[key] = _by_path(history.commits(self._repo, self._tip, [], places))
        return self._whole[key]

    def _read_lines(self, blob: str) -> frozenset[str]:
        try:
            return frozenset(map(str.strip, decode(self._content(blob))[0].split("\n")))
        except RejectedError:
            return frozenset()


def _by_path(log: list[Commit]) -> _Changes:
    changes: _Changes = {}
    for place, commit in enumerate(log):
        for change in commit.changes:
            changes.setdefault(change.path, []).append((place, commit.id, change))
    return changes


def _lineage(changes: _Changes, path: str, blob: str | None) -> Iterator[tuple[str, Change]]:
    """The changes that led to this version, newest first, under each name that it has had."""
    before = float("inf")
    while earlier := [each for each in changes.get(path, ()) if each[0] < before]:
        for before, commit, change in reversed(earlier):  # noqa: B007
            if change.blob != blob:
                return
            yield commit, change
            blob = change.old_blob
            if change.old_path != path:
                break
        path = change.old_path
