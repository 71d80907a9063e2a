"""Brings the spine's facts about the code to a commit. After the first scan, only the files that
changed are read, with the memories that name one of them.
"""

from __future__ import annotations

import posixpath
from collections.abc import Callable
from contextlib import ExitStack
from functools import cache
from typing import TYPE_CHECKING

from jarvis_core import citations
from jarvis_core.client import Client
from jarvis_core.project import PROJECT_FILE
from jarvis_sync.code import citing_lines, named_paths, own_files, versions
from jarvis_sync.code.mentions import Tracer
from jarvis_sync.code.named_paths import Named
from jarvis_sync.git import history, partial, trees
from jarvis_sync.git.repository import GitError, Repository
from jarvis_sync.git.trees import Entry, Trees
from jarvis_sync.reading import memory_file
from jarvis_sync.reading.memory_file import Reading, Vocabulary
from jarvis_sync.reading.problems import Problem, RejectedError

if TYPE_CHECKING:
    from jarvis_core.rows.code import Citation, Code, CodeFacts, MemoryMentions, Mention, Scan
    from jarvis_core.rows.publishing import Finish, Source

VERSION = 1  # raise it when unchanged files would now give other facts
MOST_FETCHED = 1000  # files that a partial clone downloads for one scan
_MOST_CHANGES = 20_000  # with more, all is scanned anew

_Changes = dict[str, tuple[Entry, Entry]]


def is_due(repo: Repository, source: Source, tip: str) -> bool:
    """A spine of release 0.1.0 keeps no facts, and what a newer client gathered is left alone."""
    if not (last := source.get("scan")):
        return "scan" in source
    if last["version"] != VERSION:
        return last["version"] < VERSION
    if last["head"] != tip or (last["shallow"] and not repo.is_shallow):
        return True
    return last["cited_at"] != tip and not partial.is_partial(repo)


