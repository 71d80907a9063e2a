"""Publishes a repository's memories, and then its workflows and packs at the same commit."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Literal

from jarvis_core import settings, this_clone
from jarvis_core.client import Client
from jarvis_core.errors import ConflictError, NotAllowedError
from jarvis_core.project import PROJECT_FILE
from jarvis_sync.definition_files import definitions, packs
from jarvis_sync.definition_files.definitions import Files, Shelf
from jarvis_sync.git.repository import Repository
from jarvis_sync.publishing import publish
from jarvis_sync.publishing.folder_source import sync_folder
from jarvis_sync.publishing.git_source import ForkError, publish_commit, sync_repository
from jarvis_sync.publishing.plan import Report
from jarvis_sync.reading.problems import Problem

if TYPE_CHECKING:
    from jarvis_core.rows.packs import Definition, Definitions

# Takes `files` and `keep`, and returns the files with the problems that the spine found.
Store = Callable[..., list["Definition"]]


def sync_all(
    repo: Repository,
    client: Client,
    *,
    moved_to: str | None = None,
    dry_run: bool = False,
    progress: publish.Progress | None = None,
) -> Report:
    is_withholding = this_clone.is_withholding(repo.checkout)
    project_file = repo.project_file()
    project, machine = project_file.project, None if is_withholding else _machine()
    try:
        report = sync_repository(
            repo, client, moved_to=moved_to, dry_run=dry_run, progress=progress
        )
    except (ForkError, NotAllowedError):  # a person's own workflows need no right to publish
        state = client.call("definitions", project=project, machine=machine)
        _personal(client, state, machine, dry_run)
        raise
    if moved_to is None:  # after a push, the pre-push hook has just given these warnings
        report.warnings += [Problem(PROJECT_FILE, *each) for each in project_file.warnings()]

    def attempt() -> Report:
        state = client.call("definitions", project=project, machine=machine)
        rest = _personal(client, state, machine, dry_run)
        head = report.commit if dry_run else state["head"]
        if head and (head == report.commit or repo.commit(head)):
            _add(rest, publish_definitions(repo, client, project, state, head, dry_run=dry_run))
        if head and state["packs"] and not dry_run:
            source = client.call("source", project=project)
            if source["reread"] and source["head"] == head:  # a pack has added to the vocabulary
                again = publish_commit(repo, client, project, source, head)
                report.rejected = again.rejected
                report.added += again.added
        return rest

    _add(report, publish.until_settled(attempt))
    if not is_withholding and (folder := this_clone.own_folder(repo.checkout)):
        _add(report, sync_folder(client, folder, project, allow_empty=True, dry_run=dry_run))
    return report


def publish_definitions(
    repo: Repository,
    client: Client,
    project: str,
    state: Definitions,
    head: str,
    *,
    dry_run: bool = False,
) -> Report:
    """`head` is the commit that the project's memories are at. The spine refuses any other."""
    report, shelves, sound = Report(), definitions.shelves(state), []
    with definitions.in_commit(repo, head, [shelf.folder for shelf, _ in shelves]) as files:
        for shelf, known in shelves:
            store = partial(
                _saved, client, "publish_definitions", project=shelf.pack or project, head=head
            )
            outcome = _publish(shelf, files, known, _unsaved if dry_run else store)
            _add(report, outcome)
            rejected = {problem.path for problem in outcome.rejected}
            if shelf.pack and shelf.inside(packs.MANIFEST) not in rejected:
                sound.append(shelf)
    # Rules come last, since they may use any pack's vocabulary.
    for shelf in sound:
        # Read the pack's generation before the project's head. If someone publishes in between, one
        # of the two checks fails, so an older commit never replaces a newer one.
        source = client.call("source", project=shelf.pack)
        if not dry_run and client.call("status", project=project)["commit"] != head:
            raise ConflictError(f'Project "{project}" has moved on.', "Run `jarvis sync` again.")
        folders = [shelf.inside(packs.RULES)]
        rules = publish_commit(
            repo, client, str(shelf.pack), source, head, folders=folders, dry_run=dry_run
        )
        _add(report, rules)
    return report


def _personal(client: Client, state: Definitions, machine: str | None, dry_run: bool) -> Report:
    if machine is None or state["role"] not in ("agent", "writer"):
        return Report()
    folder = settings.in_home("workflows")
    store = partial(_saved, client, "save_personal_workflows", machine=machine)
    files = definitions.in_folder(folder)
    return _publish(Shelf(str(folder)), files, state["personal"], _unsaved if dry_run else store)


def _machine() -> str | None:
    """This machine's id, or None if it never had personal workflows, so that no id is made."""
    may_have = settings.in_home("workflows").exists() or settings.in_home("machine").exists()
    return settings.machine_id() if may_have else None


def _saved(
    client: Client,
    function: Literal["publish_definitions", "save_personal_workflows"],
    **arguments: object,
) -> list[Definition]:
    return client.call(function, **arguments)


def _unsaved(files: list[Definition], keep: list[str]) -> list[Definition]:
    return files


def _publish(shelf: Shelf, files: Files, known: list[Definition], store: Store) -> Report:
    changed, keep = shelf.read(files, known)
    before = {row["path"]: row for row in known}
    gone = before.keys() - set(keep)
    if changed or gone:
        changed = store(files=changed, keep=keep)
    after = {row["path"]: row for row in known + changed if row["path"] not in gone}
    good = [row["path"] for row in changed if not row["problem"]]
    rejected = definitions.problems(list(after.values()))
    return Report(
        added=sum(path not in before for path in good),
        updated=sum(path in before for path in good),
        deleted=len(gone),
        unchanged=len(after) - len(good) - len(rejected),
        rejected=rejected,
    )


def _add(report: Report, more: Report) -> None:
    for name in ("added", "updated", "renamed", "deleted", "unchanged", "rejected", "warnings"):
        setattr(report, name, getattr(report, name) + getattr(more, name))
