"""What a revision changed, as runs of lines with the changed words marked."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import NamedTuple

_CONTEXT = 2
_MOST_WORDS = 600  # comparing takes quadratic time, so a longer passage is not marked by word
_LEAST_SHARED = 0.5  # of the shorter passage; with less, marks would be noise


class Line(NamedTuple):
    change: str  # "kept", "removed" or "added"
    number: int  # in the file that had the line
    parts: list[tuple[str, bool]]  # its text in pieces, and whether each is marked


def between(before: str, after: str, first_before: int, first_after: int) -> list[list[Line]]:
    """`first_before` and `first_after` are the numbers of the texts' first lines."""
    old, new = _lines(before), _lines(after)
    runs = []
    for group in SequenceMatcher(None, old, new).get_grouped_opcodes(_CONTEXT):
        run: list[Line] = []
        for tag, old_from, old_to, new_from, new_to in group:
            gone, come = old[old_from:old_to], new[new_from:new_to]
            if tag == "equal":
                run += _marked("kept", first_after + new_from, come, set())
                continue
            gone_words, come_words = _differing_words(gone, come)
            run += _marked("removed", first_before + old_from, gone, gone_words)
            run += _marked("added", first_after + new_from, come, come_words)
        runs.append(run)
    return runs


def _lines(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n") if text else []


def _words(line: str) -> list[str]:
    return re.findall(r"\s*(?:\w+|\S)|\s+", line)


def _differing_words(gone: list[str], come: list[str]) -> tuple[set[int], set[int]]:
    """The places of the words that each passage does not share with the other."""
    if not (gone and come):
        return set(), set()
    old, new = ([word.strip() for line in lines for word in _words(line)] for lines in (gone, come))
    if max(len(old), len(new)) > _MOST_WORDS:
        return set(), set()
    matcher = SequenceMatcher(None, old, new, autojunk=False)
    shared = sum(block.size for block in matcher.get_matching_blocks())
    if shared < _LEAST_SHARED * min(len(old), len(new)):
        return set(), set()
    edits = [edit for edit in matcher.get_opcodes() if edit[0] != "equal"]
    return (
        {place for edit in edits for place in range(*edit[1:3])},
        {place for edit in edits for place in range(*edit[3:5])},
    )


def _marked(change: str, first: int, lines: list[str], marks: set[int]) -> Iterator[Line]:
    place = 0
    for number, line in enumerate(lines, first):
        words = _words(line) if marks else [line]
        yield Line(change, number, [(word, at in marks) for at, word in enumerate(words, place)])
        place += len(words)
