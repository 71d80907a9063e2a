"""`branch`."""

from typing import Annotated

import typer

from jarvis_cli.here import current_project
from jarvis_cli.options import Json, Project
from jarvis_cli.output import say, show, table
from jarvis_cli.publishing.sync_report import promotion_words
from jarvis_core.client import connect

app = typer.Typer(name="branch", help="Branches with drafts or notes of their own.")


@app.command("list")
def list_branches(project: Project = None, as_json: Json = False) -> None:
    """List the branches that are not yet known to be merged."""
    branches = connect().call("open_branches", project=current_project(project))
    rows = ([branch["name"], branch["drafts"], branch["notes"]] for branch in branches)
    show(branches, as_json, lambda _: table(["Branch", "Drafts", "Notes"], rows, "None is open."))


@app.command()
def promote(
    branch: Annotated[str, typer.Argument(help="The branch that was merged.")],
    base: Annotated[
        str | None,
        typer.Option(
            metavar="BRANCH", help="What it was merged into; by default, the default branch."
        ),
    ] = None,
    project: Project = None,
    as_json: Json = False,
) -> None:
    """Record that a branch was merged, for when git cannot tell."""
    promoted = connect().call("promote", project=current_project(project), branch=branch, base=base)
    show(promoted, as_json, lambda _: say(promotion_words(promoted)))
