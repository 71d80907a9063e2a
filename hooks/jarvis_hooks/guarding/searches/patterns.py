"""Tries the regular expressions of grep and its like, without taking long over any."""

import re
import warnings
from collections.abc import Callable

_CLASSES = {
    "space": r"\s",
    "blank": r" \t",
    "digit": "0-9",
    "alpha": "a-zA-Z",
    "alnum": "a-zA-Z0-9",
    "upper": "A-Z",
    "lower": "a-z",
}
_SHORT = 200  # characters, such as a path


def matcher(
    patterns: list[str], *, is_basic: bool = False, ignores_case: bool = False
) -> Callable[[str], bool | None]:
    """Says whether a text holds one of the patterns, or None if that would be slow to tell."""
    source = "|".join(_from_basic(each) if is_basic else each for each in patterns)
    source = re.sub(r"\[:(\w+):\]", lambda found: _CLASSES.get(found[1], r"\S"), source)
    source = re.sub(r"\\[<>]", r"\\b", source).removeprefix(".*")
    repeats = max(len(re.findall(r"(?<!\\)[*+{]", branch)) for branch in source.split("|"))
    if repeats > 3 or len(source) > 2000 or re.search(r"(?<!\\)\)[*+{]", source):
        return lambda _: None
    try:
        with warnings.catch_warnings(action="ignore"):
            search = re.compile(
                source, re.MULTILINE | (re.IGNORECASE if ignores_case else 0)
            ).search
    except (re.error, OverflowError):
        return lambda _: None
    if not repeats:
        return lambda text: bool(search(text))
    # A repeat can take very long on a long line, so such a line is tried in pieces.
    return lambda text: any(
        search(line[at : at + _SHORT])
        for line in text.splitlines()
        for at in range(0, len(line) + 1, _SHORT)
    )


def _from_basic(pattern: str) -> str:
    """In a basic expression, `\\(` groups and `(` is text."""

    def swapped(found: re.Match[str]) -> str:
        text = found[0]
        return f"\\{text}" if len(text) == 1 else text[1] if text[1] in "(){}|+?" else text

    return re.sub(r"\\.|[(){}|+?]", swapped, pattern)
