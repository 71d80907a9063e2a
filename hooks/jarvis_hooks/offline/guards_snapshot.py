"""The guards that the hook enforces: from the last snapshot, or else from the default branch."""

from __future__ import annotations

import json

from jarvis_core import account, places, tie
from jarvis_hooks.offline import projects
from jarvis_hooks.offline.projects import Project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from jarvis_core.rows.startup import Guard

NARROWING = ("on_branches", "except_commands", "except_paths", "released_in")


def project_around(path: str) -> tuple[str, str] | None:
    """The root of the nearest checkout that is a project, and that project's name."""
    return next(iter(projects.around(path)), None)


def guards_of(project: Project) -> list[Guard]:
    mismatch = project.mismatch
    with tie.At(project.root):  # one command can touch clones that use different spines
        stored = None if mismatch == "unrelated" else _stored(project.name)
    if stored is not None and not mismatch:
        return stored
    from jarvis_hooks.offline import from_git

    found = from_git.startup(project)
    return [*(stored or ()), *(found["guards"] if found else ())]


def as_enforced(stored: list[Guard]) -> list[Guard]:
    """Gives every guard the plain `on` of "commands" or "paths", and its rule's narrowing keys.

    A 0.1.0 spine splits any key that it was given into `decision` and `on`, as if it were a guard.
    """
    narrowing: dict[str, dict[str, list[str]]] = {}
    for row in stored:
        if (key := f"{row['decision']}_{row['on']}") in NARROWING:
            narrowing.setdefault(row["path"], {}).setdefault(key, []).append(row["glob"])
    guards: list[Any] = [
        {**row, "on": row["on"].removeprefix("some_"), **narrowing.get(row["path"], {})}
        for row in stored
        if row["decision"] in ("deny", "ask")
    ]
    return guards


def stored_guards(project: str) -> list[Guard]:
    return _stored(project) or []


def _stored(project: str) -> list[Guard] | None:
    """A damaged snapshot counts as none; the next startup or sync writes it anew."""
    try:
        stored = json.loads(places.read(guards_path(project)))
    except ValueError:
        return None
    return stored if isinstance(stored, list) else None


def guards_path(project: str) -> str:
    """One file serves every module, because all of a project's guards apply in each."""
    # A checksum also makes any project's name a safe one for a file.
    return f"{places.in_home('guards')}/{account.checksum(f'{account.name()} {project}')}.json"
