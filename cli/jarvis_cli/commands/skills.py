"""`skill`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from jarvis_cli.here import current_project, module_here
from jarvis_cli.options import Json, Project
from jarvis_cli.output import say, show, table
from jarvis_cli.publishing.after_sync import refresh_skills
from jarvis_core.client import connect
from jarvis_sync.definition_files import skills, starter_skills

app = typer.Typer(name="skill", help="Skills for the agents of a project, or of one module.")

Name = Annotated[str, typer.Argument(help="The skill, as `jarvis skill list` names it.")]
Module = Annotated[str | None, typer.Option("--module", help="The module that it belongs to.")]


@app.command("list")
def list_skills(project: Project = None, as_json: Json = False) -> None:
    """List the skills, where each comes from, and which are active in this checkout."""
    name = current_project(project)
    found = starter_skills.with_the_projects(connect(), name, module_here(name))
    rows = ([s["name"], s["origin"], s["status"], s["description"]] for s in found)
    empty = "No skills. `jarvis skill add FOLDER` adds one."
    show(found, as_json, lambda _: table(["Skill", "From", "Status", "Description"], rows, empty))


@app.command()
def add(
    path: Annotated[Path, typer.Argument(help="A folder with a SKILL.md, or a Markdown file.")],
    name: Annotated[str | None, typer.Option(help="Its name; by default, the folder's.")] = None,
    of_module: Module = None,
    project: Project = None,
    as_json: Json = False,
) -> None:
    """Add a skill for everyone in the project or a module, or replace the one of that name."""
    name, files = skills.read_folder(path, name)
    _change("add_skill", project, as_json, name=name, files=files, module=of_module)


@app.command()
def remove(
    name: Name, of_module: Module = None, project: Project = None, as_json: Json = False
) -> None:
    """Remove a skill of the project or a module."""
    _change("remove_skill", project, as_json, name=name, module=of_module)


@app.command()
def enable(name: Name, project: Project = None, as_json: Json = False) -> None:
    """Give a disabled skill to the project's agents again."""
    starters = starter_skills.descriptions()
    _change("switch_skill", project, as_json, name=name, enabled=True, starters=starters)


@app.command()
def disable(name: Name, project: Project = None, as_json: Json = False) -> None:
    """Hide a skill from the project's agents, even a pack's or a starter skill."""
    starters = starter_skills.descriptions()
    _change("switch_skill", project, as_json, name=name, enabled=False, starters=starters)


def _change(
    function: Literal["add_skill", "remove_skill", "switch_skill"],
    project: str | None,
    as_json: bool,
    **arguments: object,
) -> None:
    client, name = connect(), current_project(project)
    answer = client.call(function, project=name, **arguments)
    refresh_skills(client, name)
    show(answer, as_json, lambda _: say(f"Skill {answer['name']}: {answer['change']}."))
