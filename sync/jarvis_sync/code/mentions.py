"""Works out, for each path that a memory names, whether it is there and what happened to it."""

from __future__ import annotations

from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING

from jarvis_sync.code.anchors import Anchors
from jarvis_sync.code.fates import Event, Fates
from jarvis_sync.code.named_paths import Named
from jarvis_sync.code.versions import Versions
from jarvis_sync.git.repository import Repository
from jarvis_sync.git.trees import Trees
from jarvis_sync.reading.memory_file import is_storable

if TYPE_CHECKING:
    from jarvis_core.rows.code import MemoryMentions, Mention


class Tracer:
    """Reuses what the last scan found, where that still holds.

    So a push need not read the history, and a shallow clone keeps what a full one knew.
    """

    def __init__(
        self, repo: Repository, trees: Trees, tip: str, versions: Versions, anchors: Anchors
    ) -> None:
        self._trees, self._tip, self._versions = trees, tip, versions
        self._digest = anchors.digest
        self._fates = Fates(repo, trees, tip)
        self._fate = cache(self._fates.of)
        self.lacked_history = False

    def trace(
        self, memory: str, blob: str, names: list[Named], before: MemoryMentions | None
    ) -> list[Mention]:
        rows = before["mentions"] if before else []
        by_line = {(row["written"], row["digest"]): row for row in rows}
        is_unchanged = before and before["blob"] == blob
        anchors = {row["written"]: row for row in rows if row["form"] == "anchor" and is_unchanged}
        return [
            self._anchor(memory, blob, named, anchors.get(named.written))
            if named.form == "anchor"
            else self._path(memory, blob, named, by_line.get((named.written, named.digest)))
            for named in names
        ]

    def _path(self, memory: str, blob: str, named: Named, known: Mention | None) -> Mention:
        if place := self._place(self._tip, named):
            return _row(named, place, is_there=True)
        if known and known["path"] not in named.places:
            known = None
        if known and self._still_holds(known):
            return known | {"line": named.line, "form": named.form}
        written = self._versions.of_line(memory, blob, named.text)
        if place := self._place(written.commit, named):
            return self._gone(named, place, written.commit)
        if written.is_certain:
            return _row(named, named.places[0], is_there=False) | {"was_there": False}
        return self._without_history(named, known)

    def _anchor(self, memory: str, blob: str, named: Named, known: Mention | None) -> Mention:
        place = self._place(self._tip, named)
        now = place and self._digest(self._tip, place, named.written)
        if place and now and known and known["digest"] == now:
            return _row(named, place, is_there=True) | {"digest": now}
        written = self._versions.of_memory(memory, blob)
        self.lacked_history |= not written.is_certain
        earlier = self._place(written.commit, named)
        then = earlier and self._digest(written.commit, earlier, named.written)
        if known and not written.is_certain:
            then = known["digest"]
        if place is None:
            if earlier:
                return self._gone(named, earlier, written.commit) | {"digest": then}
            if known and self._still_holds(known):
                return known
        row = _row(named, place or named.places[0], is_there=bool(now)) | {"digest": then}
        if place and now != then:
            event = self._last_change(place, named.written, written.commit, now)
            row |= {"changed_in": event.commit, "changed_on": event.day}
        return row if now else row | {"was_there": bool(then)}

    def _last_change(self, place: str, anchor: str, since: str, now: str | None) -> Event:
        """The commit since which an anchor's code has been as it is now."""
        touches = self._fates.touches(place, since)
        for touch, earlier in pairwise(touches):
            if self._digest(earlier.commit, place, anchor) != now:
                return touch
        return touches[-1]

    def _place(self, commit: str, named: Named) -> str | None:
        return next((place for place in named.places if self._trees.at(commit, place)), None)

    def _still_holds(self, known: Mention) -> bool:
        if known["is_there"] or known["was_there"] is None:
            return False
        if known["was_there"] and not known["changed_in"]:  # a shallow clone only saw that it went
            return False
        return not known["moved_to"] or bool(self._trees.at(self._tip, known["moved_to"]))

    def _gone(self, named: Named, place: str, seen_in: str) -> Mention:
        row = _row(named, place, is_there=False) | {"was_there": True}
        event, moved_to = self._fate(place, seen_in)
        row |= {"changed_in": event.commit, "changed_on": event.day}
        # A bare "setup.py" is as true of a file that has moved to another folder.
        if named.form == "text" and moved_to and moved_to.rpartition("/")[2] == named.written:
            return _row(named, place, is_there=False) | {"was_there": False}
        return row | {"moved_to": moved_to if moved_to and is_storable(moved_to) else None}

    def _without_history(self, named: Named, known: Mention | None) -> Mention:
        self.lacked_history = True
        if known and (known["is_there"] or known["was_there"]):
            return _row(named, known["path"], is_there=False) | {"was_there": True}
        return _row(named, named.places[0], is_there=False)


def _row(named: Named, place: str, *, is_there: bool) -> Mention:
    return {
        "line": named.line,
        "form": named.form,
        "written": named.written,
        "path": place,
        "digest": named.digest,
        "is_there": is_there,
        "was_there": None,
        "moved_to": None,
        "changed_in": None,
        "changed_on": None,
    }
