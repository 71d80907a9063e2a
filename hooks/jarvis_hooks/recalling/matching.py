"""Finds the memories that a file falls under or cites, in the snapshot."""

from __future__ import annotations

import os

from jarvis_core import citations
from jarvis_hooks.guarding.paths import start_of
from jarvis_hooks.recalling import scopes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    from jarvis_hooks.recalling.index import Index

_READ_BYTES = 512 * 1024
# A page that cites more records is an index or an overview, and any three of them are arbitrary.
_MOST_IN_A_PAGE, _PAGES = 10, (".md", ".mdx", ".rst", ".adoc", ".txt")


class Match:
    def __init__(self, file: str, entry: list[str], mentions: int = 0) -> None:
        self.file = file
        # `cue` is the glob that matched, or the path of the record that is cited.
        self.cue, self.name, self.version, self.row = entry
        self.mentions = mentions  # how often the file cites it; 0 for a glob


def of_file(index: Index, root: str, file: str, is_new: Callable[[Match], bool]) -> list[Match]:
    """`file` is a path from `root`. Only new matches are returned, and only their globs tried."""
    filed = (entry for key in scopes.keys_of(file) for entry in index.get(f"scope {key}") or ())
    if scoped := [match for entry in filed if is_new(match := Match(file, entry))]:
        from jarvis_core.globs import matches_path

        scoped = [match for match in scoped if matches_path(match.cue, file)]
    return [*scoped, *filter(is_new, _cited(index, root, file))]


def _cited(index: Index, root: str, file: str) -> Iterator[Match]:
    text = start_of(f"{root}/{file}", _READ_BYTES) if index.series else b""
    if text.startswith((b"\xff\xfe", b"\xfe\xff")):
        text = text.decode("utf-16", errors="replace").encode()
    if b"\0" in text:  # not text
        return
    cited = citations.in_text(text, index.series)
    if len(cited) > _MOST_IN_A_PAGE and file.endswith(_PAGES):
        return
    for (series, number), mentions in cited.items():
        for entry in _meant(index.get(f"cited {series} {number}") or [], file, text):
            yield Match(file, entry, mentions)


def _meant(entries: list[list[str]], file: str, text: bytes) -> list[list[str]]:
    """Of the records that share a number: the one that the file names, or else the nearest.

    Among equally near ones, the words of their names decide. More than two are too many to guess.
    """
    if len({entry[0] for entry in entries}) < 2:
        return entries

    lower = text.lower()

    def claim(entry: list[str]) -> tuple[bool, int, float]:
        stem = os.path.basename(entry[0]).removesuffix(".md").lower().encode()
        words = stem.split(b"-")
        share = sum(word in lower for word in words) / len(words)
        return stem in lower or entry[0] == file, len(os.path.commonpath([entry[0], file])), share

    best = max(map(claim, entries))
    meant = [entry for entry in entries if claim(entry) == best]
    return meant if len({entry[0] for entry in meant}) <= 2 else []
