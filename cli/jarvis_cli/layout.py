"""Fits text to a terminal. Paths and quoted commands stay whole, so that they can be copied."""

import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from rich.cells import cell_len

Line = list[tuple[str, str]]  # pieces of text, each with its style

# Chinese and Japanese have no spaces, and may break anywhere.
_UNSPACED = "\u3000-\u9fff\uff00-\uffef"
# The look-behind keeps a long run of spaces from being scanned once for each of them.
_WORD = re.compile(rf"(?<! ) *(?:[{_UNSPACED}]|(?:`[^`]{{1,200}}`|[^ {_UNSPACED}])+)")
_GAP, _INDENT = "  ", "    "
_NARROWEST_PROSE = 20


def wrap(text: str, width: int) -> list[str]:
    """A word that is wider than a line gets a line to itself."""
    lines = []
    for paragraph in text.expandtabs(4).split("\n"):
        line, used = "", 0
        for word in _WORD.findall(paragraph):
            if line and used + cell_len(word) > width:
                lines.append(line)
                line, used, word = "", 0, word.lstrip(" ")
            line, used = line + word, used + cell_len(word)
        lines.append(line)
    return lines


def table(rows: Sequence[Line], width: int) -> Iterator[Line]:
    """The first row is the heading. To fit the width, columns of prose wrap and others do not."""
    columns = [[text for text, _ in column] for column in zip(*rows, strict=True)]
    widths = [max(map(cell_len, column)) for column in columns]
    prose = [
        at
        for at, column in enumerate(columns)
        if any(
            len(_WORD.findall(text)) > 1 and cell_len(text) > _NARROWEST_PROSE for text in column
        )
    ]
    spare = width - len(_GAP) * (len(widths) - 1)
    spare -= sum(each for at, each in enumerate(widths) if at not in prose)
    is_cramped = bool(prose) and spare < _NARROWEST_PROSE * len(prose)
    for placed, at in enumerate(sorted(prose, key=widths.__getitem__)):
        widths[at] = min(widths[at], spare // (len(prose) - placed))
        spare -= widths[at]
    for row in rows:
        if is_cramped:
            yield from _stacked(row, prose, widths, width)
        else:
            yield from _side_by_side(row, widths)
        if row is rows[0]:
            yield [("─" * (width if is_cramped else min(_across(widths), width)), "dim")]


def _across(widths: list[int]) -> int:
    return sum(widths) + len(_GAP) * (len(widths) - 1)


def _side_by_side(row: Line, widths: list[int]) -> Iterator[Line]:
    cells = [wrap(text, width) for (text, _), width in zip(row, widths, strict=True)]
    for texts in zip_longest(*cells, fillvalue=""):
        last = max((at for at, text in enumerate(texts) if text), default=0)
        yield [
            (text + (" " * (widths[at] - cell_len(text)) + _GAP) * (at < last), row[at][1])
            for at, text in enumerate(texts[: last + 1])
        ]


def _stacked(row: Line, prose: list[int], widths: list[int], width: int) -> Iterator[Line]:
    """Puts a row's short cells on one line, aligned if they fit, and its prose beneath them."""
    short = [at for at in range(len(row)) if at not in prose]
    if _across([widths[at] for at in short]) <= width:
        yield from _side_by_side([row[at] for at in short], [widths[at] for at in short])
    else:
        line: Line = []
        for text, style in (row[at] for at in short):
            if line and sum(cell_len(piece) for piece, _ in line) + cell_len(_GAP + text) > width:
                yield line
                line = [(_GAP, "")]
            line.append((_GAP * bool(line) + (text or "-"), style))
        yield line
    for text, style in (row[at] for at in prose if row[at][0]):
        for each in wrap(text, width - len(_INDENT)):
            yield [(_INDENT + each, style)]
