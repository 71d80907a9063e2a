"""What is particular to one worktree, read from git's files since hooks cannot wait for git."""

from pathlib import Path

from jarvis_core import places
from jarvis_core.project import Checkout

_GIT_SECONDS = 2


def git_dir(checkout: Checkout) -> Path:
    """This worktree's own git folder. `Checkout.git_dir` is the one that all worktrees share."""
    git_folders = places.git_folders(str(checkout.root))
    return Path(git_folders[0]) if git_folders else checkout.git_dir


def state_dir(checkout: Checkout) -> Path:
    return Path(places.state_in(str(git_dir(checkout))))


def kept(checkout: Checkout, name: "places.InWorktree") -> Path:
    return Path(places.in_worktree(str(git_dir(checkout)), name))


def branch(checkout: Checkout) -> str | None:
    head = (git_dir(checkout) / "HEAD").read_text(errors="replace").strip()
    name = head.removeprefix("ref: refs/heads/")
    if name == ".invalid":  # a placeholder: the refs are in a reftable, which only git reads
        from jarvis_core import quick_git

        asked = ("symbolic-ref", "-q", "HEAD")
        printed = quick_git.output(str(checkout.root), *asked, seconds=_GIT_SECONDS) or b""
        return printed.decode(errors="replace").strip().removeprefix("refs/heads/") or None
    return None if name == head else name
