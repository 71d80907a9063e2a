"""What each session of a worktree has been told, so that it is told nothing twice."""

import contextlib
import json
import time
from pathlib import Path

from jarvis_core import places, worktree
from jarvis_core.account import checksum
from jarvis_core.files import write_atomically
from jarvis_core.project import Checkout
from jarvis_hooks.dialects.agents import DEFAULT_AGENT
from jarvis_hooks.dialects.dialect import Dialect
from jarvis_hooks.dialects.shapes import Event

_RESUMABLE_SECONDS = 30 * 24 * 3600
_SAME_EVENT_SECONDS = 5


def load(checkout: Checkout, session: str) -> dict[str, str] | None:
    """The checksums of the parts of the session's opening text. None if it got no such text."""
    try:
        return dict(json.loads(places.read(str(_path(checkout, "told", session)))))
    except (ValueError, TypeError):
        return None


def save(checkout: Checkout, session: str, checksums: dict[str, str]) -> bool:
    """Returns False if the clone cannot be written to."""
    path = _path(checkout, "told", session)
    try:
        write_atomically(path, json.dumps(checksums))
        forget_old(path.parent)
    except OSError:
        return False
    return True


def by_another_hook(checkout: Checkout, dialect: Dialect, agent: str, event: Event) -> bool:
    """Whether another copy of this hook answers the event.

    Claude Code's hooks stand in two files, and it merges them only if they are the same. Copilot
    and Cursor run both, and also their own. The agent's own hook answers if it has one. Otherwise
    the first copy to record the event does.
    """
    own_file = str(checkout.root / dialect.hooks.settings_file)
    if dialect.name != agent and b" hook session-start" in places.read(own_file):
        return True
    if agent != DEFAULT_AGENT or not (identity := dialect.identity(event)):
        return False
    mark = _path(checkout, "answered", identity + json.dumps(event, sort_keys=True))
    with contextlib.suppress(OSError):
        mark.parent.mkdir(parents=True, exist_ok=True)
        forget_old(mark.parent, _SAME_EVENT_SECONDS)
        try:
            mark.touch(exist_ok=False)
        except FileExistsError:
            return True
    return False


def _path(checkout: Checkout, folder: "places.InWorktree", name: str) -> Path:
    return worktree.kept(checkout, folder) / checksum(name)


def forget_old(folder: Path, seconds: int = _RESUMABLE_SECONDS) -> None:
    for path in folder.iterdir() if folder.is_dir() else ():
        with contextlib.suppress(FileNotFoundError):
            if time.time() - path.stat().st_mtime > seconds:
                path.unlink()
