"""Works out the changes that make a source's rows match its files, without asking the spine."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from jarvis_core.errors import JarvisError
from jarvis_core.reader import READER_VERSION
from jarvis_sync.git.history import Change
from jarvis_sync.reading.memory_file import MAX_PATH_BYTES, Reading
from jarvis_sync.reading.problems import Problem, RejectedError

if TYPE_CHECKING:
    from jarvis_core.rows.publishing import Entry, Rejection, Source

MAX_FILES = 100_000


@dataclass
class Report:
    added: int = 0
    updated: int = 0
    renamed: int = 0
    deleted: int = 0
    unchanged: int = 0
    rejected: list[Problem] = field(default_factory=list)
    warnings: list[Problem] = field(default_factory=list)
    commit: str | None = None

    @property
    def changed(self) -> int:
        return self.added + self.updated + self.renamed + self.deleted

    def as_json(self) -> dict[str, object]:
        problems = {"rejected": self.rejected, "warnings": self.warnings}
        return vars(self) | {key: [p._asdict() for p in found] for key, found in problems.items()}


def check_size(files: int, place: str) -> None:
    if files > MAX_FILES:
        raise JarvisError(
            f"{place} has more than the {MAX_FILES:,} memory files that a source may have.",
            "Sync a narrower folder, or split it.",
        )


def needs_rereading(source: Source) -> bool:
    """Whether files that have not changed may now read differently."""
    return _rereads_all(source) or bool(_outdated(source))


def _rereads_all(source: Source) -> bool:
    # A spine of release 0.1.0 keeps no reader's version, so its rows wait for its migration.
    reader = source.get("reader")
    return bool(source["reread"]) or (reader is not None and reader < READER_VERSION)


def _outdated(source: Source) -> list[str]:
    return source["outdated"] if source.get("reader") == READER_VERSION else []


def stored_rejections(source: Source) -> list[Problem]:
    return [Problem(row["path"], row["line"], row["message"]) for row in source["rejected"]]


def storable(path: str) -> str:
    """A form of the path that Postgres can store, even if the path is too long or not UTF-8."""
    return (
        re.sub("[\udc80-\udcff]", "\ufffd", path).encode()[:MAX_PATH_BYTES].decode(errors="ignore")
    )


class Plan:
    def __init__(
        self,
        source: Source,
        rows: dict[str, str],
        read: Callable[[str, str], Reading],
        reread: Iterable[str] = (),
    ) -> None:
        self._read = read
        self._before = rows
        self._rows = dict(rows)  # the blob of each row: a file's last good version
        self._origins = {path: path for path in rows}
        self._rejected = {problem.path: problem for problem in stored_rejections(source)}
        self._warnings: dict[str, list[Problem]] = {}
        # The blob of each file as last seen, good or not.
        self.seen = rows | {row["path"]: row["blob"] for row in source["rejected"]}
        self._to_reread = {*reread, *(self.seen if _rereads_all(source) else _outdated(source))}

    def follows(self, change: Change) -> bool:
        """Whether a change starts from what the spine has. After a force-push, some do not."""
        is_free = change.path == change.old_path or change.path not in self.seen
        return is_free and self.seen.get(change.old_path) == change.old_blob

    def apply(self, changes: Iterable[Change]) -> Iterator[Entry]:
        for path, blob, old_path, _ in changes:
            self.seen.pop(old_path, None)
            self._rejected.pop(old_path, None)
            self._warnings.pop(old_path, None)
            self._to_reread.discard(old_path)
            row, origin = self._rows.pop(old_path, None), self._origins.pop(old_path, None)
            if blob is None:
                if row:
                    yield {"path": path}
                continue
            self.seen[path] = blob
            entry: Entry = {"path": path, "blob": blob, "old_path": old_path}
            try:
                entry["document"], self._warnings[path] = self._read(path, blob)
                self._rows[path] = blob
            except RejectedError as error:
                self._rejected[path] = Problem(storable(path), error.line, error.message)
                if row is None:
                    continue
                # The last good row stays, and moves with its file if the new name can be stored.
                path = entry["path"] = path if storable(path) == path else old_path
                self._rows[path] = row
            if origin := origin or (path if path in self._before else None):
                self._origins[path] = origin
            yield entry

    def remainder(self, files: dict[str, str], renames: dict[str, str]) -> list[Change]:
        """What still differs from `files`. `renames` maps a path to one that it used to have."""
        gone = {path for path in self.seen.keys() | self._rows.keys() if path not in files}
        by_blob = {self.seen.get(path): path for path in sorted(gone)}
        changes = []
        for path, blob in files.items():
            if self.seen.get(path) == blob and path not in self._to_reread:
                continue
            old_path = path
            if path not in self.seen:
                old_path = next(
                    (p for p in (renames.get(path), by_blob.get(blob)) if p in gone), path
                )
                gone.discard(old_path)
            changes.append(Change(path, blob, old_path, self.seen.get(old_path)))
        return changes + [Change(path, None, path, self.seen.get(path)) for path in sorted(gone)]

    def rejections(self) -> list[Rejection]:
        rows: dict[str, Rejection] = {
            problem.path: {
                "path": problem.path,
                "line": problem.line,
                "message": problem.message,
                "blob": self.seen[path],
            }
            for path, problem in self._rejected.items()
        }
        return [rows[path] for path in sorted(rows)]

    def report(self) -> Report:
        """The net effect, however many commits it took."""
        report = Report(
            rejected=sorted(self._rejected.values()),
            warnings=sorted(problem for found in self._warnings.values() for problem in found),
        )
        unclaimed = set(self._before)
        for path in sorted(self._rows, key=lambda path: self._origins.get(path) == path):
            origin = self._origins.get(path)
            if origin not in unclaimed:
                report.added += 1
                continue
            unclaimed.remove(origin)
            if origin != path:
                report.renamed += 1
            elif self._rows[path] != self._before[path]:
                report.updated += 1
            elif path not in self._rejected:
                report.unchanged += 1
        report.deleted = len(unclaimed)
        return report
