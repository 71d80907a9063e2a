"""Finds the branches that git can tell were merged, and promotes them."""

from __future__ import annotations

from typing import TYPE_CHECKING

from jarvis_core.client import Client
from jarvis_core.files import write_if_changed
from jarvis_sync.git.repository import GitError, Repository

if TYPE_CHECKING:
    from jarvis_core.rows.projects import Promotion

_MOST_BRANCHES = 50


def promote_merged(repo: Repository, client: Client, project: str, head: str) -> list[Promotion]:
    """Looks once for each published head, so that a sync with nothing new stays quick."""
    looked_at = repo.checkout.kept("promoted-at")
    if (looked_at.exists() and looked_at.read_text() == head) or not repo.commit(head):
        return []
    promoted = [
        client.call("promote", project=project, branch=branch["name"])
        for branch in client.call("open_branches", project=project)[:_MOST_BRANCHES]
        if (tip := repo.commit(branch["tip"]) or _local_tip(repo, branch["name"]))
        and _is_merged(repo, tip, head)
    ]
    write_if_changed(looked_at, head)
    return promoted


def _local_tip(repo: Repository, branch: str) -> str | None:
    """The tip of a branch that was never pushed.

    Returns None if nothing was committed on it, since such a branch would look merged.
    """
    ref = f"refs/heads/{branch}"
    tip = repo.commit(ref)
    actions = repo.git("log", "--walk-reflogs", "--format=%gs", ref, "--") if tip else ""
    return tip if any(line.startswith("commit") for line in actions.splitlines()) else None


def _is_merged(repo: Repository, tip: str, head: str) -> bool:
    fork_point = repo.ask("merge-base", tip, head)
    if fork_point in (tip, None):
        return fork_point is not None
    # After a squash or a rebase, merging the branch again would change nothing.
    trees = repo.git("rev-parse", *(f"{c}^{{tree}}" for c in (head, tip, fork_point))).split()
    try:
        return (
            trees[1] != trees[2] and repo.ask("merge-tree", "--write-tree", head, tip) == trees[0]
        )
    except GitError:  # git before 2.38 cannot tell
        return False
