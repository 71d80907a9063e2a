"""What is particular to one worktree, read from git's files since hooks cannot wait for git."""

from pathlib import Path

from jarvis_core.project import Checkout


def git_dir(checkout: Checkout) -> Path:
    """This worktree's own, where `Checkout.git_dir` is the one that all of them share."""
    path = checkout.root / ".git"
    if path.is_file():
        return checkout.root / path.read_text().removeprefix("gitdir:").strip()
    return path


def state_dir(checkout: Checkout) -> Path:
    return git_dir(checkout) / "jarvis"


def branch(checkout: Checkout) -> str | None:
    head = (git_dir(checkout) / "HEAD").read_text(errors="replace").strip()
    name = head.removeprefix("ref: refs/heads/")
    # A repository that keeps its refs in a reftable has only a placeholder here.
    return None if name in (head, ".invalid") else name
