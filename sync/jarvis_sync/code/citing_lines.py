"""The lines of one file that cite a record's number or a memory's path."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from typing import TYPE_CHECKING

from jarvis_core import citations
from jarvis_sync.code import senses
from jarvis_sync.reading import adr

if TYPE_CHECKING:
    from jarvis_core.rows.code import Citation, Sense

_FILE = re.compile(rb"[\w./@+\x80-\xff-]{1,300}?\.mdc?(?![\w-]|\.\w)")
_DOCUMENT = (".md", ".mdx", ".mdc", ".markdown", ".rst", ".adoc", ".txt", ".org", ".html")
# A document may hold many records, each under a heading such as "## ADR-12: Queues".
_HEADING = re.compile(rb"[#=]{1,6} +[*_\[]*")
_TITLED = re.compile(r"[A-Za-z-]+[ #]?\d+[*_\]]*(?:[:.]| +(?:-+|–|—)) +\S".encode())

_Target = tuple[str | None, int | None, str | None]  # the series, the number and the path


class Finder:
    def __init__(self, series: list[str], sources: list[str], own_names: Collection[str]) -> None:
        self._series, self._own_names = series, own_names
        folders = [each for each in sources if each != "." and not each.endswith((".md", ".mdc"))]
        self._folders = [f"{folder}/".encode() for folder in folders]

    def in_file(self, path: str, text: bytes) -> list[Citation]:
        found: dict[tuple[int, _Target], Sense] = {}
        headed: list[Citation] = []
        line, counted, foreign_line = 1, 0, 0
        for start, target in sorted(self._targets(text), key=lambda each: each[0]):
            line, counted = line + text.count(b"\n", counted, start), start
            if (line, target) in found:
                continue
            before = text[max(start - senses.REACH, 0) : start].rpartition(b"\n")[2]
            rest = text[start : start + senses.REACH].partition(b"\n")[0]
            sense = senses.of_citation(
                path,
                before.decode(errors="replace"),
                rest.decode(errors="replace"),
                self._own_names,
            )
            # In "billing-api ADR-3 and ADR-4", both are billing-api's.
            if sense == "foreign" or (line == foreign_line and target[2] is None):
                sense, foreign_line = "foreign", line
            found[line, target] = sense
            if path.endswith(_DOCUMENT) and _HEADING.fullmatch(before) and _TITLED.match(rest):
                headed.append(_row(line, target, "self"))
        # A file that has once said whose record it means need not say so again.
        foreign = {target for (_, target), sense in found.items() if sense == "foreign"}
        return headed + [
            _row(line, target, "foreign" if target in foreign else sense)
            for (line, target), sense in found.items()
        ]

    def _targets(self, text: bytes) -> Iterator[tuple[int, _Target]]:
        """A path such as "docs/adr/0003-queues.md" is one citation, which has a number too."""
        in_paths: set[int] = set()
        for start, end in self._paths(text):
            numbered = citations.located(text[start:end], self._series)
            series, number = numbered[-1][1] if numbered else (None, None)
            in_paths.update(start + offset for offset, _ in numbered)
            yield start, (series, number, text[start:end].decode(errors="replace"))
        for start, (series, number) in citations.located(text, self._series):
            if start not in in_paths:
                yield start, (series, number, None)

    def _paths(self, text: bytes) -> Iterator[tuple[int, int]]:
        for folder in self._folders:
            start = text.find(folder)
            while start >= 0:
                name = _FILE.match(text, start + len(folder))
                if name and not text[max(start - 1, 0) : start].isalnum():
                    yield start, name.end()
                start = text.find(folder, start + 1)


def as_record(path: str) -> list[Citation]:
    """The names by which a file is cited, if it is a decision record that is no memory."""
    is_filed = path.endswith(_DOCUMENT) and (adr.in_folder(path) or adr.among_proposals(path))
    if not (is_filed and (number := adr.number(path))) or adr.is_dated(path):
        return []
    names = sorted(citations.of_record(path, number, adr.codes(path, "")))
    return [_row(0, (series, cited, None), "self") for series, cited in names]


def _row(line: int, target: _Target, sense: Sense) -> Citation:
    series, number, path = target
    return {"line": line, "series": series, "number": number, "cited_path": path, "sense": sense}
