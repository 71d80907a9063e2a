"""Appends a count to this account's local file. The guard hook imports this, so it is light."""

# The guard hook has no time to import pathlib.
# ruff: noqa: PTH103, PTH112, PTH116

from __future__ import annotations

import fcntl
import json
import os
import time

from jarvis_core import account, places

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Literal

    Use = Literal["delivered", "read", "guarded"]

MOST_BYTES = 4 << 20  # months of work; a full file takes no more counts until it has been sent
_ATTEMPTS = 3


def record(
    project: str,
    use: Use,
    paths: Iterable[str],
    *,
    session: str | None = None,
    text: str = "",
    event: str | None = None,
) -> None:
    """Counts one use of each memory. It never waits and never fails.

    `paths` are as the agent sees them: `memory/a.md`, or `@other/memory/a.md`. `text` is what
    Jarvis put into the session with them, of which only the size is kept. A subagent gives its
    parent's `session`. If two copies of a hook may see one tool call, give its id as `event`, and
    it counts once.
    """
    size = len(text.encode(errors="replace"))
    line = json.dumps([int(time.time()), project, session, size, use, list(paths), event])
    try:
        # The line starts with its break, so one that a full disk cut short spoils no other.
        _append(file_of(account.name()), f"\n{line}".encode())
    except OSError:
        return


def file_of(account_name: str, suffix: str = "counts") -> str:
    return f"{places.in_home('usage')}/{account.checksum(account_name)}.{suffix}"


def _append(path: str, line: bytes) -> None:
    """A sender renames the file, and then locks it to wait for the writers that had it open."""
    for _ in range(_ATTEMPTS):
        file = _opened(path)
        try:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
            if os.path.samestat(about := os.fstat(file), os.stat(path)):
                if about.st_size < MOST_BYTES:
                    os.write(file, line)
                else:  # the time of this mark tells `jarvis stats` that counts are missing
                    os.close(_opened(mark := file_of(account.name(), "lost")))
                    os.utime(mark)
                return
        except (BlockingIOError, FileNotFoundError):  # a sender has just taken the file
            pass
        finally:
            os.close(file)


def _opened(path: str) -> int:
    # With no home and no address in the environment, there is no spine to count for.
    if os.path.isdir(places.home()) or account.spine_name():
        for folder in (places.home(), places.in_home("usage")):
            os.makedirs(folder, 0o700, exist_ok=True)
    return os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT | os.O_NONBLOCK, 0o600)
