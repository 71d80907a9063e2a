"""The findings as they would be with a commit published, without publishing it."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from jarvis_core.client import Client
from jarvis_sync.code.scan import Scanner
from jarvis_sync.git.repository import Repository
from jarvis_sync.publishing import linked_scope, publish, selection
from jarvis_sync.publishing.plan import Plan, check_size
from jarvis_sync.reading.memory_file import Vocabulary

if TYPE_CHECKING:
    from jarvis_core.rows.memories import Finding
    from jarvis_core.rows.publishing import Finish, Publication, Source

Findings = list["Finding"]


def on_the_spine(
    repo: Repository,
    client: Client,
    project: str,
    commit: str,
    only: str | None = None,
    warn: Callable[[str], None] = lambda _: None,
) -> Findings | None:
    """Publishes the commit in a transaction that is rolled back, and returns the findings.

    Returns None if the commit changes too much for one transaction. `warn` is told if the
    code could not be scanned.
    """
    source = client.call("source", project=project)
    trunk = repo.commit(source["head"])
    fork_point = trunk and repo.ask("merge-base", trunk, commit)
    chosen = selection.at(repo, commit, source)
    chosen = chosen.excluding(selection.excluded_since(repo, fork_point, trunk))
    if not (planned := publication(repo, client, project, source, commit, chosen, warn)):
        return None
    return client.within(publish.WRITE_SECONDS).call(
        "preview", project=project, name=only, **planned
    )


def publication(
    repo: Repository,
    client: Client,
    project: str,
    source: Source,
    commit: str,
    chosen: selection.Selection,
    warn: Callable[[str], None],
    *,
    of_any_size: bool = False,
) -> Publication | None:
    """The publish that takes the spine to this commit, with a step for each batch.

    Returns None if it has several batches, unless `of_any_size`.
    """
    contents = selection.contents(repo, commit, chosen)
    files = contents.files
    check_size(len(files), f"Commit {commit[:7]}")
    vocabulary = Vocabulary.from_spine(source["vocabulary"])
    scanner = Scanner(repo, client, project, source, commit, chosen.as_lists(), files, [])
    linked = linked_scope.at(repo, commit, files)
    with repo.blobs() as content:
        plan = Plan(
            source,
            client.call("manifest", project=project)["files"],
            lambda path, blob: scanner.read(
                path, blob, content(blob), vocabulary, linked.get(path)
            ),
            linked_scope.changed_since(repo, source["head"], files, linked),
        )
        changes = plan.apply(plan.remainder(files, renames={}))
        steps = []
        for batch in publish.batches([publish.Step({}, changes)]):
            if not (batch.is_last or of_any_size):
                return None
            steps += batch.steps
    finish: Finish = contents.finish(commit, source) | {"rejected": plan.rejections()}
    finish |= scanner.finish()
    for warning in scanner.warnings:
        warn(warning.message)
    return {"steps": steps, "finish": finish}
