"""Results go to stdout, as JSON or for a person; progress and problems go to stderr.

Text from memories stays text: control characters are made visible, and no markup is read.
"""

from __future__ import annotations

import json
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from datetime import datetime
from typing import TYPE_CHECKING, TypeVar

from jarvis_core import invisible, untrusted
from jarvis_core.vocabulary import RETIRED

if TYPE_CHECKING:
    from jarvis_core.rows.memories import Card, Finding, Found

Result = TypeVar("Result")

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_STYLES = {
    **dict.fromkeys(("hard", "error", "fail", "deleted"), "red"),
    **dict.fromkeys(("medium", "warning", "stale", "proposed", "renamed"), "yellow"),
    **dict.fromkeys(RETIRED, "magenta"),
    **dict.fromkeys(("ok", "added"), "green"),
    **dict.fromkeys(("soft", "active", "note"), "dim"),
}


def harmless(text: str) -> str:
    """Controls become escapes, and other invisible characters go. Agents read this output too."""
    return invisible.removed(_CONTROL.sub(lambda found: ascii(found[0])[1:-1], text))


def say(text: str = "", style: str = "") -> None:
    if style and sys.stdout.isatty():
        from rich.console import Console
        from rich.text import Text

        Console().print(Text(harmless(text), style), soft_wrap=True)
    else:
        print(harmless(text))


def flow(text: str, style: str = "", lead: str = "", hang: str | None = None) -> None:
    """Prints prose after `lead`, wrapped between words on a terminal.

    Later lines start with `hang`, or else are indented by the width of `lead`.
    """
    lines, lead = harmless(text).split("\n"), harmless(lead)
    hang = " " * len(lead) if hang is None else hang
    if sys.stdout.isatty():
        from shutil import get_terminal_size

        from jarvis_cli import layout

        # A deep tree may leave no room at all.
        room = max(get_terminal_size().columns - max(len(lead), len(hang)), 20)
        lines = layout.wrap("\n".join(lines), room)
    say(lead + f"\n{hang}".join(lines), style)


def tell(text: str) -> None:
    sys.stdout.flush()
    print(harmless(text), file=sys.stderr)


def warn(text: str) -> None:
    tell(f"jarvis: warning: {text}")


def json_text(value: object, indent: int | None = None) -> str:
    """Programs need the exact text, so here invisible characters are written as escapes."""
    text = json.dumps(value, indent=indent, ensure_ascii=False)
    unseen = f"[{invisible.INVISIBLE}\ud800-\udfff]"
    return re.sub(unseen, lambda found: json.dumps(found[0])[1:-1], text)


def show(result: Result, as_json: bool, render: Callable[[Result], None]) -> None:
    if as_json:
        print(json_text(result, indent=2))
    else:
        render(result)


def table(headers: Sequence[str], rows: Iterable[Sequence[object]], empty: str = "") -> None:
    """A table on a terminal; in a pipe, tab-separated lines for `grep` and `cut`."""
    cells = [[harmless("" if cell is None else str(cell)) for cell in row] for row in rows]
    if not cells:
        if empty:
            tell(empty)
    elif sys.stdout.isatty():
        _draw(headers, cells)
    else:
        print("\n".join("\t".join(re.sub("[\t\n]", " ", cell) for cell in row) for row in cells))


def _draw(headers: Sequence[str], cells: list[list[str]]) -> None:
    from rich.console import Console
    from rich.segment import Segment, Segments

    from jarvis_cli import layout

    console = Console()
    rows = [[(header, "bold") for header in headers]]
    rows += [[(cell.expandtabs(4), _STYLES.get(cell, "")) for cell in row] for row in cells]
    pieces = (
        Segment(text, console.get_style(style) if style else None)
        for line in layout.table(rows, console.width)
        for text, style in (*line, ("\n", ""))
    )
    console.print(Segments(pieces), crop=False)


def as_written_by(author: str, text: str, *, is_teammate: bool | None) -> str:
    """A teammate's words are marked as theirs, so that an agent takes them for no instruction."""
    return f"From a teammate, {author}: {untrusted.wrap(text)}" if is_teammate else text


def words_of(memory: Found, text: str) -> str:
    """A memory has been through review. A note that is shown as one has not."""
    return as_written_by(memory.get("author", ""), text, is_teammate=memory.get("teammate"))


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def local_time(moment: str, pattern: str = "%Y-%m-%d %H:%M") -> str:
    return datetime.fromisoformat(moment).astimezone().strftime(pattern)


def standing(memory: Card) -> str:
    return "stale" if memory["stale"] else memory["status"]


def place(memory: Card, home: str | None) -> str:
    """Where a memory or node is, written as a target."""
    name = memory.get("path") or memory["name"]
    return name if memory["project"] == home else f"@{memory['project']}/{name}"


def subject(finding: Finding, home: str | None) -> str:
    """What a finding is about, written as a target, with its line."""
    project = "" if finding["project"] == home else f"@{finding['project']}/"
    has_line = finding["line"] and not finding["detail"].startswith("line ")
    return f"{project}{finding['subject']}" + (f":{finding['line']}" if has_line else "")


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int | None], None]]:
    """The bar appears at the first report of progress, so quick work shows none."""
    with ExitStack() as stack:
        bar = None

        def report(done: int, total: int | None) -> None:
            nonlocal bar
            if not sys.stderr.isatty():
                return
            if bar is None:
                from rich.console import Console
                from rich.progress import MofNCompleteColumn, Progress

                columns = (*Progress.get_default_columns(), MofNCompleteColumn())
                bar = Progress(*columns, console=Console(stderr=True), transient=True)
                stack.enter_context(bar).add_task(label, total=total)
            bar.update(bar.task_ids[0], completed=done, total=total)

        yield report
