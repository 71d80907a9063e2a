"""What `jarvis sync` does, for a repository and for a plain folder."""

import sys
from pathlib import Path

from jarvis_cli.delivery import caught_up
from jarvis_cli.output import progress_bar, say, show, tell
from jarvis_cli.publishing.after_sync import promote_merged, refresh_snapshot
from jarvis_cli.publishing.sync_report import summary, tell_problems
from jarvis_core import this_clone
from jarvis_core.client import Client, connect
from jarvis_core.errors import JarvisError, UsageError
from jarvis_sync.definition_files.definitions_sync import sync_all
from jarvis_sync.git.repository import Repository
from jarvis_sync.publishing import registration
from jarvis_sync.publishing.folder_source import sync_folder
from jarvis_sync.publishing.plan import Report


def of_repository(
    project: str | None = None, *, dry_run: bool = False, as_json: bool = False
) -> None:
    repo = Repository.here()
    name = repo.project_file().project
    if project not in (None, name):
        raise UsageError(f'This repository is project "{name}".', "Leave out --project.")
    client = connect()
    if this_clone.is_withholding(repo.checkout):
        if this_clone.is_private(repo.checkout) and not _has_project(client, name):
            raise JarvisError(
                f'Project "{name}" is private, and {client.url} does not have it.',
                "`jarvis connect --here` moves it there. `jarvis connect --local --here` keeps it "
                "on this machine.",
            )
        tell(this_clone.WITHHELD)
    if not dry_run:
        registration.ensure_registered(repo, client, name)
    with progress_bar("Syncing") as progress:
        report = sync_all(repo, client, dry_run=dry_run, progress=progress)
    if not dry_run:
        promote_merged(repo, client, name, report)
    _conclude(name, report, dry_run, as_json)


def _has_project(client: Client, name: str) -> bool:
    return any(each["name"] == name for each in client.call("projects"))


def of_folder(
    folder: Path,
    project: str,
    *,
    source: str | None = None,
    shared: bool | None = None,
    allow_empty: bool = False,
    dry_run: bool = False,
    as_json: bool = False,
) -> None:
    with progress_bar("Syncing") as progress:
        report = sync_folder(
            connect(),
            folder,
            project,
            name=source,
            shared=shared,
            allow_empty=allow_empty,
            dry_run=dry_run,
            progress=progress,
        )
    _conclude(project, report, dry_run, as_json)


def _conclude(project: str, report: Report, dry_run: bool, as_json: bool) -> None:
    if not dry_run:
        refresh_snapshot(caught_up(), project)
    tell_problems(report)
    ending = " (a dry run: nothing was changed)" if dry_run else ""
    show(report.as_json(), as_json, lambda _: say(f"{project}: {summary(report)}{ending}."))
    sys.exit(1 if report.rejected else 0)
