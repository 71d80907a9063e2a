"""Finds a folder's project and the snapshot of its guards, before every tool call.

`Checkout` and `settings` know where these are, but their imports (pathlib, tomllib) take longer
than all the rest of the guard. So the usual case is read here, and they get any other.
"""

import binascii
import json
import os

Guard = dict[str, str]  # decision, on, glob, title, path


def project_around(path: str) -> tuple[str, str] | None:
    """The root of the nearest checkout that is a project, and that project's name."""
    root = os.path.abspath(path)
    while True:
        if os.path.exists(f"{root}/.git") and (name := _project_at(root)):
            return root, name
        if root == (parent := os.path.dirname(root)):
            return None
        root = parent


def _project_at(root: str) -> str | None:
    key, _, value = _read(f"{root}/.jarvis.toml").partition(b"\n")[0].partition(b" = ")
    name = value.strip(b'"')
    if key == b"project" and value == b'"%s"' % name and name.translate(None, b"-_.").isalnum():
        return name.decode()

    from pathlib import Path

    from jarvis_core.errors import JarvisError
    from jarvis_core.project import Checkout

    checkout = Checkout.around(Path(root))
    if checkout is None or checkout.root != Path(root).resolve():
        return None
    try:
        project_file = checkout.project_file(or_last_good=True)
    except JarvisError:  # startup has said so
        return None
    return project_file.project if project_file else None


def stored_guards(project: str) -> list[Guard]:
    """No snapshot, or a damaged one, has none; the next startup or sync writes it anew."""
    try:
        return list(json.loads(_read(guards_path(project))))
    except (ValueError, TypeError):
        return []


def guards_path(project: str) -> str:
    """One file whatever module is in use: all of a project's hard rules guard."""
    setting = os.environ.get
    data = setting("XDG_DATA_HOME") or os.path.expanduser("~/.local/share")
    home = os.path.expanduser(setting("JARVIS_HOME") or f"{data}/jarvis")
    url, database_url = setting("JARVIS_URL", ""), setting("JARVIS_DATABASE_URL", "")
    if not (url or database_url):
        saved = json.loads(_read(f"{home}/config.json") or b"{}")
        url, database_url = saved.get("url") or "", saved.get("database_url") or ""
    # Two spines may each have a project of this name. A checksum also makes any name a safe one.
    spine = url.strip() or database_url.strip().rpartition("@")[2]
    return f"{home}/guards/{binascii.crc32(f'{spine} {project}'.encode()):08x}.json"


def _read(path: str) -> bytes:
    try:
        with open(path, "rb") as file:
            return file.read()
    except OSError:
        return b""
