"""`sync`."""

from pathlib import Path
from typing import Annotated

import typer

from jarvis_cli.here import current_project
from jarvis_cli.options import DryRun, Json, Project
from jarvis_cli.publishing import syncing
from jarvis_core.errors import UsageError


def sync(
    folder: Annotated[
        Path | None,
        typer.Option(
            "--dir", metavar="FOLDER", help="A plain folder, in place of this repository."
        ),
    ] = None,
    project: Project = None,
    source: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="A name that lets the folder move; by default, its path."
        ),
    ] = None,
    shared: Annotated[
        bool | None,
        typer.Option("--shared/--private", help="Who reads the folder. It starts out private."),
    ] = None,
    allow_empty: Annotated[
        bool, typer.Option("--allow-empty", help="Let an empty folder delete its memories.")
    ] = False,
    dry_run: DryRun = False,
    as_json: Json = False,
) -> None:
    """Publish the default branch, or a plain folder."""
    if folder is None and (source or shared is not None or allow_empty):
        raise UsageError(
            "--source, --shared and --allow-empty are for a folder.", "Add --dir PATH."
        )
    if folder is None:
        syncing.of_repository(project, dry_run=dry_run, as_json=as_json)
    else:
        syncing.of_folder(
            folder,
            current_project(project),
            source=source,
            shared=shared,
            allow_empty=allow_empty,
            dry_run=dry_run,
            as_json=as_json,
        )
