"""Removes the characters that a model reads and a person does not see.

Hooks, the MCP server and commands all pass their output through `removed`. What is stored stays as
it was written.
"""

import re

# Unicode's controls and default-ignorable characters, but for tabs and line feeds.
INVISIBLE = (
    "\x00-\x08\x0b-\x1f\x7f-\x9f\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f"
    "\u202a-\u202e\u2060-\u206f\u3164\ufe00-\ufe0f\ufeff\uffa0\ufff0-\ufffb"
    "\U0001bca0-\U0001bca3\U0001d173-\U0001d17a\U000e0000-\U000e0fff"
)
_FLAGS = "|".join(
    "".join(chr(0xE0000 + ord(letter)) for letter in f"gb{country}\x7f")
    for country in ("eng", "sct", "wls")
)
# What real writing needs, and only directly after a character that can need it.
_NEEDED = (
    f"(?<=\U0001f3f4)(?:{_FLAGS})"  # the flags of England, Scotland and Wales
    "|(?<=[0-9#*])\ufe0f(?=\u20e3)"  # a keycap
    "|(?<=[\u3400-\u9fff\uf900-\ufaff\U00020000-\U000323af])[\U000e0100-\U000e01ef]"  # Han variants
    "|(?<=[\u1800-\u18af])[\u180b-\u180f]"  # Mongolian variants
    # An emoji's variant and joiner, and the joiners of Arabic and Indic scripts.
    "|(?<=[^\x00-\xa8\xaa-\xad\xaf-\u02ff\\s])(?:[\ufe00-\ufe0f]\u200d?|[\u200c\u200d])"
)
_USUAL = "\n\t…—–‘’“”→·"  # in English prose, beyond what ASCII prints


def removed(text: str) -> str:
    if text.isascii() and text.isprintable():  # most names and titles
        return text
    plain = text
    for character in _USUAL:
        plain = plain.replace(character, "")
    if plain.isascii() and plain.isprintable():  # spares a hook the pattern
        return text
    # One match takes a whole run, so that nothing counts as needed after an invisible character.
    return re.sub(f"(?=[{INVISIBLE}])({_NEEDED})?[{INVISIBLE}]*", r"\1", text)
