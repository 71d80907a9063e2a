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

    def cells(self) -> list[str]:
        score = self.measured / self.yardstick if self.yardstick else self.measured
        cells = [self.work, _figure(self.measured, self.unit), "", "", "", ""]
        if self.yardstick:
            cells[2:4] = f"{self.against}: {_figure(self.yardstick, self.unit)}", f"{score:.2f} ×"
        if self.target is not None:
            limit = f"{self.target:g} {'×' if self.yardstick else self.unit}"
            cells[4:] = limit, "met" if score <= self.target else "**missed**"
        return cells


def markdown(rows: Iterable[Row]) -> str:
    """A column that no row fills is left out."""
    header = ["Work", "Jarvis", "Against", "Ratio", "At most", "Result"]
    columns = zip(header, *(row.cells() for row in rows), strict=True)
    filled = [(title, "---", *cells) for title, *cells in columns if any(cells)]
    return "\n".join(f"| {' | '.join(line)} |" for line in zip(*filled, strict=True))


def _figure(value: float, unit: str) -> str:
    if unit != "s":
        return f"{value:,.0f} {unit}".strip()
    return f"{value:.1f} s" if value >= 1 else f"{value * 1000:.{0 if value >= 0.01 else 1}f} ms"
