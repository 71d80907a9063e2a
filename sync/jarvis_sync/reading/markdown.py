"""A Markdown body as a flat list of blocks. It is parsed only if something asks for them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from jarvis_sync.reading import inline, link_targets

if TYPE_CHECKING:
    from markdown_it.token import Token

_CODE_BLOCK_MARKS = ("```", "~~~", "    ", "\t")
_HTML_HEADING = re.compile(r"<h([1-6])\b[^<>]*>(.{1,500})</h\1>", re.DOTALL | re.IGNORECASE)
# A no-break space after "#" or "-" would leave a heading or a list item as prose, and so would a
# full-width space after "#". Those that indent a line stay, or the line would become code.
_ODD_SPACE = re.compile(r"\xa0(?<=\S.)|\u3000(?<=#.)")


class Line(NamedTuple):
    number: int
    text: str


class Block(NamedTuple):
    """A table is a paragraph with a row on each line. A list item is one paragraph or more."""

    kind: Literal["heading", "paragraph", "code", "comment"]
    line: int
    end: int  # the first line after it
    text: str  # Markdown, without the marks of its heading, lists and quotations
    level: int = 0  # of a heading
    depth: int = 0  # how many list items it is in
    is_quoted: bool = False

    @property
    def starts_section(self) -> bool:
        return self.kind == "heading" and not (self.depth or self.is_quoted)

    @property
    def is_text(self) -> bool:
        return self.kind in ("heading", "paragraph")


class Page:
    def __init__(self, body: str, first_line: int = 1) -> None:
        self.body = with_plain_spaces(body)
        self.first_line = first_line
        self.references: dict[str, Any] = {}  # link definitions; filled with `blocks`

    @cached_property
    def blocks(self) -> list[Block]:
        from jarvis_sync.reading import commonmark

        found: list[Block] = []
        depth = quotes = 0
        tokens = commonmark.blocks(self.body, self.references)
        for index, token in enumerate(tokens):
            if token.tag == "li":
                depth += token.nesting
            elif token.tag == "blockquote":
                quotes += token.nesting
            elif token.map and not token.nesting:
                opening = tokens[index - 1] if token.type == "inline" else token
                found += self._blocks_of(opening, token.content, depth, quotes > 0)
        return found

    def _blocks_of(self, token: Token, text: str, depth: int, is_quoted: bool) -> Iterator[Block]:
        assert token.map
        line, end = token.map[0] + self.first_line, token.map[1] + self.first_line
        if token.type == "html_block" and text.lstrip().startswith("<!--"):
            yield Block("comment", line, end, text, 0, depth, is_quoted)
            if "-->" in text and (after := text.partition("-->")[2].strip()):
                yield Block("paragraph", end - 1, end, after, 0, depth, is_quoted)
        elif token.type == "heading_open" and self._is_meant_as_heading(token.map):
            yield Block("heading", line, end, text, int(token.tag[1]), depth, is_quoted)
        elif not token.nesting:
            yield Block("code", line, end, text, 0, depth, is_quoted)
        elif tagged := _HTML_HEADING.fullmatch(text):
            yield Block("heading", line, end, tagged[2].strip(), int(tagged[1]), depth, is_quoted)
        else:
            yield Block("paragraph", line, end, text, 0, depth, is_quoted)

    def _is_meant_as_heading(self, span: list[int]) -> bool:
        """Dashes under several lines are meant as a divider, and one dash as an empty item."""
        start, end = span
        return end - start == 1 or (end - start == 2 and len(self._lines[end - 1].strip()) > 1)

    @cached_property
    def _lines(self) -> list[str]:
        return self.body.split("\n")

    def plain(self, text: str) -> str:
        return inline.plain(text, self.references)

    def prose(self) -> list[Line]:
        """The lines outside code blocks and comments, with their markup."""
        hidden = {
            number
            for block in self.blocks
            if not block.is_text
            for number in range(block.line, block.end)
        }
        numbered = enumerate(self._lines, self.first_line)
        return [Line(number, text) for number, text in numbered if number not in hidden]

    def links(self) -> Iterator[Line]:
        """The target of each wiki link and of each relative link to a page, outside code."""
        if "[" not in self.body:
            return
        body = self.body
        if inline.may_hide_or_link(body) or any(mark in body for mark in _CODE_BLOCK_MARKS):
            texts = [Line(block.line, block.text) for block in self.blocks if block.is_text]
        else:
            texts = [Line(self.first_line, body)]
        for label, definition in self.references.items():
            line = definition["map"][0] + self.first_line
            if label.startswith("^"):  # a footnote of one word
                texts.append(Line(line, definition["href"]))
            elif target := link_targets.of_address(definition["href"]):
                yield Line(line, target)
        for line, text in texts:
            yield from (Line(line + below, target) for below, target in inline.links(text))


def with_plain_spaces(text: str) -> str:
    return text if text.isascii() else _ODD_SPACE.sub(" ", text)


def prose(body: str, first_line: int) -> list[Line]:
    return Page(body, first_line).prose()


def conflict_line(lines: list[Line]) -> int | None:
    """Where git's markers of an unresolved merge begin."""
    opened = None
    for number, text in lines:
        if text.startswith("<<<<<<< "):
            opened = number
        elif opened and text.startswith(">>>>>>> "):
            return opened
    return None
