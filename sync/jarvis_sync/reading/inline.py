"""Reads the text inside a block: its words without their markup, and its links."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from jarvis_sync.reading import link_targets

if TYPE_CHECKING:
    from markdown_it.token import Token

_MARKUP = re.compile(r"[*<&\\\[~]|\b_")
_NO_WORDS = re.compile(r"<!--|</|<br\b|<img\b.*[./]|<a (?:name|id)=|<(?:p|div) align=", re.DOTALL)
# Some of the parser's inline rules are quadratic, so a longer paragraph is parsed in pieces.
PIECE = re.compile(r".{1,4000}\Z|.{1,4000}\n|.{1,4000} |.{1,4000}", re.DOTALL)


def plain(text: str, references: dict[str, Any] | None = None) -> str:
    """The text on one line, without emphasis, images and addresses. Code keeps its backticks."""
    if _MARKUP.search(text):
        # `__init__` and `src/*.ts` only look like emphasis.
        kept = ("__", "~~", "*", "**") if "/*" in text else ("__", "~~")
        text = "".join(_words(token, kept, text) for token in _spans(text[:4000], references))
    return re.sub(r"[ \t]*\n[ \t]*", " ", text).strip()


def _words(token: Token, kept_markup: tuple[str, ...], whole: str) -> str:
    match token.type:
        case "text" | "text_special" | "wiki_link":
            return token.content
        case "softbreak" | "hardbreak":
            return " "
        case "code_inline":
            return f"{token.markup}{token.content}{token.markup}"
        case "html_inline":  # a tag that is never closed is a word: "Result<T>", "no <div> here"
            closing = "</" + re.split(r"[\s/>]", token.content[1:])[0] + ">"
            return "" if _NO_WORDS.match(token.content) or closing in whole else token.content
    return token.markup if token.markup in kept_markup else ""


def links(text: str, references: dict[str, Any] | None = None) -> Iterator[tuple[int, str]]:
    """The target of each link outside code, after the number of line ends that come before it."""
    line, counted = 0, 0
    for offset, target in _links(text, references):
        if target:
            line, counted = line + text.count("\n", counted, offset), offset
            yield line, target


def _links(text: str, references: dict[str, Any] | None) -> Iterator[tuple[int, str | None]]:
    if "[" not in text:
        return
    for piece in PIECE.finditer(text):
        if references or (may_hide_or_link(piece[0]) and _may_link(piece[0])):
            yield from _parsed_links(piece[0], piece.start(), references)
        else:
            for link in link_targets.WIKI_LINK.finditer(piece[0]):
                yield piece.start() + link.start(), link_targets.of_wiki_link(link[0])


def may_hide_or_link(text: str) -> bool:
    """Only these marks can hide a wiki link, or make a link of another kind."""
    return any(mark in text for mark in ("`", "<", "\\", "](", "]:"))


def _may_link(text: str) -> bool:
    return bool(
        link_targets.WIKI_LINK.search(text)
        or ("](" in text and link_targets.PAGE_ENDING.search(text))
    )


def _parsed_links(
    text: str, start: int, references: dict[str, Any] | None
) -> Iterator[tuple[int, str | None]]:
    in_code = False
    for token in _spans(text, references):
        if token.type == "html_inline" and token.content.startswith(("<code", "</code")):
            in_code = token.content[1] != "/"
        elif "at" in token.meta and not in_code:
            if token.type == "wiki_link":
                target = link_targets.of_wiki_link(token.content)
            else:
                target = link_targets.of_address(str(token.attrs["href"]))
            yield start + token.meta["at"], target


def _spans(text: str, references: dict[str, Any] | None) -> list[Token]:
    from jarvis_sync.reading import commonmark

    return commonmark.spans(text, references or {})
