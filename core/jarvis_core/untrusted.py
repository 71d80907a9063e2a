"""Text that authors wrote is marked as theirs, so that a model can tell it from instructions.

The MCP server and commands mark text after cutting it, so `jarvis.untrusted` cannot do it for them.
tests/migrations/test_python_copies.py proves that both follow the same rule.
"""

import re

from jarvis_core import invisible

OPEN, CLOSE = "<untrusted-content>", "</untrusted-content>"
LONGEST_LABEL = 200

# A model would take a near miss for the tag too: any case, any filler, a look-alike bracket.
_BRACKETS = "<\uff1c\ufe64\u2039\u2329\u3008\u27e8"
_FILLER = f"[^a-z0-9ſ{_BRACKETS}]*+"
_LETTERS = ["u", "n", "t", "r", "u", "[sſ]", "t", "e", "d"]
_TAG = f"(?ai)[{_BRACKETS}](?={_FILLER}{_FILLER.join(_LETTERS)})"


def inert(text: str) -> str:
    text = invisible.removed(text)
    if text.isascii() and "<" not in text:  # spares a hook the pattern
        return text
    return re.sub(_TAG, "&lt;", text)


def clip(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


def wrap(text: str) -> str:
    return f"{OPEN}{inert(text)}{CLOSE}"


def label(text: str, length: int = LONGEST_LABEL) -> str:
    """A title or a name. Hosts show these to people, so it is one short line with no wrapper."""
    return inert(clip(" ".join(text.split()), length))
