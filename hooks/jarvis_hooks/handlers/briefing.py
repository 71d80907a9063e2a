"""Gets a project's opening text: from the spine, else from the snapshot, else from git."""

from __future__ import annotations

import contextlib
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from jarvis_core.client import Client, has_spine
from jarvis_core.errors import JarvisError, NotAllowedError, NotFoundError, UnreachableError
from jarvis_hooks.handlers.deadline import with_spine
from jarvis_hooks.offline import from_git, snapshot
from jarvis_hooks.offline.projects import Project

if TYPE_CHECKING:
    from jarvis_core.rows.startup import Startup


class Briefing(NamedTuple):
    startup: Startup
    marker: str = ""  # tells the agent that the text did not come from the spine just now
    notice: str | None = None  # tells the person the same


def fetch(
    project: Project, module: str | None, ask: Callable[[Client], Startup], seconds: float
) -> Briefing:
    try:
        return Briefing(with_spine(seconds, ask))
    except Exception as error:
        if not isinstance(error, JarvisError):
            from jarvis_hooks import failures

            failures.record("session-start", error)
        if isinstance(error, NotFoundError):
            snapshot.discard(project.name, module)
        with contextlib.suppress(JarvisError, OSError):
            if found := _from_snapshot(project, module, error) or _from_git(project, module, error):
                return found
        raise


def _from_snapshot(project: Project, module: str | None, error: Exception) -> Briefing | None:
    if not (kept := snapshot.load(project.name, module) or snapshot.load(project.name)):
        return None
    taken = time.strftime("%Y-%m-%d %H:%M UTC", time.gmtime(kept[1]))
    marker = (
        f"The Jarvis spine {_fault(error)}. This is its snapshot of {taken}; it may be outdated."
    )
    return Briefing(kept[0], marker, "Jarvis: rules are from a snapshot; run `jarvis doctor`.")


def _from_git(project: Project, module: str | None, error: Exception) -> Briefing | None:
    if not (startup := from_git.startup(project, module)):
        return None
    read = f"These rules were read from the files in git, on {from_git.origin(project)}."
    if not has_spine():
        marker = f"{read} This machine has no Jarvis spine, so search, notes and handoffs are off."
        return Briefing(startup, marker, "Jarvis: rules are from git; `jarvis init` adds the rest.")
    if not startup["rules"]:  # the spine may still have rules from a folder or a pack
        return None
    marker = f"The Jarvis spine {_fault(error)}. {read}"
    return Briefing(startup, marker, "Jarvis: rules are from git; run `jarvis doctor`.")


def _fault(error: Exception) -> str:
    faults = {
        UnreachableError: "cannot be reached",
        NotAllowedError: "refused the token",
        NotFoundError: "does not know this project",
    }
    return next((text for kind, text in faults.items() if isinstance(error, kind)), "gave an error")
