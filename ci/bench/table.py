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

    def misses(self) -> list["Row"]:
        """A row for each transport on which the target is missed."""
        each = [self]
        if self.postgrest is not None:
            each.append(self._replace(work=f"{self.work}, PostgREST", measured=self.postgrest))
        return [row for row in each if row.target is not None and row.score > row.target]

    @property
    def score(self) -> float:
        return self.measured / self.yardstick if self.yardstick else self.measured

    def side_by_side(self) -> list[str]:
        def cell(value: float | None) -> str:
            if value is None:
                return ""
            figure = _figure(value, self.unit)
            return f"{value / self.yardstick:.2f} × ({figure})" if self.yardstick else figure

        against = f"{self.against}: {_figure(self.yardstick, self.unit)}" if self.yardstick else ""
        return [self.work, against, cell(self.measured), cell(self.postgrest)]

    def cells(self) -> list[str]:
        score = self.score
        cells = [self.work, _figure(self.measured, self.unit), "", "", "", ""]
        if self.yardstick:
            cells[2:4] = f"{self.against}: {_figure(self.yardstick, self.unit)}", f"{score:.2f} ×"
        if self.target is not None:
            limit = f"{self.target:g} {'×' if self.yardstick else self.unit}"
            cells[4:] = limit, "met" if score <= self.target else "**missed**"
        return cells


def report(rows: list[Row]) -> str:
    """The table as the manual has it, without targets. Any that were missed follow it."""
    if any(row.postgrest is not None for row in rows):
        figures = _table(["Work", "Against", "Direct", "PostgREST"], map(Row.side_by_side, rows))
    else:
        figures = markdown(row._replace(target=None) for row in rows)
    missed = [miss for row in rows for miss in row.misses()]
    return f"{figures}\n\nTargets that were missed:\n\n{markdown(missed)}" if missed else figures


def markdown(rows: Iterable[Row]) -> str:
    return _table(["Work", "Jarvis", "Against", "Ratio", "At most", "Result"], map(Row.cells, rows))


def _table(header: list[str], rows: Iterable[list[str]]) -> str:
    """A column that no row fills is left out."""
    columns = zip(header, *rows, strict=True)
    filled = [(title, "---", *cells) for title, *cells in columns if any(cells)]
    return "\n".join(f"| {' | '.join(line)} |" for line in zip(*filled, strict=True))


def _figure(value: float, unit: str) -> str:
    if unit != "s":
        return f"{value:,.0f} {unit}".strip()
    return f"{value:.1f} s" if value >= 1 else f"{value * 1000:.{0 if value >= 0.01 else 1}f} ms"
