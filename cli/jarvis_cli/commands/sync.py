"""`sync`."""

from pathlib import Path
from typing import Annotated

import typer

from jarvis_cli.options import DryRun, Json, Project, current_project
from jarvis_cli.output import progress_bar, say, show
from jarvis_cli.sync_report import promote_merged, refresh_snapshot, summary, tell_problems
from jarvis_cli.writing import caught_up
from jarvis_core.client import connect
from jarvis_core.errors import UsageError
from jarvis_sync import registration
from jarvis_sync.folder_source import sync_folder
from jarvis_sync.git.repository import Repository
from jarvis_sync.git_source import sync_repository


def sync(
    folder: Annotated[
        Path | None, typer.Option("--dir", help="A plain folder, in place of this repository.")
    ] = None,
    project: Project = None,
    source: Annotated[
        str | None, typer.Option(help="A name for the folder, so that it can move; else its path.")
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
    with progress_bar("Syncing") as progress:
        if folder is None:
            repo = Repository.here()
            name = repo.project_file().project
            if project not in (None, name):
                raise UsageError(f'This repository is project "{name}".', "Leave out --project.")
            client = connect()
            if not dry_run:
                registration.ensure_registered(repo, client, name)
            report = sync_repository(repo, client, dry_run=dry_run, progress=progress)
            if not dry_run:
                promote_merged(repo, client, name, report)
        else:
            name, client = current_project(project), connect()
            report = sync_folder(
                client,
                folder,
                name,
                name=source,
                shared=shared,
                allow_empty=allow_empty,
                dry_run=dry_run,
                progress=progress,
            )
    if not dry_run:
        refresh_snapshot(caught_up(client), name)
    tell_problems(report)
    ending = " (a dry run: nothing was changed)" if dry_run else ""
    show(report.as_json(), as_json, lambda _: say(f"{name}: {summary(report)}{ending}."))
    raise typer.Exit(1 if report.rejected else 0)
