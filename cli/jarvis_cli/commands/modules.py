"""`module`."""

from typing import Annotated

import typer

from jarvis_cli.here import current_project, module_here
from jarvis_cli.options import Json, Project
from jarvis_cli.output import say, show, table, warn
from jarvis_cli.publishing.after_sync import refresh_skills, refresh_snapshot
from jarvis_core import module
from jarvis_core.client import connect
from jarvis_core.errors import JarvisError
from jarvis_sync.git.repository import Repository

app = typer.Typer(name="module", help="Work in one area of a project, such as billing.")

Name = Annotated[str, typer.Argument(help="The module's name.")]


@app.command("add")
def add_module(
    name: Name,
    description: Annotated[str | None, typer.Option(metavar="TEXT", help="What it covers.")] = None,
    project: Project = None,
    as_json: Json = False,
) -> None:
    """Add a module. A memory joins it with `module:` in its frontmatter."""
    home = current_project(project)
    added = connect().call("add_module", project=home, name=name, description=description)
    show(added, as_json, lambda _: say(f"Project {home} has module {added['module']}."))


@app.command("list")
def list_modules(project: Project = None, as_json: Json = False) -> None:
    """List the modules."""
    home = current_project(project)
    found, in_use = connect().call("modules", project=home), module_here(home)
    modules = [{**each, "in_use": each["name"] == in_use} for each in found]
    rows = ([m["name"], "in use" * (m["name"] == in_use), m["description"]] for m in found)
    show(modules, as_json, lambda _: table(["Module", "", "Covers"], rows, empty="No modules."))


@app.command()
def use(name: Name, as_json: Json = False) -> None:
    """Limit startup and search in this worktree to one module, plus what belongs to no module."""
    repo, client = Repository.here(), connect()
    project = repo.project_file().project
    module.use(repo.checkout, client.call("module", project=project, name=name)["module"])
    refresh_snapshot(client, project)
    current(as_json)


@app.command()
def current(as_json: Json = False) -> None:
    """Print the module in use."""
    name = module.in_use(Repository.here().checkout)
    show({"module": name}, as_json, lambda _: say(name or "No module is in use."))


@app.command()
def unset(as_json: Json = False) -> None:
    """Go back to the whole project."""
    repo = Repository.here()
    module.use(repo.checkout, None)
    try:
        refresh_skills(connect(), repo.project_file().project)
    except JarvisError as error:
        warn(f"the module's skills stay until the next sync. {error.message}")
    current(as_json)
