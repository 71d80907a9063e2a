"""Cuts a memory into passages. One vector for a whole file would blur what each part says."""

import re
import textwrap
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

MOST_PASSAGES = 128

# A small model reads some 128 tokens well. Two pieces make a passage.
_SHORTEST_PIECE, _LONGEST_PIECE = 120, 400
# A short memory has few chances to match, so its passages overlap by half. That would double the
# time for a long one, which says most things more than once.
_MOST_OVERLAPPING = 32
# A link's address and a table's rules say little, and cost a token for almost every character.
_MARKUP = re.compile(r"(?<=\])\([^\s()]*\)|[-=_|:]{3,}|\*\*|`")


class Passage(NamedTuple):
    text: str
    first: int | None = None  # counts the body's non-empty lines from 1; None for the title
    last: int | None = None


def passages(title: str, description: str, body: str) -> list[Passage]:
    pieces = list(islice(_pieces(body), 2 * MOST_PASSAGES))
    overlap = 1 < len(pieces) <= _MOST_OVERLAPPING
    starts = range(len(pieces) - 1) if overlap else range(0, len(pieces), 2)
    pairs = [
        Passage("\n".join(piece.text for piece in pair), pair[0].first, pair[-1].last)
        for pair in (pieces[start : start + 2] for start in starts)
    ]
    return [Passage(f"{title}\n{description}"[: 2 * _LONGEST_PIECE]), *pairs]


def _pieces(body: str) -> Iterator[Passage]:
    """Cuts the body into pieces by joining short lines and wrapping long ones."""
    held: list[str] = []
    first = number = 1
    for number, line in enumerate(filter(None, body.split("\n")), start=1):
        words = _MARKUP.sub(" ", line[: 2 * MOST_PASSAGES * _LONGEST_PIECE]).split()
        for part in textwrap.wrap(" ".join(words), _LONGEST_PIECE):
            if not held:
                first = number
            held.append(part)
            if sum(map(len, held)) >= _SHORTEST_PIECE:
                yield Passage("\n".join(held), first, number)
                held = []
    if held:
        yield Passage("\n".join(held), first, number)