class Scanner:
    """`memories` has the blob of each memory at the tip. `recent` is any end of their log."""

    def __init__(
        self,
        repo: Repository,
        client: Client,
        project: str,
        source: Source,
        tip: str,
        selection: list[list[str]],
        memories: dict[str, str],
        recent: list[history.Commit],
    ) -> None:
        self._repo, self._client, self._project, self._tip = repo, client, project, tip
        self._selection, self._memories, self._recent = selection, memories, recent
        self._sources = selection[0]
        self._is_inside = history.inside(self._sources)
        self._own_names = {project.lower(), (source["remote"] or "").lower().rpartition("/")[2]} - {
            ""
        }
        self._stored = source.get("scan")
        self._is_wanted = "scan" in source and not (
            self._stored and self._stored["version"] > VERSION
        )
        self._series: set[str] = set()
        self._published: set[str] = set()
        self._plain: set[str] = set()  # the blobs of memories that name no path
        self._changes = cache(self._read_changes)
        self.warnings: list[Problem] = []

    def read(self, path: str, blob: str, data: bytes, vocabulary: Vocabulary) -> Reading:
        """Reads a memory for a publish, and notes what the spine cannot tell of it yet."""
        reading = memory_file.read(path, data, vocabulary)
        document = reading.document
        self._published.add(path)
        if not named_paths.may_name_any(data):
            self._plain.add(blob)
        if (number := document["adr_number"]) and self._memories.get(path) == blob:
            names = citations.of_record(path, number, document["aliases"])
            self._series.update(series for series, _ in names)
        return reading

    def finish(self) -> Finish:
        """If git fails, the memories are published all the same, and the next sync tries again."""
        try:
            return {"code": self._scan()} if self._is_wanted else {}
        except GitError as error:
            self._warn(f"the code was not scanned, so its findings may be old. {error.message}")
            return {}

    def _scan(self) -> Code:
        last = self._stored
        if last and (last["version"], last["selection"]) != (VERSION, self._selection):
            last = None
        is_deeper = last and last["shallow"] and not self._repo.is_shallow
        changes = self._changes(last["head"]) if last and not is_deeper else None
        touched = None if changes is None else [".", *filter(own_files.is_storable, changes)]
        facts = self._client.call("code_facts", project=self._project, paths=touched)
        series = sorted(self._series.union(facts["series"]))
        is_comparable = last and last["cited_at"] and set(series) <= set(last["series"])
        edits = self._changes(last["cited_at"]) if last and is_comparable else None
        if any(posixpath.basename(path) == own_files.ATTRIBUTES for path in edits or ()):
            edits = None

        with trees.of(self._repo) as lookup:
            files = self._citations(lookup, series, edits)
            memories, lacked_history = self._mentions(lookup, facts, changes)
        scan: Scan = {
            "head": self._tip,
            "version": VERSION,
            "selection": self._selection,
            "series": series,
            "cited_at": self._tip,
            "shallow": lacked_history or bool(changes is not None and last and last["shallow"]),
        }
        if files is None:
            scan["cited_at"] = last["cited_at"] if last and is_comparable else None
        return {
            "scan": scan,
            "all_files": edits is None and files is not None,
            "files": files or {},
            "all_memories": changes is None,
            "memories": memories,
        }

    def _read_changes(self, since: str | None) -> _Changes | None:
        """None if this clone cannot tell, or if it is as quick to start afresh."""
        if not (since and self._repo.commit(since)):
            return None
        changes = trees.changed(self._repo, since, self._tip)
        return changes if len(changes) <= _MOST_CHANGES else None

    def _citations(
        self, lookup: Trees, series: list[str], edits: _Changes | None
    ) -> dict[str, list[Citation]] | None:
        """None if this is a partial clone that lacks too many of the files."""
        if edits is None:
            listed = self._repo.entries(self._tip, ["."]).items()
            blobs = {path: blob for path, (mode, blob) in listed if mode.startswith("100")}
        else:
            blobs = {path: new.id for path, (_, new) in edits.items() if new.is_file}
        blobs = {path: blob for path, blob in blobs.items() if path not in self._memories}
        finder = citing_lines.Finder(series, self._sources, self._own_names)
        found = {path: citing_lines.as_record(path) for path in blobs if own_files.by_name(path)}
        blobs = {
            path: blobs[path]
            for path in found
            if not (found[path] or self._is_inside(path) or path == PROJECT_FILE)
        }
        if blobs and partial.is_partial(self._repo):
            absent = partial.missing(self._repo, self._tip).intersection(blobs.values())
            if len(absent) > MOST_FETCHED:
                if not self._stored or self._stored["cited_at"] == self._stored["head"]:
                    self._warn(
                        f"this partial clone lacks {len(absent):,} files, so citations in code "
                        "were not read. A sync from a full clone reads them."
                    )
                return None
            partial.fetch(self._repo, absent)
        if blobs:
            with self._repo.blobs(blobs.values()) as content:
                for path, blob in blobs.items():
                    text = own_files.text_in(content(blob))
                    if (rows := finder.in_file(path, text)) and not own_files.says_generated(text):
                        found[path] = rows
        found = {path: rows for path, rows in found.items() if rows}
        for path in own_files.disowned(self._repo, lookup, self._tip, found):
            del found[path]
        emptied = (path for path, (old, _) in (edits or {}).items() if old.is_file)
        return {path: [] for path in filter(own_files.is_storable, emptied)} | found

    def _mentions(
        self, lookup: Trees, facts: CodeFacts, changes: _Changes | None
    ) -> tuple[list[MemoryMentions], bool]:
        """The memories whose rows are to be replaced, and whether some history was lacking."""
        known = {each["path"]: each for each in facts["memories"]}
        renamed = {each["blob"]: each for each in facts["memories"]}
        due = self._memories.keys() & (self._memories if changes is None else changes)
        due |= self._published & self._memories.keys()
        due |= {path for path, each in known.items() if _is_concerned(each, changes)}
        blobs = {
            path: self._memories.get(path) for path in sorted(due) if own_files.is_storable(path)
        }
        unread = {path: blob for path, blob in blobs.items() if blob and blob not in self._plain}
        names: dict[str, list[Named]] = {}
        if unread:
            if partial.is_partial(self._repo):
                partial.fetch(self._repo, unread.values())
            with self._repo.blobs(unread.values()) as content:
                names = {path: self._names(path, content(blob)) for path, blob in unread.items()}

        memories: list[MemoryMentions] = []
        with ExitStack() as stack:
            reader = cache(lambda: stack.enter_context(self._repo.blobs()))
            read: Callable[[str], bytes] = lambda blob: reader()(blob)  # noqa: E731
            past = versions.Versions(self._repo, self._tip, self._sources, self._recent, read)
            tracer = Tracer(self._repo, lookup, self._tip, past, read)
            for path, blob in blobs.items():
                before = known.get(path) or renamed.get(blob)
                rows = tracer.trace(path, blob, names.get(path, []), before) if blob else []
                if rows or path in known:
                    memories.append({"path": path, "blob": blob, "mentions": rows})
        self._spare_ignored([row for memory in memories for row in memory["mentions"]])
        return memories, tracer.lacked_history

    def _spare_ignored(self, rows: list[Mention]) -> None:
        lost = [
            row
            for row in rows
            if not (row["is_there"] or row["moved_to"] or row["form"] == "anchor")
            and (row["was_there"] or row["form"] == "link")
        ]
        ignored = own_files.ignored(self._repo, {row["path"] for row in lost})
        for row in lost:
            if row["path"] in ignored:
                row.update({"is_there": True, "changed_in": None, "changed_on": None})

    def _names(self, path: str, data: bytes) -> list[Named]:
        try:
            is_plain = not named_paths.may_name_any(data)
            names = [] if is_plain else named_paths.in_memory(path, versions.text_of(data))
        except RejectedError:  # which the publish reports
            return []
        # A link to a memory is left to the check `dangling_link`.
        return [
            each for each in names if not (each.form == "link" and self._is_inside(each.places[0]))
        ]

    def _warn(self, message: str) -> None:
        self.warnings.append(Problem(PROJECT_FILE, 1, message))


def _is_concerned(memory: MemoryMentions, changes: _Changes | None) -> bool:
    """An edit concerns the memories that are anchored to a file, but not those that name it."""
    if changes is None or memory["path"] in changes:
        return True
    return any(
        row["form"] == "anchor" or any(side.mode == "0" for side in changes[path])
        for row in memory["mentions"]
        for path in (row["path"], row["moved_to"])
        if path in changes
    ) or any(row["path"] == "." for row in memory["mentions"])
