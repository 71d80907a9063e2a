"""`embed`."""

from typing import Annotated

import typer

from jarvis_cli import options
from jarvis_cli.here import current_project
from jarvis_cli.options import Json, Project
from jarvis_cli.output import count, progress_bar, say, show
from jarvis_core.client import connect


def embed(
    replace: Annotated[
        bool, typer.Option("--replace", help="Also those that another model has embedded.")
    ] = False,
    all_projects: options.AllProjects = False,
    project: Project = None,
    as_json: Json = False,
) -> None:
    """Prepare new and edited memories for `search --semantic`."""
    from jarvis_core import semantic

    home = None if all_projects else current_project(project)
    with progress_bar("Embedding") as progress:
        embedded = semantic.embed(connect(), home, progress, replace)
    model = semantic.model.chosen().name
    done = f"Embedded {count(embedded, 'memory', 'memories')} with {model}."
    show(
        {"embedded": embedded, "model": model},
        as_json,
        lambda _: say(done if embedded else "Every memory is embedded already."),
    )
