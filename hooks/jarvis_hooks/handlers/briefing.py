"""Gets a project's opening text: from the spine, else from the snapshot, else from git."""

from __future__ import annotations

import time
from pathlib import Path

from jarvis_core.client import has_spine
from jarvis_core.errors import JarvisError, NotAllowedError, NotFoundError, UnreachableError
from jarvis_core.light_typing import TYPE_CHECKING, NamedTuple
from jarvis_core.project import Checkout
from jarvis_hooks.handlers import mismatch
from jarvis_hooks.offline import snapshot
from jarvis_hooks.offline.projects import Project

if TYPE_CHECKING:
    from jarvis_core.rows.startup import Startup


class Briefing(NamedTuple):
    startup: Startup
    marker: str = ""  # tells the agent that the text may be outdated, and why
    notice: str | None = None  # tells the person the same
    is_the_spines: bool = False  # the spine has just given this text


def of(project: Project, module: str | None, answer: Startup | Exception) -> Briefing:
    """`answer` is the spine's, or why there is none."""
    if isinstance(answer, Exception):
        error = answer
        if not isinstance(error, JarvisError):
            from jarvis_hooks import failures

            failures.record("session-start", error)
        if isinstance(error, NotFoundError):
            from jarvis_hooks.recalling import refresh

            snapshot.discard(project.name, module)
            refresh.discard(project.name)
        is_ours = project.mismatch != "unrelated"
        kept = _from_snapshot(project, module, error) if is_ours else None
        if found := kept or _from_git(project, module, error):
            return found
        raise error
    startup = answer
    checkout = Checkout.around(Path(project.root))
    assert checkout is not None
    mismatch.check(checkout, project.name)
    if project.mismatch and (in_git := _in_git(project, module)):
        if project.mismatch == "unrelated":
            return _read_from_git(project, in_git, "has another repository under this name")
        return _behind(startup, in_git)
    return Briefing(startup, is_the_spines=True)


def _behind(startup: Startup, in_git: Startup) -> Briefing:
    published = {each.get("blob") for each in startup.get("sections", ())}
    newer = [
        each["path"]
        for each in in_git["sections"]
        if "path" in each and each["blob"] not in published
    ]
    if not newer:
        return Briefing(startup, is_the_spines=True)
    named = ", ".join(newer).encode()[:150].decode(errors="ignore")
    marker = f"The Jarvis spine is behind git. Read these hard rules, which it lacks: {named}."
    return Briefing(startup, marker, "Jarvis: the spine is behind; run `jarvis init`.", True)


def _from_snapshot(project: Project, module: str | None, error: Exception) -> Briefing | None:
    if not (kept := snapshot.load(project.name, module) or snapshot.load(project.name)):
        return None
    taken = time.strftime("%Y-%m-%d %H:%M UTC", time.gmtime(kept[1]))
    marker = (
        f"The Jarvis spine {_fault(error)}. This is its snapshot of {taken}; it may be outdated."
    )
    return Briefing(kept[0], marker, "Jarvis: rules are from a snapshot; run `jarvis doctor`.")


def _from_git(project: Project, module: str | None, error: Exception) -> Briefing | None:
    if not (startup := _in_git(project, module)):
        return None
    if not has_spine():
        off = "This machine has no Jarvis spine, so search, notes and handoffs are off."
        notice = "Jarvis: rules are from git; `jarvis init` adds the rest."
        return Briefing(startup, f"{_source(project)} {off}", notice)
    # With none in git, the spine may have rules all the same, from a folder or a pack.
    return _read_from_git(project, startup, _fault(error)) if startup["rules"] else None


def _read_from_git(project: Project, startup: Startup, fault: str) -> Briefing:
    marker = f"The Jarvis spine {fault}. {_source(project)}"
    return Briefing(startup, marker, "Jarvis: rules are from git; run `jarvis doctor`.")


def _in_git(project: Project, module: str | None) -> Startup | None:
    from jarvis_hooks.offline import from_git  # most starts need only the spine

    return from_git.startup(project, module)


def _source(project: Project) -> str:
    from jarvis_hooks.offline import from_git

    return f"These rules were read from the files in git, on {from_git.origin(project)}."


def _fault(error: Exception) -> str:
    faults = {
        UnreachableError: "cannot be reached",
        NotAllowedError: "refused the token",
        NotFoundError: "does not know this project",
    }
    return next((text for kind, text in faults.items() if isinstance(error, kind)), "gave an error")
