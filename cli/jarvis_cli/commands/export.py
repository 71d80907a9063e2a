"""`export`."""

from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from jarvis_cli.delivery import caught_up
from jarvis_cli.here import current_project
from jarvis_cli.options import AllProjects, Json, Project
from jarvis_cli.output import say, show
from jarvis_core.errors import JarvisError
from jarvis_sync.exchange.export import export_project


def export(
    folder: Annotated[Path, typer.Argument(help="A new or empty folder.")],
    all_projects: AllProjects = False,
    project: Project = None,
    as_json: Json = False,
) -> None:
    """Write memories, notes and handoffs as Markdown."""
    if folder.exists() and any(folder.iterdir()):
        raise JarvisError(
            f"{folder} is not empty.", "Name a new folder, so nothing is overwritten."
        )
    client = caught_up()
    if all_projects:
        places = {each["name"]: folder / each["name"] for each in client.call("projects")}
    else:
        places = {current_project(project): folder}
    total = sum((export_project(client, *place) for place in places.items()), Counter[str]())
    counts = {sort: total[sort] for sort in ("memories", "notes", "handoffs")}
    words = ", ".join(f"{sort}: {number:,}" for sort, number in counts.items())
    show(counts, as_json, lambda _: say(f"Wrote {folder} ({words})."))
