"""What follows a sync: the words for it, and a fresh snapshot for when the spine is down."""

import contextlib

from jarvis_cli.output import tell
from jarvis_core.client import Client
from jarvis_core.errors import JarvisError
from jarvis_hooks import snapshot
from jarvis_sync.plan import Report
from jarvis_sync.reading.problems import Problem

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
    # A rule that lost its tier must not drown among the rest.
    ordered = sorted(warnings, key=lambda warning: not warning.message.startswith("was a hard"))
    for path, line, message in ordered[:_MOST_WARNINGS]:
        tell(f"{path}:{line}: warning: {message}")
    if len(warnings) > _MOST_WARNINGS:
        tell(f"… and {len(warnings) - _MOST_WARNINGS:,} more warnings.")


def refresh_snapshot(client: Client, project: str) -> None:
    with contextlib.suppress(JarvisError):
        snapshot.save(project, client.call("startup", project=project))
