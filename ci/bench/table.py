"""What a section measures, and the Markdown that shows it."""

from collections.abc import Iterable
from typing import NamedTuple


class Row(NamedTuple):
    work: str
    measured: float
    yardstick: float | None = None
    against: str = ""  # what the yardstick is
    target: float | None = None  # the highest ratio or, with no yardstick, the highest figure
    unit: str = "s"
    postgrest: float | None = None  # the same work on that transport; `measured` is then direct

    def is_missed(self, value: float | None) -> bool:
        if value is None or self.target is None:
            return False
        return value / (self.yardstick or 1) > self.target

    @property
    def limit(self) -> str:
        return (
            "" if self.target is None else f"{self.target:g} {'×' if self.yardstick else self.unit}"
        )

    @property
    def yardstick_cell(self) -> str:
        return f"{self.against}: {_figure(self.yardstick, self.unit)}" if self.yardstick else ""

    def side_by_side(self) -> list[str]:
        def cell(value: float | None) -> str:
            if value is None:
                return ""
            figure = _figure(value, self.unit)
            return f"{value / self.yardstick:.2f} × ({figure})" if self.yardstick else figure

        values = {"direct": self.measured, "PostgREST": self.postgrest}
        missed = " and ".join(name for name, value in values.items() if self.is_missed(value))
        result = self.limit and (f"**missed** on {missed}" if missed else "met")
        return [self.work, self.yardstick_cell, *map(cell, values.values()), self.limit, result]

    def cells(self) -> list[str]:
        ratio = f"{self.measured / self.yardstick:.2f} ×" if self.yardstick else ""
        result = self.limit and ("**missed**" if self.is_missed(self.measured) else "met")
        figure = _figure(self.measured, self.unit)
        return [self.work, figure, self.yardstick_cell, ratio, self.limit, result]


def report(rows: list[Row]) -> str:
    """A section's table, with the transports side by side if it timed both."""
    if all(row.postgrest is None for row in rows):
        header = ["Work", "Jarvis", "Against", "Ratio", "At most", "Result"]
        return _table(header, map(Row.cells, rows))
    header = ["Work", "Against", "Direct", "PostgREST", "At most", "Result"]
    return _table(header, map(Row.side_by_side, rows))


def _table(header: list[str], rows: Iterable[list[str]]) -> str:
    """A column that no row fills is left out."""
    columns = zip(header, *rows, strict=True)
    filled = [(title, "---", *cells) for title, *cells in columns if any(cells)]
    return "\n".join(f"| {' | '.join(line)} |" for line in zip(*filled, strict=True))


def _figure(value: float, unit: str) -> str:
    if unit != "s":
        return f"{value:,.{1 if unit and value < 10 else 0}f} {unit}".strip()
    return f"{value:.1f} s" if value >= 1 else f"{value * 1000:.{0 if value >= 0.01 else 1}f} ms"
