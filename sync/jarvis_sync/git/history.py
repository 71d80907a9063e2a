"""The first-parent commits that touched memory files, with their renames."""

from __future__ import annotations

import posixpath
from collections.abc import Callable, Iterable, Sequence
from datetime import UTC, datetime
from typing import TYPE_CHECKING, NamedTuple

from jarvis_sync.git import partial
from jarvis_sync.git.repository import Repository
from jarvis_sync.reading.memory_file import is_memory

if TYPE_CHECKING:
    from jarvis_core.rows.publishing import CommitFacts

# The user's own git configuration must not change what is read.
_LOG = (
    *("log", "--first-parent", "-m", "--root", "--raw", "-z", "--no-abbrev", "--find-renames"),
    *("--no-show-signature", "--no-color", "--no-notes", "--no-relative", "--encoding=UTF-8"),
    *("--diff-merges=first-parent", "--no-follow", "--format=%H%n%at%n%ct%n%aE%n%aN"),
)
_MOST_MOVES = 5  # how many folders back a file is followed, outside the sources


class Change(NamedTuple):
    path: str
    blob: str | None  # None for a deletion
    old_path: str
    old_blob: str | None  # None for an addition


class Commit(NamedTuple):
    id: str
    about: CommitFacts
    changes: list[Change]


def inside(folders: Sequence[str]) -> Callable[[str], bool]:
    prefixes = tuple("" if folder == "." else f"{folder}/" for folder in folders)
    return lambda path: is_memory(path) and (path.startswith(prefixes) or path in folders)


def commits(repo: Repository, tip: str, since: Iterable[str], folders: list[str]) -> list[Commit]:
    """The commits after `since` and up to `tip`, oldest first.

    A file that was moved into the folders brings its history along, as in `git blame`.
    """
    if not folders:
        return []
    revisions = [tip, *(f"^{commit}" for commit in since)]
    places = set(folders)
    if is_partial := partial.is_partial(repo):  # it may have no trees either
        trees = repo.git("rev-list", "--first-parent", "--boundary", "--format=%T", *revisions)
        partial.fetch(repo, trees.splitlines()[1::2])
    for _ in range(_MOST_MOVES):
        # --full-diff lets git see a rename whose other end is outside the places.
        asked = ("--full-diff", *revisions, "--", *sorted(places))
        if is_partial:
            partial.fetch(repo, _compared(_parse(repo.git(*_LOG, "--no-renames", *asked))))
        log = _parse(repo.git(*_LOG, *asked))
        followed = lineage(log, inside(folders))
        is_covered = inside(sorted(places))
        earlier = {c.old_path for commit in followed for c in commit.changes}
        further = {posixpath.dirname(p) or p for p in earlier if not is_covered(p)} - places
        if not further:
            break
        places |= further
    if is_partial:
        partial.fetch(repo, {c.blob for commit in followed for c in commit.changes if c.blob})
    return followed


def _compared(log: list[Commit]) -> set[str]:
    """The blobs that git reads to find a file that was renamed and edited in one commit."""
    blobs: set[str] = set()
    for commit in log:
        added = {c.blob for c in commit.changes if c.blob and not c.old_blob}
        deleted = {c.old_blob for c in commit.changes if c.old_blob and not c.blob}
        if added - deleted and deleted - added:
            blobs |= added ^ deleted
    return blobs


def lineage(
    log: list[Commit], is_wanted: Callable[[str], bool], paths: Iterable[str] = ()
) -> list[Commit]:
    """Only the changes to wanted files and to `paths`, under all the names that they have had."""
    following = set(paths)
    kept = []
    for commit in reversed(log):
        changes = []
        for change in commit.changes:
            if is_wanted(change.path) or change.path in following:
                changes.append(change)
            elif is_wanted(change.old_path):  # moved out
                changes.append(Change(change.old_path, None, change.old_path, change.old_blob))
        following -= {change.path for change in changes}
        following |= {change.old_path for change in changes if change.old_blob and change.blob}
        if changes:
            kept.append(commit._replace(changes=changes))
    return kept[::-1]


def describe(repo: Repository, commit: str) -> Commit:
    return _parse(repo.git(*_LOG, "--no-patch", "-1", commit, "--"))[0]._replace(changes=[])


def _parse(output: str) -> list[Commit]:
    log: list[Commit] = []
    fields = iter(output.split("\0"))
    for field in fields:
        field = field.lstrip("\n")
        if field.startswith(":"):
            old_mode, mode, old_blob, blob, status = field[1:].split()
            old_path = next(fields)
            path = next(fields) if status[0] in "RC" else old_path
            before = old_blob if old_mode.startswith("100") else None
            after = blob if mode.startswith("100") else None
            if before != after or (after and path != old_path):
                log[-1].changes.append(Change(path, after, old_path, before))
        elif field:
            text = field.encode("utf-8", "surrogateescape").decode("utf-8", "replace")
            commit, authored, committed, email, author = text.split("\n", 4)
            about: CommitFacts = {
                "commit": commit,
                "author": author or email,
                "email": email,
                "authored_at": _moment(authored),
                "committed_at": _moment(committed),
            }
            log.append(Commit(commit, about, []))
    return log[::-1]


def _moment(seconds: str) -> str | None:
    try:
        return datetime.fromtimestamp(int(seconds), UTC).isoformat()
    except (ValueError, OverflowError, OSError):  # imported histories hold impossible dates
        return None
