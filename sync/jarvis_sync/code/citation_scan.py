"""Reads a commit's files, or only those that changed, for citations."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from jarvis_sync.code import citing_lines, own_files
from jarvis_sync.code.citing_lines import Finder
from jarvis_sync.git import partial
from jarvis_sync.git.repository import GitError, Repository
from jarvis_sync.git.trees import Changes, Trees
from jarvis_sync.reading.memory_file import is_storable

if TYPE_CHECKING:
    from jarvis_core.rows.code import Citation

MOST_FETCHED = 1000  # files that a partial clone downloads for one scan


class TooManyMissingError(Exception):
    """Its argument is the number of files that a partial clone lacks."""


def of_files(
    repo: Repository,
    trees: Trees,
    tip: str,
    edits: Changes | None,
    finder: Finder,
    is_code: Callable[[str], bool],
) -> dict[str, list[Citation]]:
    """The citations by file. An edited file is listed even if it has none any more."""
    if edits is None:
        listed = repo.entries(tip, ["."]).items()
        blobs = {path: blob for path, (mode, blob) in listed if mode.startswith("100")}
    else:
        blobs = {path: new.id for path, (_, new) in edits.items() if new.is_file}
    blobs = {
        path: blob for path, blob in blobs.items() if is_code(path) and own_files.by_name(path)
    }
    found = {path: names for path in blobs if (names := citing_lines.as_record(path))}
    if unread := {path: blob for path, blob in blobs.items() if path not in found}:
        _fetch(repo, tip, set(unread.values()))
        with repo.blobs(unread.values()) as content:
            for path, blob in unread.items():
                try:
                    text = own_files.text_in(content(blob))
                except GitError:
                    # The scan is given up, and not the file: it may be a record that others cite.
                    raise GitError(f"git cannot read {path}: run `git fsck`.") from None
                if (rows := finder.in_file(path, text)) and not own_files.says_generated(text):
                    found[path] = rows
    for path in own_files.disowned(repo, trees, tip, found):
        del found[path]
    replaced = (path for path, (old, _) in (edits or {}).items() if old.is_file)
    return {path: [] for path in filter(is_storable, replaced)} | found


def _fetch(repo: Repository, tip: str, blobs: set[str]) -> None:
    if not partial.is_partial(repo):
        return
    if len(blobs) > MOST_FETCHED:
        blobs &= partial.missing(repo, tip)
    if len(blobs) > MOST_FETCHED:
        raise TooManyMissingError(len(blobs))
    partial.fetch(repo, blobs)
