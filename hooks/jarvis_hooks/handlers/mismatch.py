"""Notices when the spine's project does not match a clone in which `init` was never run.

Such a clone has no git hook to publish its pushes, and nothing has checked that the project of that
name is this repository. The finding is kept in the worktree, where `Project.mismatch` reads it.
"""

import contextlib
from pathlib import Path

from jarvis_core import quick_git, worktree
from jarvis_core.errors import JarvisError
from jarvis_core.files import write_if_changed
from jarvis_core.light_typing import Literal
from jarvis_core.project import Checkout
from jarvis_hooks.handlers.deadline import with_spine
from jarvis_hooks.offline import default_branch

Mismatch = Literal["unrelated", "behind"]
_SECONDS = 0.5


def check(checkout: Checkout, project: str) -> None:
    """Asks the spine. In an outage the last finding stands."""
    path = worktree.kept(checkout, "mismatch")
    with contextlib.suppress(JarvisError, OSError):
        if found := None if checkout.kept("hook").exists() else _find(checkout, project):
            write_if_changed(path, found)
        else:
            path.unlink(missing_ok=True)


def _find(checkout: Checkout, project: str) -> Mismatch | None:
    root = str(checkout.root)
    branch = default_branch.of(root, (str(worktree.git_dir(checkout)), str(checkout.git_dir)))
    if branch is None:
        return None
    source = with_spine(_SECONDS, lambda client: client.call("source", project=project))
    head, first = source["head"], source["root_commit"]
    if head in (None, branch["commit"]):
        return None
    if first and not Path(checkout.git_dir, "shallow").exists():
        either = ("rev-list", "--no-walk", "--ignore-missing", first, str(head), "--")
        if quick_git.output(root, *either, seconds=_SECONDS) == b"":
            return "unrelated"
    is_ancestor = ("merge-base", "--is-ancestor", str(head), branch["commit"])
    is_behind = (
        branch["ref"] != "HEAD" and quick_git.output(root, *is_ancestor, seconds=_SECONDS) == b""
    )
    return "behind" if is_behind else None
