"""Cuts a memory into passages. One vector for a whole file would blur what each part says."""

import textwrap
from collections.abc import Iterator
from itertools import islice, pairwise
from typing import NamedTuple

MOST_PASSAGES = 256

# A small model reads some 128 tokens well. Two pieces make a passage, so passages overlap by half.
_SHORTEST_PIECE, _LONGEST_PIECE = 120, 400


class Passage(NamedTuple):
    text: str
    first: int | None = None  # counts the body's non-empty lines from 1; None for the title
    last: int | None = None


def passages(title: str, description: str, body: str) -> list[Passage]:
    pieces = list(islice(_pieces(body), MOST_PASSAGES))
    pairs = [
        Passage(f"{one.text}\n{following.text}", one.first, following.last)
        for one, following in pairwise(pieces)
    ]
    return [Passage(f"{title}\n{description}"[: 2 * _LONGEST_PIECE]), *(pairs or pieces)]


def _pieces(body: str) -> Iterator[Passage]:
    """Cuts the body into pieces by joining short lines and wrapping long ones."""
    held: list[str] = []
    first = number = 1
    for number, line in enumerate(filter(None, body.split("\n")), start=1):
        for part in textwrap.wrap(line[: MOST_PASSAGES * _LONGEST_PIECE], _LONGEST_PIECE):
            if not held:
                first = number
            held.append(part)
            if sum(map(len, held)) >= _SHORTEST_PIECE:
                yield Passage("\n".join(held), first, number)
                held = []
    if held:
        yield Passage("\n".join(held), first, number)
