"""What was done in a worktree: its commits, and its changed files."""

from __future__ import annotations

import contextlib
import sys

from jarvis_core import quick_git, worktree
from jarvis_core.light_typing import TYPE_CHECKING
from jarvis_core.project import Checkout

if TYPE_CHECKING:
    from jarvis_core.rows.handoffs import LoggedCommit, Work

_MOST = 50
_GIT_SECONDS = 0.35  # as long as a hook can wait
_REFLOG = ("--walk-reflogs", "--ignore-missing", "HEAD", "--")
COMMITTING = ("commit", "cherry-pick", "revert")  # how their lines in the reflog begin


def reflog_size(checkout: Checkout) -> int:
    """The size of HEAD's reflog. Later entries show which commits were made here, not pulled."""
    if _has_reftable(checkout):
        counted = _git(checkout, "rev-list", "--count", *_REFLOG)
        # If git gives no count, the session must not be credited with every earlier commit.
        return int(counted[0]) if counted else sys.maxsize
    try:
        return (worktree.git_dir(checkout) / "logs" / "HEAD").stat().st_size
    except FileNotFoundError:
        return 0


def since(checkout: Checkout, mark: int, started: float) -> Work | None:
    commits = _commits(checkout, mark)[-_MOST:]
    files = {path for path in changed_files(checkout) or () if _touched(checkout, path, started)}
    if commits:
        ids = (commit["commit"] for commit in commits)
        listed = _git(
            checkout, "show", "--name-only", "--format=", "--no-show-signature", "-z", *ids
        )
        files.update(filter(None, (path.strip("\n") for path in listed or ())))
    return {"commits": commits, "files": sorted(files)[:_MOST]} if commits or files else None


def changed_files(checkout: Checkout, seconds: float = _GIT_SECONDS) -> list[str] | None:
    """Uncommitted changes; None if git takes longer than `seconds`."""
    listed = _git(checkout, "status", "--porcelain", "-z", "--no-renames", "-uall", seconds=seconds)
    return None if listed is None else [entry[3:] for entry in listed if entry]


def reflog(checkout: Checkout, mark: int) -> list[tuple[list[str], str]]:
    """Each move of HEAD after the mark: its old and new commit, and git's message."""
    if _has_reftable(checkout):
        listed = _git(checkout, "log", "-z", "--no-show-signature", "--format=%H %gs", *_REFLOG)
        moves = [entry.partition(" ") for entry in reversed(listed or ()) if entry]
        olds = ["", *(new for new, _, _ in moves)]
        return [([olds[n], new], message) for n, (new, _, message) in enumerate(moves)][mark:]
    log = worktree.git_dir(checkout) / "logs" / "HEAD"
    with contextlib.suppress(FileNotFoundError), log.open("rb") as file:
        file.seek(mark)
        lines = (line.partition("\t") for line in file.read().decode(errors="replace").split("\n"))
        return [(ids.split()[:2], message) for ids, _, message in lines if ids.count(" ") > 2]
    return []


def _has_reftable(checkout: Checkout) -> bool:
    """Such a reflog is no file that we can read. Its size is the number of its entries."""
    return (checkout.git_dir / "reftable").is_dir()


def _commits(checkout: Checkout, mark: int) -> list[LoggedCommit]:
    commits: list[LoggedCommit] = []
    for ids, message in reflog(checkout, mark):
        action, _, subject = message.partition(": ")
        if action.startswith(COMMITTING):
            old, new = ids
            if "amend" in action and commits and commits[-1]["commit"] == old:
                commits.pop()
            commits.append({"commit": new, "subject": subject[:200]})
    return commits


def _touched(checkout: Checkout, path: str, started: float) -> bool:
    """Whether a change is this session's. A deleted file leaves its time on its folder."""
    place = checkout.root / path
    while not (place.exists() or place.is_symlink()):
        place = place.parent
    return place.lstat().st_mtime >= started - 0.02  # file times come from a coarser clock


def _git(checkout: Checkout, *arguments: str, seconds: float = _GIT_SECONDS) -> list[str] | None:
    printed = quick_git.output(str(checkout.root), *arguments, seconds=seconds)
    return None if printed is None else printed.decode(errors="replace").split("\0")
