"""The branch whose handoff a worktree uses. A detached worktree has a name of its own."""

import contextlib
import re

from jarvis_core import worktree
from jarvis_core.project import Checkout
from jarvis_hooks.presence import work

# While git rebases or bisects a branch, HEAD is detached and one of these files names the branch.
_SET_ASIDE = ("rebase-merge/head-name", "rebase-apply/head-name", "BISECT_START")


def current(checkout: Checkout) -> str:
    if branch := worktree.branch(checkout):
        return branch
    git_dir = worktree.git_dir(checkout)
    for name in _SET_ASIDE:
        with contextlib.suppress(OSError):
            return _named(checkout, (git_dir / name).read_text(errors="replace"))
    return _named(checkout, "")


def of_session(checkout: Checkout, mark: int) -> tuple[str, list[str]]:
    """The branch that a session last committed on, else the current one; and those that it left."""
    left: list[str] = []
    before_last_commit = None
    for _, message in work.reflog(checkout, mark):
        if moved := re.match(r"checkout: moving from ([^ ]+) to ", message):
            left.append(_named(checkout, moved[1]))
        elif message.startswith(work.COMMITTING):
            before_last_commit = len(left)
    visited = [*left, current(checkout)]
    return visited[-1 if before_last_commit is None else before_last_commit], sorted(set(visited))


def _named(checkout: Checkout, head: str) -> str:
    """`head` is how git wrote it down: a branch, a commit id or "detached HEAD"."""
    name = head.strip("\r\n").removeprefix("refs/heads/")
    if not re.fullmatch(r"[0-9a-f]{40}|[0-9a-f]{64}|detached HEAD|", name):
        return name
    git_dir = worktree.git_dir(checkout)
    folder = checkout.root if git_dir == checkout.git_dir else git_dir
    # Git allows no colon in the name of a branch, so no branch can have this one.
    return "detached:" + re.sub(r"[^\w.-]+", "-", folder.name)
