"""The project, module, branch and agent session of the folder that a command runs in.

`jarvis search` imports this and needs no session, so what reads sessions is imported late.
"""

import os
import re
from pathlib import Path

from jarvis_core import checkouts, module, worktree
from jarvis_core.errors import UsageError
from jarvis_core.project import Checkout


def project_here() -> str | None:
    checkout = Checkout.of_project(Path.cwd())
    project_file = checkout.project_file(or_last_good=True) if checkout else None
    if not (checkout and project_file):
        return None
    checkouts.record(checkout.root, project_file.project)
    return project_file.project


def current_project(chosen: str | None, target: str | None = None) -> str:
    named = re.match(r"@([^/]+)/.", target or "")
    project = named[1] if named else chosen or project_here()
    if project is None:
        raise UsageError(
            f"{Path.cwd()} is not in a Jarvis project.",
            "Name one with --project, or run `jarvis init` in a repository.",
        )
    return project


def checkout_of(project: str) -> Checkout | None:
    return Checkout.of_project(Path.cwd()) if project == project_here() else None


def from_root(typed: str, root: Path) -> str:
    """A path is from this folder or, if the file is only there, from the repository's root."""
    path = os.path.expanduser(typed)  # noqa: PTH111 - pathlib raises on odd users and long names
    if not os.path.lexists(path) and os.path.lexists(root / path):
        path = str(root / path)
    if not (real := Path(os.path.realpath(path))).is_relative_to(root):
        raise UsageError(f"{typed} is outside {root}.", "Name a file of this repository.")
    return real.relative_to(root).as_posix()


def module_here(project: str) -> str | None:
    return module.in_use(checkout) if (checkout := checkout_of(project)) else None


def branch_here(project: str) -> str | None:
    return worktree.branch(checkout) if (checkout := checkout_of(project)) else None


def handoff_branch_here(project: str) -> str | None:
    from jarvis_hooks.presence import branches

    return branches.current(checkout) if (checkout := checkout_of(project)) else None


def session_here(project: str) -> str | None:
    from jarvis_hooks.presence import sessions

    return sessions.current(checkout) if (checkout := checkout_of(project)) else None


def own_session(project: str) -> str | None:
    from jarvis_hooks.presence import sessions

    return sessions.own(checkout) if (checkout := checkout_of(project)) else None


def is_memory_file(path: str) -> bool:
    """By its name alone: Markdown, or an instruction file such as `.cursorrules`."""
    return bool(re.search(r"\.(mdc?|(cursor|windsurf|cline)rules)$", path.lower()))


def as_target(target: str) -> str:
    """Turns the path of a file, relative to any folder, into its path in the repository."""
    checkout = Checkout.of_project(Path.cwd())
    if checkout and len(target) < 255 and is_memory_file(target):
        path = Path(target).resolve()
        if path.is_file() and path.is_relative_to(checkout.root):
            return path.relative_to(checkout.root).as_posix()
    return target
