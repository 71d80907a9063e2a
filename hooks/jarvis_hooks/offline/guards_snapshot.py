"""The guards that the hook enforces: the spine's last word, or else the default branch's.

`settings` knows which spine is in use, but its imports take longer than all the rest of the guard.
"""

import binascii
import json
import os

from jarvis_core import places
from jarvis_hooks.offline import projects
from jarvis_hooks.offline.projects import Project

Guard = dict[str, str]  # decision, on, glob, title, path


def project_around(path: str) -> tuple[str, str] | None:
    """The root of the nearest checkout that is a project, and that project's name."""
    return next(iter(projects.around(path)), None)


def guards_of(project: Project) -> list[Guard]:
    if (stored := _stored(project.name)) is not None:
        return stored
    from jarvis_hooks.offline import from_git

    found = from_git.startup(project)
    return found["guards"] if found else []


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
    """One file whatever module is in use: all of a project's hard rules guard."""
    home = places.home()
    url, database_url = os.environ.get("JARVIS_URL", ""), os.environ.get("JARVIS_DATABASE_URL", "")
    if not (url or database_url):
        saved = json.loads(places.read(f"{home}/config.json") or b"{}")
        url, database_url = saved.get("url") or "", saved.get("database_url") or ""
    # Two spines may each have a project of this name. A checksum also makes any name a safe one.
    spine = url.strip() or database_url.strip().rpartition("@")[2]
    return f"{home}/guards/{binascii.crc32(f'{spine} {project}'.encode()):08x}.json"
