"""`project`."""

import sys
from typing import Annotated

import typer

from jarvis_cli.here import current_project
from jarvis_cli.options import Json, Workspace, Yes
from jarvis_cli.output import say, show, table
from jarvis_core.client import connect, connect_as_owner
from jarvis_core.errors import UsageError
from jarvis_core.rows.projects import ProjectCard
from jarvis_sync.git import remotes

app = typer.Typer(name="project", help="List, change and remove projects.")

Name = Annotated[str | None, typer.Argument(help="The project; by default, this repository's.")]
SameAsName = Annotated[str | None, typer.Option(help="The same as NAME.")]


@app.command("list")
def list_projects(as_json: Json = False) -> None:
    """List the projects."""
    show(connect().call("projects"), as_json, _table)


@app.command("set")
def set_project(
    name: Name = None,
    is_global: Annotated[
        bool | None,
        typer.Option("--global/--no-global", help="Load its hard rules in every project."),
    ] = None,
    remote: Annotated[
        str | None, typer.Option(metavar="URL", help="The address to publish from.")
    ] = None,
    branch: Annotated[str | None, typer.Option(help="The branch to publish.")] = None,
    project: SameAsName = None,
    workspace: Workspace = "default",
    as_json: Json = False,
) -> None:
    """Make a project global, or say where it is published from."""
    if is_global is None and not remote and not branch:
        raise UsageError("Nothing to set.", "Add --global, --no-global, --remote or --branch.")
    changed = connect_as_owner().call(
        "set_project",
        project=current_project(name or project),
        is_global=is_global,
        remote=remote and remotes.to_store(remote),
        branch=branch,
        workspace=workspace,
    )
    show(changed, as_json, lambda one: _table([one]))


@app.command("remove")
def remove_project(
    name: Annotated[str | None, typer.Argument(help="The project.")] = None,
    yes: Yes = False,
    project: SameAsName = None,
    workspace: Workspace = "default",
    as_json: Json = False,
) -> None:
    """Delete a project's memories and history from the spine. Its files stay."""
    doomed = name or project
    if doomed is None:
        raise UsageError("No project was named.", "Run `jarvis project remove NAME`.")
    if not yes and sys.stdin.isatty():
        typer.confirm(f"Delete project {doomed} with its history?", abort=True, err=True)
    removed = connect_as_owner().call("remove_project", project=doomed, workspace=workspace)
    show(removed, as_json, lambda _: say(f"Removed project {doomed}."))


def _table(projects: list[ProjectCard]) -> None:
    rows = (
        [p["name"], p["memories"], "global" * p["global"], p["branch"], p["remote"]]
        for p in projects
    )
    table(["Project", "Memories", "", "Branch", "Remote"], rows, empty="No projects.")
