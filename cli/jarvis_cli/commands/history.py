"""`blame` and `log`."""

from datetime import time
from typing import Annotated

import typer

from jarvis_cli.here import as_target, current_project
from jarvis_cli.options import SINCE, Json, Limit, Project, Target, moment
from jarvis_cli.output import local_time, show, table
from jarvis_core.client import connect
from jarvis_core.rows.history import Authorship, Revision


def blame(target: Target, project: Project = None, as_json: Json = False) -> None:
    """Show who last changed each line of a memory."""
    home = current_project(project, target)
    lines = connect().call("blame", project=home, target=as_target(target))
    rows = (
        [_short(row), row["author"], local_time(row["at"], "%Y-%m-%d"), row["line"], row["text"]]
        for row in lines
    )
    headers = ["Commit", "Author", "Date", "Line", "Text"]
    show(lines, as_json, lambda _: table(headers, rows, empty="This memory has no body."))


def log(
    target: Annotated[
        str | None, typer.Argument(help="One memory; by default, the whole project.")
    ] = None,
    since: Annotated[str | None, typer.Option(metavar="DATE", help=SINCE)] = None,
    limit: Limit = None,
    project: Project = None,
    as_json: Json = False,
) -> None:
    """List revisions, newest first."""
    home, start = current_project(project, target), moment(since, day_means=time.min)
    revisions = connect().call(
        "log", project=home, target=target and as_target(target), since=start, max_results=limit
    )
    rows = (
        [local_time(row["at"]), _short(row), row["author"], row["change"], _path(row)]
        for row in revisions
    )
    headers = ["When", "Commit", "Author", "Change", "Path"]
    show(revisions, as_json, lambda _: table(headers, rows, empty="No revisions."))


def _short(revision: Authorship) -> str:
    return (revision["commit"] or "")[:7]


def _path(revision: Revision) -> str:
    return " → ".join(filter(None, [revision["old_path"], revision["path"]]))
