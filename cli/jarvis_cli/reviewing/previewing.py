"""Tries a commit out for `check --ref` and `diff`: on the spine, or else on a throw-away one."""

from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from jarvis_cli.output import count, tell, warn
from jarvis_core import settings
from jarvis_core.client import Client, connect
from jarvis_core.errors import (
    JarvisError,
    NotAllowedError,
    NotFoundError,
    OutdatedError,
    UnreachableError,
    UsageError,
)
from jarvis_core.rows.graph import Term
from jarvis_sync.branches import comparison
from jarvis_sync.branches.comparison import Difference
from jarvis_sync.definition_files.definitions_check import newly_rejected
from jarvis_sync.git import merging
from jarvis_sync.git.repository import Repository
from jarvis_sync.onboarding import discovery
from jarvis_sync.publishing.publish import WRITE_SECONDS

Result = TypeVar("Result")


def commit_named(repo: Repository, ref: str) -> str:
    if (commit := repo.commit(ref)) is None:
        raise UsageError(f'"{ref}" is not a commit of this clone.', "Fetch it, or try HEAD.")
    return commit


def warn_of_uncommitted(repo: Repository, ref: str) -> None:
    """HEAD is easily taken for the working tree."""
    if ref != "HEAD":
        return
    with suppress(JarvisError):  # a commit can be tried with no project file on the disk
        if paths := discovery.uncommitted(repo, repo.project_file().sources):
            files = paths[0] if len(paths) == 1 else count(len(paths), "memory file")
            warn(f"uncommitted changes to {files} are left out.")


def difference(repo: Repository, project: str, base: str, ref: str) -> Difference:
    merge = merging.merge(repo, commit_named(repo, base), commit_named(repo, ref))
    warn_of_uncommitted(repo, ref)
    found, spine = tried(
        project,
        lambda client: comparison.on_the_spine(repo, client, project, merge),
        lambda client: comparison.from_scratch(repo, client, project, merge),
    )
    found.findings[:0] = newly_rejected(repo, spine, project, merge.result, merge.base)
    for notice in found.notices:
        tell(f"jarvis: {notice}")
    return found


def tried(
    project: str,
    on_the_spine: Callable[[Client], Result | None],
    from_scratch: Callable[[Client], Result],
) -> tuple[Result, Client | None]:
    """The result, and the real spine if it answers. `on_the_spine` may decline with None."""
    vocabulary = None
    try:
        client = connect()
        vocabulary = client.call("vocabulary")
        if client.call("status")["role"] == "writer" and (result := on_the_spine(client)):
            return result, client
    except (NotFoundError, OutdatedError):
        pass
    except (UnreachableError, NotAllowedError) as error:
        if settings.is_remote():
            warn(error.message)
    tell("Checking in a throw-away spine, which knows no other project.")

    from jarvis_core.local import spine

    with spine.throwaway(transport="direct"):
        client = connect().within(WRITE_SECONDS)
        if vocabulary:
            _add_terms(client, "kind", vocabulary["kinds"])
            _add_terms(client, "relation", vocabulary["relations"])
        client.call("register_repository", names=[project], branch="main", checkout="throw-away")
        result = from_scratch(client)
    return result, connect() if vocabulary else None


def _add_terms(client: Client, sort: str, terms: list[Term]) -> None:
    for term in terms:
        if not term["built_in"]:
            about = {key: value for key, value in term.items() if key != "built_in"}
            client.call("add_term", sort=sort, **about)
