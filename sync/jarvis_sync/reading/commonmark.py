"""The CommonMark parser, with the few changes that memory files need.

Importing this takes longer than a sync that changes nothing, so `markdown` and `inline` do so
only once they have text to parse.
"""

import re
from itertools import islice
from typing import Any

from markdown_it import MarkdownIt, rules_block, rules_inline
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from jarvis_sync.reading.link_targets import WIKI_LINK

_MOST_LAZY_LINES = 3
_HIDING_HTML = re.compile(r"<!--|<(?:pre|script|style|textarea)\b", re.IGNORECASE)


def blocks(text: str, references: dict[str, Any]) -> list[Token]:
    """The block tokens, with their inline text unparsed. Fills `references` with definitions."""
    tokens: list[Token] = []
    # A lone carriage return ends no line for git, whose line numbers these must be.
    text = text.replace("\r", " ")
    _PARSER.block.parse(text, _PARSER, {"references": references}, tokens)
    return tokens


def spans(text: str, references: dict[str, Any]) -> list[Token]:
    """The inline tokens. Those that open a link have their offset in `meta["at"]`."""
    return _PARSER.inline.parse(text, _PARSER, {"references": references}, [])


def _hiding_html(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Only comments and raw text are HTML blocks, so Markdown inside `<details>` is still read."""
    is_hiding = _HIDING_HTML.match(state.src, state.bMarks[start] + state.tShift[start])
    return bool(is_hiding) and rules_block.html_block(state, start, end, silent)


def _quotation(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Limits the lines without ">" that one quotation looks past, or many would be quadratic."""

    def is_marked(line: int) -> bool:
        return state.src.startswith(">", state.bMarks[line] + state.tShift[line])

    if not silent and is_marked(start):
        unmarked = (line for line in range(start, end) if not is_marked(line))
        end = next(islice(unmarked, _MOST_LAZY_LINES, None), end)
    return rules_block.blockquote(state, start, end, silent)


def _link(state: StateInline, silent: bool) -> bool:
    start, first = state.pos, len(state.tokens) + bool(state.pending)
    if state.src[start] != "[":
        return False
    if wiki := WIKI_LINK.match(state.src, start, state.posMax):
        if not silent:
            state.push("wiki_link", "", 0).content = wiki[0]
        state.pos = wiki.end()
    elif not rules_inline.link(state, silent):
        return False
    if not silent:
        state.tokens[first].meta["at"] = start
    return True


class _Parser(MarkdownIt):
    def normalizeLink(self, url: str) -> str:
        return url


def new_parser() -> MarkdownIt:
    parser = _Parser("commonmark").enable("strikethrough")
    ended_by_blocks = ["paragraph", "reference", "blockquote"]
    parser.block.ruler.at("html_block", _hiding_html, {"alt": ended_by_blocks})
    parser.block.ruler.at("blockquote", _quotation, {"alt": [*ended_by_blocks, "list"]})
    parser.inline.ruler.at("link", _link)
    return parser


_PARSER = new_parser()
