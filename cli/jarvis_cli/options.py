"""Arguments and options that several commands share."""

from datetime import UTC, date, datetime, time, timedelta
from pathlib import Path
from typing import Annotated

import typer

from jarvis_cli.here import branch_here as branch_here
from jarvis_cli.here import checkout_of
from jarvis_cli.here import current_project as current_project
from jarvis_cli.here import module_here as module_here
from jarvis_cli.here import project_here as project_here
from jarvis_core import periods
from jarvis_core.errors import UsageError
from jarvis_core.project import Checkout
from jarvis_hooks.presence import branches, sessions

Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
Project = Annotated[str | None, typer.Option(help="The project; by default, this repository's.")]
Workspace = Annotated[str, typer.Option(help="The workspace.")]
Target = Annotated[str, typer.Argument(help="A path, file name, title or ADR number.")]
AsOf = Annotated[
    str | None,
    typer.Option(metavar="DATE", help="As it was at the end of a day, at a time, or 7d ago."),
]
DryRun = Annotated[
    bool, typer.Option("--dry-run", help="Say what would change, and change nothing.")
]

Tier = Annotated[str | None, typer.Option(help="hard, medium or soft.")]
Type = Annotated[str | None, typer.Option(help="rule, pointer, boundary, outcome or context.")]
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


def handoff_branch_here(project: str) -> str | None:
    return branches.current(checkout) if (checkout := checkout_of(project)) else None


def session_here(project: str) -> str | None:
    return sessions.current(checkout) if (checkout := checkout_of(project)) else None


def own_session(project: str) -> str | None:
    return sessions.own(checkout) if (checkout := checkout_of(project)) else None


def as_target(target: str) -> str:
    """Turns the path of a file, relative to any folder, into its path in the repository."""
    checkout = Checkout.of_project(Path.cwd())
    if checkout and len(target) < 255 and target.lower().endswith((".md", ".mdc")):
        path = Path(target).resolve()
        if path.is_file() and path.is_relative_to(checkout.root):
            return path.relative_to(checkout.root).as_posix()
    return target


def period(text: str) -> timedelta | None:
    return periods.parse(text)


def moment(text: str | None, day_means: time) -> str | None:
    """Turns a period ago, a day or a time into a timestamp. The default zone is this machine's."""
    if text is None:
        return None
    if (ago := period(text)) is not None:
        return (datetime.now(UTC) - ago).isoformat()
    try:
        if len(text) <= len("2026-03-31"):
            return datetime.combine(date.fromisoformat(text), day_means).astimezone().isoformat()
        return datetime.fromisoformat(text).astimezone().isoformat()
    except (ValueError, OverflowError):
        raise UsageError(
            f'"{text}" is not a date.', "Write 2026-03-31, 2026-03-31T14:00, 12h, 7d, 2w or 1y."
        ) from None
