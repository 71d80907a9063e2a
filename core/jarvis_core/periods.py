"""Periods and days as people write them. `jarvis.period` reads the same periods in SQL."""

import re
from datetime import timedelta

MINUTE, DAY, MONTH, YEAR = (timedelta(minutes=1), timedelta(1), timedelta(30), timedelta(365))

_UNITS = {
    name: length
    for names, length in {
        "s second seconds": timedelta(seconds=1),
        "min minute minutes": MINUTE,
        "h hour hours": timedelta(hours=1),
        "d day days": DAY,
        "w week weeks": 7 * DAY,
        "mo month months": MONTH,
        "y year years": YEAR,
    }.items()
    for name in names.split()
}


def parse(
    text: str, also: dict[str, timedelta] | None = None, longest: timedelta = 1000 * YEAR
) -> timedelta | None:
    """`also` adds units that depend on the context: `m` may mean minutes or months."""
    parts = re.fullmatch(r"(\d{1,5}) ?([a-z]*)", text.strip().lower())
    unit = (_UNITS | (also or {})).get(parts[2]) if parts else None
    if parts is None or unit is None or int(parts[1]) * unit > longest:
        return None
    return int(parts[1]) * unit


def with_iso_day(text: str) -> str:
    """Rewrites a day such as `2026/3/4` or `2026.03.04` at the start of a text as `2026-03-04`."""
    return re.sub(
        r"^\s*(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?!\d)",
        lambda day: "{:04}-{:02}-{:02}".format(*map(int, day.groups())),
        text,
    )
