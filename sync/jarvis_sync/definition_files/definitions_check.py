"""Checks workflows and packs before they are published."""

from __future__ import annotations

import contextlib
from typing import TYPE_CHECKING

from jarvis_core.client import Client
from jarvis_core.errors import JarvisError, NotAllowedError
from jarvis_core.vocabulary import as_term
from jarvis_sync.definition_files import definitions, workflows
from jarvis_sync.definition_files.definitions import Files, Shelf
from jarvis_sync.git.repository import Repository
from jarvis_sync.publishing.plan import storable
from jarvis_sync.reading import memory_file
from jarvis_sync.reading.memory_file import Vocabulary
from jarvis_sync.reading.problems import Problem, RejectedError

if TYPE_CHECKING:
    from jarvis_core.rows.memories import Finding
    from jarvis_core.rows.packs import Definition, Shelves

_REMEDY = "Mend the file. Until then its last good version, if it had one, stays in force."


def rejected_in(
    repo: Repository, client: Client | None, project: str, commit: str, earlier: list[str | None]
) -> list[Problem]:
    """The problems of a commit's files, except files that are the same in an `earlier` commit.

    Only the spine knows which folders are packs, so without it just the workflows are checked.
    """
    if client:
        with contextlib.suppress(JarvisError):
            state = client.call("definitions", project=project)
            return _rejected(repo, client, state, commit, earlier)
    return _rejected(repo, None, {"files": [], "packs": []}, commit, earlier)


def _rejected(
    repo: Repository, client: Client | None, state: Shelves, commit: str, earlier: list[str | None]
) -> list[Problem]:
    shelves = [shelf for shelf, _ in definitions.shelves(state)]
    folders = [shelf.folder for shelf in shelves]
    with definitions.in_commit(repo, commit, folders) as files:
        if not (files.blobs or state["packs"]):
            return []
        trees = [definitions.blobs_at(repo, each, folders) for each in earlier if each]
        if files.blobs in trees:
            return []
        return [
            problem
            for shelf in shelves
            for problem in definitions.problems(vetted(client, shelf, files))
            if all(tree.get(problem.path) != files.blobs.get(problem.path) for tree in trees)
        ]


def with_rejections_at(
    repo: Repository, client: Client | None, project: str, commit: str, findings: list[Finding]
) -> list[Finding]:
    """Swaps the published rejections of workflows and packs for those of the commit."""

    def is_published_one(finding: Finding) -> bool:
        is_ours = finding["project"] != project or finding["subject"].startswith(workflows.FOLDER)
        return finding["check"] == "rejected_file" and is_ours

    rejected = newly_rejected(repo, client, project, commit, base=None)
    kept = [finding for finding in findings if not is_published_one(finding)]
    return sorted(rejected + kept, key=lambda finding: (finding["severity"], finding["check"]))


def newly_rejected(
    repo: Repository, client: Client | None, project: str, commit: str, base: str | None
) -> list[Finding]:
    """The commit's rejected workflows and packs, less those that are the same in `base`."""
    return [
        {
            "check": "rejected_file",
            "severity": "error",
            "project": project,
            "remedy": _REMEDY,
            "subject": path,
            "line": line,
            "detail": message,
        }
        for path, line, message in rejected_in(repo, client, project, commit, earlier=[base])
    ]


def vetted(client: Client | None, shelf: Shelf, files: Files) -> list[Definition]:
    """A row for every file of a shelf, including a pack's rules, with any problem that it has."""
    rows, _ = shelf.read(files, known=[])
    if shelf.pack is None or client is None:
        return rows
    for_sql = [row for row in rows if row["sort"] in ("providers", "vocabulary")]
    with contextlib.suppress(NotAllowedError):  # a reader gets only the local checks
        judged = client.call("vet_definitions", files=for_sql) if for_sql else []
        rows = list({row["path"]: row for row in rows + judged}.values())
    kinds, relations = Vocabulary.from_spine(client.call("vocabulary"))
    added = [term for row in rows if row["sort"] == "vocabulary" for term in row["content"] or ()]
    new_kinds = (as_term(term["name"]) for term in added if term["sort"] == "kind")
    vocabulary = Vocabulary((*kinds, *new_kinds), relations)
    for path, part in shelf.parts(files).items():
        if part.sort == "rule":
            blob = definitions.blob_id(files.blobs[path])
            row = definitions.row_of(storable(path), blob, part.sort, part.name)
            try:
                memory_file.read(path, files.content(path), vocabulary)
            except RejectedError as error:
                row |= {"line": error.line, "problem": error.message}
            rows.append(row)
    return rows
