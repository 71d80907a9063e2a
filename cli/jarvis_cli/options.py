"""Arguments and options that several commands share."""

from datetime import UTC, date, datetime, time
from typing import Annotated

import typer

from jarvis_core import periods
from jarvis_core.errors import UsageError

SINCE = "From a day, a time, or a period ago, such as 7d."

Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
Project = Annotated[str | None, typer.Option(help="The project; by default, this repository's.")]
Workspace = Annotated[str, typer.Option(help="The workspace to act in.")]
Target = Annotated[str, typer.Argument(help="A path, file name, title or ADR number.")]
AsOf = Annotated[
    str | None,
    typer.Option(
        metavar="DATE", help="As it was then: a day's end, a time, or a period ago, such as 7d."
    ),
]
Limit = Annotated[
    int | None, typer.Option(metavar="N", min=1, max=10**9, help="Only the newest N.")
]
Yes = Annotated[bool, typer.Option("--yes", help="Do not ask first.")]
DryRun = Annotated[
    bool, typer.Option("--dry-run", help="Say what would change, and change nothing.")
]

Tier = Annotated[str | None, typer.Option(help="One of hard, medium and soft.")]
Type = Annotated[
    str | None, typer.Option(help="One of rule, pointer, boundary, outcome and context.")
]
Topic = Annotated[str | None, typer.Option(help="Only this topic.")]
Module = Annotated[str | None, typer.Option(help="Only this module.")]
Ref = Annotated[str | None, typer.Option(help="Only with this ticket, commit or address in refs.")]
Branch = Annotated[
    str | None, typer.Option(help="As this pushed branch has them, drafts included.")
]
AllProjects = Annotated[bool, typer.Option("--all-projects", help="In the whole workspace.")]

# These settings let a command see extra words, so that it can point out missing quotes where typer
# would say "No such option".
EXTRA_WORDS = {"ignore_unknown_options": True, "allow_extra_args": True}


def moment(text: str | None, day_means: time) -> str | None:
    """Turns a period ago, a day or a time into a timestamp. The default zone is this machine's."""
    if text is None:
        return None
    if (ago := periods.parse(text)) is not None:
        return (datetime.now(UTC) - ago).isoformat()
    try:
        if len(text) <= len("2026-03-31"):
            return datetime.combine(date.fromisoformat(text), day_means).astimezone().isoformat()
        return datetime.fromisoformat(text).astimezone().isoformat()
    except (ValueError, OverflowError):
        raise UsageError(
            f'"{text}" is not a date.', "Write 2026-03-31, 2026-03-31T14:00, 12h, 7d, 2w or 1y."
        ) from None
