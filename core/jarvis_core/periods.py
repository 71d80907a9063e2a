"""Periods such as `2h` or `6 weeks`. `jarvis.period` reads the same ones in SQL."""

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
