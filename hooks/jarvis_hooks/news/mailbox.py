"""One session's files. The hook after a tool call imports this, so it is light.

They are in JARVIS_HOME, so they follow an agent from worktree to worktree.

rules    the hard rules that the session knows
waiting  what a look at the spine has fetched, for the next hook to print
shown    the ids of the last messages that were printed, which the spine may not know yet
files    the uncommitted files at the last prompt; removed when the session ends
looked   its time is that of the last look
lock     held from choosing what to print until that is recorded
"""

# ruff: noqa: PTH108, PTH116

from __future__ import annotations

import json
import os
import time

from jarvis_core import account, places

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Literal

    from jarvis_hooks.offline.projects import Project

    Slot = Literal["rules", "waiting", "shown", "files", "looked", "lock"]


class Mailbox:
    """In a home that cannot be written to, it is always empty."""

    def __init__(self, project: Project, session: str) -> None:
        self.project, self.session = project, session
        # Two checksums, because one is too short to keep thousands of sessions apart.
        whole = f"{account.name()} {project.name} {session}"
        self._name = account.checksum(whole) + account.checksum(whole[::-1])
        self._lock: int | None = None

    def read(self, slot: Slot) -> Any:
        """None if the file is missing or damaged."""
        try:
            return json.loads(places.read(self._path(slot)))
        except ValueError:
            return None

    def write(self, slot: Slot, value: object) -> None:
        from pathlib import Path

        from jarvis_core.files import write_atomically

        try:
            write_atomically(Path(self._path(slot)), json.dumps(value))
        except OSError:
            return

    def clear(self, slot: Slot) -> None:
        try:
            os.unlink(self._path(slot))
        except OSError:
            return

    def repeats(self, waiting: list[int]) -> list[int]:
        """Of the messages that the spine takes to be waiting, those that were printed already."""
        shown = self.read("shown") if waiting else None
        return [each for each in waiting if each in (shown or ())]

    def age(self, slot: Slot) -> float | None:
        try:
            return time.time() - os.stat(self._path(slot)).st_mtime
        except OSError:
            return None

    def touch(self, slot: Slot) -> None:
        os.close(self._opened(slot))
        os.utime(self._path(slot))

    def lock(self) -> bool:
        """False if another hook has the lock. A hook that is killed lets go of it."""
        import fcntl

        try:
            self._lock = self._opened("lock")
            fcntl.flock(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            self.unlock()
            return False
        except OSError:  # where nothing can be written, no other hook has anything to print
            pass
        return True

    def unlock(self) -> None:
        if self._lock is not None:
            os.close(self._lock)
            self._lock = None

    def _opened(self, slot: Slot) -> int:
        return os.open(self._path(slot), os.O_WRONLY | os.O_CREAT, 0o600)

    def _path(self, slot: Slot) -> str:
        return f"{places.in_home('news')}/{self._name}.{slot}"
