"""The templates' filters, which put times, counts and marked text into words."""

import re
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any

from markupsafe import Markup, escape

_UNITS = (("day", 86400), ("hour", 3600), ("minute", 60))
_RECENT_SECONDS = 14 * 86400


def counted(number: int, one: str, many: str = "") -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def day(moment: str) -> str:
    then = _in_utc(moment)
    return f"{then.day} {then:%b %Y}"


def iso_day(moment: str) -> str:
    return _in_utc(moment).date().isoformat()


def when(moment: str) -> Markup:
    """A recent time as a distance, and any other as its day. Pointing at it shows it in full."""
    then = _in_utc(moment)
    seconds = (datetime.now(UTC) - then).total_seconds()
    words = day(moment)
    if -60 < seconds < _RECENT_SECONDS:
        distances = (
            counted(int(seconds // size), unit) for unit, size in _UNITS if seconds >= size
        )
        words = next((f"{distance} ago" for distance in distances), "just now")
    element = Markup('<time datetime="{}" title="{} UTC">{}</time>')
    return element.format(then.isoformat(timespec="seconds"), f"{then:%Y-%m-%d %H:%M}", words)


def _in_utc(moment: str) -> datetime:
    then = datetime.fromisoformat(moment)
    return then.astimezone(UTC) if then.tzinfo else then.replace(tzinfo=UTC)


def size(number: int) -> str:
    return f"{number / 1000:,.1f} kB" if number >= 1000 else counted(number, "byte")


def spaced(name: str) -> str:
    return name.replace("_", " ")


def sentence(text: str) -> str:
    """For the spine's details, which are written to follow a path."""
    begun = re.sub(r"^[a-z]+ ", lambda word: word[0].capitalize(), text)  # a path keeps its case
    return begun if begun.endswith((".", "?")) else f"{begun}."


def with_code(text: str) -> Markup:
    """Text between backticks becomes code."""
    return _wrapped(re.split(r"`([^`\n]+)`", text), "code")


def with_marks(text: str, query: str) -> Markup:
    """Marks the words that begin as a word of the query does, whatever their ending."""
    words = re.findall(r"\w{3,}", query)[:20]
    stems = [re.sub(r"(?i)(?<=\w{4})(ing|ed|ies|es|s|e|y)$", "", word) for word in words]
    if not stems:
        return escape(text)
    return _wrapped(re.split(rf"(?i)\b((?:{'|'.join(stems)})\w*)", text), "mark")


def quoted(snippet: str) -> str:
    """The lines that a search found, as running text. The title is shown above them."""
    lines = (line for line in snippet.split("\n") if not line.startswith("# "))
    marks = r"^(?:[-*+>#]+ +)+|\*\*|`|\[(?=[^][]*\]\()|\]\([^()\s]*\)?"
    joined = " … ".join(re.sub(marks, "", line) for line in lines)
    return re.sub(r"…(?: +…)+", "…", joined)


def continues(description: str, title: str) -> bool:
    """Whether a description begins with the title, as it does if both are a rule's first words."""
    opening, whole = (re.sub(r"\W", "", text) for text in (title, description))
    return bool(opening) and whole.startswith(opening)


def _wrapped(parts: list[str], tag: str) -> Markup:
    """Every second part goes into the element."""
    element = Markup(f"<{tag}>{{}}</{tag}>")
    return Markup().join(element.format(part) if at % 2 else part for at, part in enumerate(parts))


FILTERS: dict[str, Callable[..., Any]] = {
    each.__name__: each
    for each in (
        counted,
        day,
        iso_day,
        when,
        size,
        spaced,
        sentence,
        with_code,
        with_marks,
        quoted,
        continues,
    )
} | {"number": "{:,}".format}
