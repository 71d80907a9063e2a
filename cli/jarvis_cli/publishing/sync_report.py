"""The words for what a sync did."""

from __future__ import annotations

from typing import TYPE_CHECKING

from jarvis_cli.output import count, tell
from jarvis_core.project import PROJECT_FILE
from jarvis_sync.publishing.plan import Report
from jarvis_sync.reading.problems import Problem

if TYPE_CHECKING:
    from jarvis_core.rows.projects import Promotion

_MOST_WARNINGS = 20


def summary(report: Report) -> str:
    counts = {
        "added": report.added,
        "updated": report.updated,
        "renamed": report.renamed,
        "deleted": report.deleted,
        "unchanged": report.unchanged,
        "rejected": len(report.rejected),
    }
    return ", ".join(f"{n:,} {word}" for word, n in counts.items() if n) or "no memories yet"


def tell_problems(report: Report) -> None:
    tell_warnings(report.warnings)
    for problem in report.rejected:
        tell(str(problem))


def tell_warnings(warnings: list[Problem]) -> None:
    # The list may be cut, so those about the whole publish come first, and then those about a
    # rule that is no longer hard.
    ordered = sorted(
        warnings, key=lambda w: (w.path != PROJECT_FILE, not w.message.startswith("was a hard"))
    )
    for path, line, message in ordered[:_MOST_WARNINGS]:
        tell(f"{path}:{line}: warning: {message}")
    if len(warnings) > _MOST_WARNINGS:
        tell(f"… and {len(warnings) - _MOST_WARNINGS:,} more warnings.")


def promotion_words(promoted: Promotion) -> str:
    notes, drafts = count(promoted["notes"], "note"), count(promoted["drafts"], "draft")
    return f"{promoted['branch']} is merged: {notes} now on {promoted['base']}, {drafts} dropped."
