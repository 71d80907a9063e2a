"""Finds the decision records that a text cites by number. The hook after a tool call runs this.

A series is the lower-case prefix that a set of records shares: `adr`, `arch` or `odh-adr`. One that
ends in a slash is the records' folder, as in `decisions/0024-queues.md`.
"""

import re
from collections.abc import Iterable

Citation = tuple[str, int]  # the series and the number

# A number that is no date. Padded numbers may follow it, as in "ADR-0012/0013 and 0020".
_NUMBERS = (
    rb"(s?(?:[-_/(]| ?#| )?)(\d{1,14})(?!\d|-\d\d-\d\d)((?:(?:[/,&] ?| (?:and|&) )0\d{1,13}\b)*)"
)


def in_text(text: bytes, series: Iterable[str]) -> dict[Citation, int]:
    """How often the text cites each record, in the order of their first mentions."""
    counts: dict[Citation, int] = {}
    for _, citation in located(text, series):
        counts[citation] = counts.get(citation, 0) + 1
    return counts


def located(text: bytes, series: Iterable[str]) -> list[tuple[int, Citation]]:
    """Each citation in order, after the offset at which its prefix starts."""
    lower, found = text.lower(), dict[int, list[tuple[int, Citation]]]()
    # The longest comes first, so that "ODH-ADR-3" is not taken for "ADR-3" as well.
    for name in sorted(series, key=len, reverse=True):
        if (prefix := name.encode()) not in lower:
            continue
        for match in re.finditer(re.escape(prefix) + _NUMBERS, lower):
            if _is_citation(name, text, match):
                numbers = (match[2] + match[3]).translate(_DIGITS).split()
                cited = [(match.start(), (name, int(each))) for each in numbers]
                found.setdefault(match.start(2), cited)
    return [each for _, cited in sorted(found.items()) for each in cited]


_DIGITS = bytes(byte if 48 <= byte <= 57 else 32 for byte in range(256))


def _is_citation(series: str, text: bytes, match: re.Match[bytes]) -> bool:
    start, joint = match.start(), match[1]
    if text[max(start - 1, 0) : start].isalnum():
        return False
    if joint.endswith(b"("):  # the annotation "@ADR(38)", and not a call
        return series.endswith("adr") and text[max(start - 1, 0) : start] == b"@"
    if series.endswith("/"):
        return not joint and len(match[2]) > 1 and text.startswith((b"-", b"_", b"."), match.end(2))
    # Other prefixes are words too, and "arch 64" or "decision 2" cites nothing.
    is_marked = joint == b"-" or (joint != b"" and text[start : match.start(1)].isupper())
    return series.endswith("adr") or is_marked


def of_record(path: str, number: str, codes: Iterable[str]) -> set[Citation]:
    """The ways to cite a record. `codes` are its other names, among which may be "ARCH-004"."""
    parts = (code.lower().rpartition("-") for code in codes)
    series = {
        prefix
        for prefix, _, digits in parts
        if prefix[:1].isalpha() and digits.isdecimal() and int(digits) == int(number)
    }
    *folders, name = path.lower().split("/")
    if not series or any("adr" in each for each in [*series, *folders[-1:]]):
        series.add("adr")
    if folders and name.startswith(number) and folders[-1] not in ("adr", "adrs"):
        series.add(f"{folders[-1]}/")
    return {(each, int(number)) for each in series}
