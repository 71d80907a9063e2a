"""Brings the spine's facts about the code to a commit.

After the first scan, only the files that changed are read, with the memories that name one of them.
The modules that read them are imported late, since many syncs have nothing for them.
"""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING

from jarvis_core import citations
from jarvis_core.client import Client
from jarvis_core.project import PROJECT_FILE
from jarvis_sync.git import history, partial, trees
from jarvis_sync.git.repository import GitError, Repository
from jarvis_sync.git.trees import Changes, Trees
from jarvis_sync.reading import memory_file
from jarvis_sync.reading.memory_file import Reading, Vocabulary
from jarvis_sync.reading.problems import Problem

if TYPE_CHECKING:
    from jarvis_core.rows.code import Citation, Code, MemoryMentions, Mention, Scan
    from jarvis_core.rows.publishing import Finish, Source

VERSION = 2  # raise it when unchanged files would now give other facts
_MOST_CHANGES = 20_000  # with more changed paths, everything is scanned anew
# A memory with none of these names no path. A NUL means UTF-16, which hides the others.
_SIGNS_OF_A_PATH = (b"/", b"`", b"](", b"]:", b"nchors", b"NCHORS", b"\0")


def is_due(repo: Repository, source: Source, tip: str) -> bool:
    """Whether this clone has something to add, even if the commit is published already."""
    if not _may_scan(source):
        return False
    last = source.get("scan")
    if not last or (last["version"], last["head"]) != (VERSION, tip):
        return True
    has_history = last["shallow"] and not repo.is_shallow
    return has_history or (last["cited_at"] != tip and not partial.is_partial(repo))


def _may_scan(source: Source) -> bool:
    """A spine of release 0.1.0 keeps no facts, and what a newer client gathered is left alone."""
    last = source.get("scan")
    is_newer = last and last["version"] > VERSION
    return "scan" in source and source["role"] == "writer" and not is_newer


class Scanner:
    """`memories` has the blob of each memory at the tip.

    `recent` has those of the newest commits to memories that the caller has read already.
    """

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
        self._source = source
        self._series: set[str] = set()
        self._published: set[str] = set()
        self._plain: set[str] = set()  # the blobs of memories that name no path
        self._changes = cache(self._read_changes)
        self.warnings: list[Problem] = []

    def read(
        self, path: str, blob: str, data: bytes, vocabulary: Vocabulary, governs: str | None = None
    ) -> Reading:
        """Reads a memory for a publish, and notes its prefix, which the spine may not know yet."""
        reading = memory_file.read(path, data, vocabulary, governs=governs)
        document = reading.document
        self._published.add(path)
        if not any(sign in data for sign in _SIGNS_OF_A_PATH):
            self._plain.add(blob)
        if (number := document["adr_number"]) and self._memories.get(path) == blob:
            names = citations.of_record(path, number, document["aliases"])
            self._series.update(series for series, _ in names)
        return reading

    def finish(self) -> Finish:
        """If git fails, the memories are published all the same, and the next sync tries again."""
        try:
            return {"code": self._scan()} if _may_scan(self._source) else {}
        except GitError as error:
            self._warn(f"the code was not scanned, so its findings may be old. {error.message}")
            return {}

    def _scan(self) -> Code:
        last = self._source.get("scan")
        if last and (last["version"], last["selection"]) != (VERSION, self._selection):
            last = None
        is_deeper = last and last["shallow"] and not self._repo.is_shallow
        changes = self._changes(last["head"]) if last and not is_deeper else None
        touched = None if changes is None else [".", *filter(memory_file.is_storable, changes)]
        facts = self._client.call("code_facts", project=self._project, paths=touched)
        series = sorted(self._series.union(facts["series"]))
        is_comparable = last and last["cited_at"] and set(series) <= set(last["series"])
        edits = self._changes(last["cited_at"]) if last and is_comparable else None
        if any(f"/{path}".endswith("/.gitattributes") for path in edits or ()):
            edits = None

        with trees.of(self._repo) as lookup:
            files = self._citations(lookup, series, edits)
            memories, lacked_history = self._mentions(lookup, facts["memories"], changes)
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

    def _read_changes(self, since: str | None) -> Changes | None:
        """None if this clone cannot tell, or if it is as quick to start afresh."""
        if not (since and self._repo.commit(since)):
            return None
        changes = trees.changed(self._repo, since, self._tip)
        return changes if len(changes) <= _MOST_CHANGES else None

    def _citations(
        self, lookup: Trees, series: list[str], edits: Changes | None
    ) -> dict[str, list[Citation]] | None:
        """None if this is a partial clone that lacks too many of the files."""
        is_inside = history.inside(self._sources)

        def is_code(path: str) -> bool:
            return not (path in self._memories or path == PROJECT_FILE or is_inside(path))

        if edits is not None and not any(
            is_code(path) and (old.is_file or new.is_file) for path, (old, new) in edits.items()
        ):
            return {}
        from jarvis_sync.code import citation_scan, citing_lines

        remote = (self._source["remote"] or self._project).rpartition("/")[2]
        finder = citing_lines.Finder(series, self._sources, {self._project.lower(), remote.lower()})
        try:
            return citation_scan.of_files(self._repo, lookup, self._tip, edits, finder, is_code)
        except citation_scan.TooManyMissingError as error:
            last = self._source.get("scan")
            if not last or last["cited_at"] == last["head"]:  # said once, and not at every push
                self._warn(
                    f"this partial clone lacks {error.args[0]:,} files, so citations in code were "
                    "not read. A sync from a full clone reads them."
                )
            return None

    def _mentions(
        self, lookup: Trees, stored: list[MemoryMentions], changes: Changes | None
    ) -> tuple[list[MemoryMentions], bool]:
        """The memories whose rows are to be replaced, and whether some history was lacking."""
        outdated = {each["path"] for each in stored if _is_concerned(each, changes)}
        due = {*outdated, *self._published, *(self._memories if changes is None else changes)}
        blobs = {
            path: blob
            for path, blob in self._memories.items()
            if path in due and blob not in self._plain and memory_file.is_storable(path)
        }
        found: dict[str, list[Mention]] = {}
        lacked_history = False
        if blobs:
            from jarvis_sync.code import mention_scan

            found, lacked_history = mention_scan.of_memories(
                self._repo, lookup, self._tip, blobs, stored, self._sources, self._recent
            )
        return [
            {"path": path, "blob": blobs.get(path), "mentions": found.get(path, [])}
            for path in sorted(outdated | {path for path, rows in found.items() if rows})
        ], lacked_history

    def _warn(self, message: str) -> None:
        self.warnings.append(Problem(PROJECT_FILE, 1, message))


def _is_concerned(memory: MemoryMentions, changes: Changes | None) -> bool:
    """An edit concerns the memories that are anchored to a file, but not those that name it."""
    if changes is None or memory["path"] in changes:
        return True
    return any(
        row["form"] == "anchor" or any(side.mode == "0" for side in changes[path])
        for row in memory["mentions"]
        for path in (row["path"], row["moved_to"])
        if path in changes
    ) or any(row["path"] == "." for row in memory["mentions"])
