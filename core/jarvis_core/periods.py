"""Periods and days as people write them. `jarvis.period` reads the same periods in SQL."""

import re
from datetime import timedelta

MINUTE, HOUR = timedelta(minutes=1), timedelta(hours=1)
DAY, MONTH, YEAR = timedelta(1), timedelta(30), timedelta(365)

_UNITS = {
    name: length
    for names, length in {
        "s second seconds": timedelta(seconds=1),
        "min minute minutes": MINUTE,
        "h hour hours": HOUR,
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
    """Reads `2h`, `6 weeks` or `1h30m`.

    `also` adds units that depend on the context: a lone `m` may mean minutes or months.
    """
    text, units = text.strip().lower(), _UNITS | (also or {})
    if not re.fullmatch(r"\d{1,5} ?[a-z]*|(?:\d{1,5} ?[a-z]+ ?){2,7}", text):
        return None
    length, before = timedelta(), None
    for number, name in re.findall(r"(\d+) ?([a-z]*)", text):
        unit = MINUTE if name == "m" and before == HOUR else units.get(name)
        if unit is None or (before and unit >= before):
            return None
        length, before = length + int(number) * unit, unit
    return length if length <= longest else None


def with_iso_day(text: str) -> str:
    """Rewrites a day such as `2026/3/4` or `2026.03.04` at the start of a text as `2026-03-04`."""
    return re.sub(
        r"^\s*(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?!\d)",
        lambda day: "{:04}-{:02}-{:02}".format(*map(int, day.groups())),
        text,
    )
