"""Reads memories for the paths that they name, and has each path traced."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from jarvis_sync.code import named_paths, own_files, versions
from jarvis_sync.code.anchors import Anchors
from jarvis_sync.code.mentions import Tracer
from jarvis_sync.code.named_paths import Named
from jarvis_sync.git import history, partial
from jarvis_sync.git.repository import Repository
from jarvis_sync.git.trees import Trees
from jarvis_sync.reading.decoding import decode
from jarvis_sync.reading.problems import RejectedError

if TYPE_CHECKING:
    from jarvis_core.rows.code import MemoryMentions, Mention


def of_memories(
    repo: Repository,
    trees: Trees,
    tip: str,
    blobs: dict[str, str],
    stored: list[MemoryMentions],
    sources: list[str],
    recent: list[history.Commit],
) -> tuple[dict[str, list[Mention]], bool]:
    """The mentions by memory, and whether some history was lacking."""
    is_memory = history.inside(sources)
    if partial.is_partial(repo):
        partial.fetch(repo, blobs.values())
    with repo.blobs(blobs.values()) as content:
        names = {path: _names(path, content(blob), is_memory) for path, blob in blobs.items()}

    by_path = {each["path"]: each for each in stored}
    by_blob = {each["blob"]: each for each in stored}  # for a memory that was renamed
    with repo.blobs() as content:
        written = versions.Versions(repo, tip, sources, recent, content)
        tracer = Tracer(repo, trees, tip, written, Anchors(repo, trees, content))
        found = {
            path: tracer.trace(path, blob, names[path], by_path.get(path) or by_blob.get(blob))
            for path, blob in blobs.items()
        }
    _spare_ignored(repo, [row for rows in found.values() for row in rows])
    return found, tracer.lacked_history


def _names(path: str, data: bytes, is_memory: Callable[[str], bool]) -> list[Named]:
    try:
        names = named_paths.in_memory(path, decode(data)[0])
    except RejectedError:  # which the publish reports
        return []
    # A link to a memory is left to the check `dangling_link`.
    return [each for each in names if not (each.form == "link" and is_memory(each.places[0]))]


def _spare_ignored(repo: Repository, rows: list[Mention]) -> None:
    """Counts a path that a .gitignore covers as being there."""
    lost = [
        row
        for row in rows
        if not (row["is_there"] or row["moved_to"] or row["form"] == "anchor")
        and (row["was_there"] or row["form"] == "link")
    ]
    ignored = own_files.ignored(repo, {row["path"] for row in lost})
    for row in lost:
        if row["path"] in ignored:
            row.update({"is_there": True, "changed_in": None, "changed_on": None})
