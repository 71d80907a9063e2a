"""The checkouts that are used on this machine, for `jarvis start` and `jarvis stats --cost`.

Each has a file of its own, whose time is that of its last use, so recording one takes no lock.
"""

import contextlib
import json
import os
import time
from pathlib import Path

from jarvis_core import account, places
from jarvis_core.files import write_atomically
from jarvis_core.light_typing import NamedTuple

_GONE_SECONDS = 30 * 24 * 3600  # how long a folder that has gone stays listed
_MOST_FOLDERS = 5


class Used(NamedTuple):
    root: str
    project: str
    agent: str | None  # the agent that last started here
    transcripts: list[str]  # the folders in which Claude Code has kept them
    at: float


def record(root: Path, project: str, agent: str | None = None, transcript: object = None) -> None:
    path = _path(str(root))
    with contextlib.suppress(OSError):  # a read-only home must not cost a command its answer
        before = _read(path) or Used("", "", None, [], 0)
        folders = before.transcripts
        if isinstance(transcript, str) and (folder := transcript.rpartition("/")[0]):
            folders = list(dict.fromkeys([*folders, folder]))[-_MOST_FOLDERS:]
        now = Used(str(root), project, agent or before.agent, folders, before.at)
        if now != before:
            write_atomically(Path(path), json.dumps(now[:-1]))
        os.utime(path, (time.time(),) * 2)  # the file system's own clock is too coarse to order by


def forget(root: Path) -> None:
    Path(_path(str(root))).unlink(missing_ok=True)


def known() -> list[Used]:
    """Most recently used first."""
    found = []
    for path in Path(places.in_home("checkouts")).glob("[!.]*"):
        if not (used := _read(str(path))):
            continue
        if time.time() - used.at < _GONE_SECONDS or places.git_folders(used.root):
            found.append(used)
        else:
            with contextlib.suppress(OSError):
                path.unlink()
    return sorted(found, key=lambda used: -used.at)


def _read(path: str) -> Used | None:
    """A damaged file counts as none, and the next use writes it anew."""
    try:
        root, project, agent, transcripts = json.loads(places.read(path))
        return Used(root, project, agent, list(transcripts), os.stat(path).st_mtime)  # noqa: PTH116
    except (OSError, ValueError, TypeError):
        return None


def _path(root: str) -> str:
    return f"{places.in_home('checkouts')}/{account.checksum(root)}"
