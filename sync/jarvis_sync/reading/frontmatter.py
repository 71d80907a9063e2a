"""Splits a file's frontmatter from its body, and reads its fields."""

import re
from typing import NamedTuple

from jarvis_core import limits
from jarvis_sync.reading import loose_yaml
from jarvis_sync.reading.loose_yaml import Field
from jarvis_sync.reading.problems import RejectedError

MAX_BYTES = limits.FRONTMATTER.size

_OPENING = re.compile(r"\s*?^[ \t]*-{3,}[^\S\n]*\n", re.MULTILINE)
_CLOSING = re.compile(r"^(?:-{3,}|\.\.\.)[^\S\n]*(?:\n|\Z)", re.MULTILINE)
# "Note: ask first" between two dividers is prose. A key is lower case, or has a one-word value.
_SECOND_BLOCK = re.compile(
    r"\s*+-{3,}+[^\S\n]*+\n(?=[a-z_][\w-]*+ ?:|\w++: *+\S*+ *+\n)(?:.*+\n){1,200}?-{3,}+[^\S\n]*+$",
    re.MULTILINE,
)
_TOML_BLOCK = re.compile(r"\+{3} *+\n((?:.*+\n)*?)\+{3} *+(?:\n|\Z)")
_KEY_AFTER_RETURN = re.compile(r"\r *+[\w-]++:\s")


class Parts(NamedTuple):
    fields: list[Field]
    body: str
    body_line: int
    stray_lines: list[int]  # lines of the frontmatter that belong to no key


def split(text: str) -> Parts:
    """Some tools put a block of their own above a file's frontmatter, so a second is read too."""
    if in_toml := _TOML_BLOCK.match(text, 0, MAX_BYTES):
        return _toml_block(in_toml[1], text[in_toml.end() :])
    first = _first_block(text)
    if first.body_line == 1 or not _SECOND_BLOCK.match(first.body):
        return first
    blank_lines = "\n" * (first.body_line - 1)  # so that lines keep their numbers
    second = _first_block(blank_lines + first.body)
    if second.stray_lines or not second.fields:
        return first
    return Parts(first.fields + second.fields, second.body, second.body_line, first.stray_lines)


def _first_block(text: str) -> Parts:
    no_frontmatter = Parts([], text, 1, [])
    opening = _OPENING.match(text)
    if not opening:
        if text.startswith("---\r"):
            raise _stray_return(1)
        return no_frontmatter
    first_line = opening[0].count("\n") + 1
    closing = _CLOSING.search(text, opening.end())
    if not closing:
        if not loose_yaml.KEY.match(text[opening.end() :].lstrip().partition("\n")[0]):
            return no_frontmatter
        raise RejectedError(
            first_line - 1,
            'the frontmatter that opens here never ends. Close it with a "---" line.',
        )
    # YAML takes a no-break space for a letter, and a glob that holds one matches nothing.
    block = text[opening.end() : closing.start()].replace("\xa0", " ")
    if len(block.encode()) > MAX_BYTES:
        raise RejectedError(
            first_line, "the frontmatter is over the limit of 64 KiB. Move text into the body."
        )
    if hidden := _KEY_AFTER_RETURN.search(block):
        raise _stray_return(first_line + block.count("\n", 0, hidden.start()))
    stray_lines: list[int] = []
    fields = loose_yaml.read(block, first_line, stray_lines)
    if stray_lines and not fields:  # prose between two dividers
        return no_frontmatter
    return Parts(fields, text[closing.end() :], text.count("\n", 0, closing.end()) + 1, stray_lines)


def _toml_block(block: str, body: str) -> Parts:
    """Hugo's frontmatter. Above its first table, it reads as YAML once each "=" is a colon."""
    top = re.split(r"(?m)^\[", block)[0]
    fields = loose_yaml.read(re.sub(r"(?m)^([\w-]++) *+= *", r"\1: ", top), 2, [])
    return Parts(fields, body, block.count("\n") + 3, [])


def _stray_return(line: int) -> RejectedError:
    """An editor shows a line end there and git does not, so the next key would be lost."""
    return RejectedError(
        line, "a lone carriage return ends this line. Save the file with LF or CRLF line ends."
    )
