"""Puts people's text into a line of Markdown so that it stays text, on GitHub too."""

import re
from itertools import groupby

from jarvis_cli.output import harmless

# GitHub makes links, mentions and emoji of these even when they are escaped, but not in code.
_ACTIVE = r"[^\s`]*?(?:@|#\d|://|(?i:www\.|gh-\d)|:[\w+-]+:|\$)[^\s`]*"
_PIECE = re.compile(rf"`([^`]+)`|(?<![^\s`])({_ACTIVE})|([^\s`]+|.)")
_MARKUP = re.compile(r"[\\`*\[\]<>&|~#]|(?<![^\W_])_|_(?![^\W_])|^[-+=]|(?<=\d)[.)](?=\s|$)")


def code(text: str) -> str:
    text = _line(text)
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    padding = " " * (len(fence) > 1 or not text)
    return f"{fence}{padding}{text}{padding}{fence}"


def prose(text: str) -> str:
    """What the text has in backticks stays code."""
    said = ""
    for is_code, group in groupby(_PIECE.finditer(_line(text)), lambda piece: not piece[3]):
        joined = "".join(piece[1] or piece[0] for piece in group)
        said += code(joined) if is_code else _MARKUP.sub(r"\\\g<0>", joined)
    return said


def _line(text: str) -> str:
    return " ".join(harmless(text).split())
