"""What became of a path: when it went, and where to."""

from collections import Counter
from datetime import date
from functools import cache, cached_property
from typing import NamedTuple

from jarvis_sync.git.repository import Repository
from jarvis_sync.git.trees import Trees

_MOST_MOVES = 10


class Event(NamedTuple):
    commit: str
    day: str | None  # on the committer's clock, as a `verified` date is


class Fate(NamedTuple):
    event: Event
    moved_to: str | None


class Fates:
    def __init__(self, repo: Repository, trees: Trees, tip: str) -> None:
        self._repo, self._trees, self._tip = repo, trees, tip
        self._departures = cache(self._read_departures)

    def of(self, path: str, seen_in: str) -> Fate:
        """For a path that the tip lacks. `seen_in` is a first parent of the tip that has it."""
        line, moves = self._line, []
        low = next(place for place, each in enumerate(line) if each.commit == seen_in)
        for _ in range(_MOST_MOVES):
            high, stride = len(line) - 1, 1
            # Search back from the tip in growing strides, to find the last time that it went.
            while high - low > 1:
                middle, stride = max(high - stride, (low + high) // 2), stride * 2
                is_there = self._trees.at(line[middle].commit, path)
                low, high = (middle, high) if is_there else (low, middle)
            moves.append(line[high])
            departures = self._departures(line[low].commit, line[high].commit)
            if not (path := _destination(path, departures)):
                return Fate(line[high], None)
            low = high
            if self._trees.at(self._tip, path):
                return Fate(moves[0], path)
        return Fate(moves[0], None)

    def touches(self, path: str, since: str) -> list[Event]:
        """The commits after `since` that changed something at the path, newest first.

        A shallow clone may have none, and then the tip stands in.
        """
        return self._events(f"^{since}", "--", path) or self._events("-1", "--")

    @cached_property
    def _line(self) -> list[Event]:
        return self._events("--")[::-1]

    def _events(self, *limits: str) -> list[Event]:
        asked = ("rev-list", "--first-parent", "--format=%cs", self._tip, *limits)
        lines = self._repo.git(*asked).splitlines()
        pairs = zip(lines[::2], lines[1::2], strict=False)
        return [Event(header.split()[1], _valid(day)) for header, day in pairs]

    def _read_departures(self, before: str, after: str) -> dict[str, str]:
        """The new path of each file that one commit took away; empty if it was deleted."""
        options = ("-r", "-z", "--name-status", "--find-renames", "-l5000", "--diff-filter=DR")
        fields = iter(self._repo.git("diff-tree", *options, before, after).split("\0"))
        found = {}
        for status in filter(None, fields):
            old = next(fields)
            found[old] = next(fields) if status[0] == "R" else ""
        return found


def _destination(path: str, departures: dict[str, str]) -> str:
    """A folder has moved to where at least half of its files went, under the names they had."""
    if path in departures:
        return departures[path]
    inside = {
        old.removeprefix(path): new for old, new in departures.items() if old.startswith(f"{path}/")
    }
    homes = Counter(new.removesuffix(rest) for rest, new in inside.items() if new.endswith(rest))
    return next((home for home, files in homes.most_common(1) if 2 * files >= len(inside)), "")


def _valid(day: str) -> str | None:
    try:
        return date.fromisoformat(day).isoformat()
    except ValueError:  # imported histories hold impossible dates
        return None
