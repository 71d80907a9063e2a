"""Runs git for a hook: with a deadline, and without `subprocess`, which is slow to import."""

import os
import select
import time

from jarvis_core import limits


def output(root: str, *arguments: str, seconds: float) -> bytes | None:
    """What git prints. None if it fails, takes longer than this, or prints too much."""
    reading, writing = os.pipe()
    pid = os.posix_spawnp(
        "git",
        ["git", "--no-optional-locks", "-C", root, *arguments],
        os.environ,
        file_actions=[
            (os.POSIX_SPAWN_DUP2, writing, 1),
            *((os.POSIX_SPAWN_OPEN, fd, os.devnull, os.O_RDWR, 0) for fd in (0, 2)),
        ],
    )
    os.close(writing)
    printed, deadline = bytearray(), time.monotonic() + seconds
    while (
        len(printed) <= limits.LOOKED_AT.size
        and select.select([reading], [], [], max(deadline - time.monotonic(), 0))[0]
    ):
        if not (chunk := os.read(reading, 1 << 16)):
            break
        printed += chunk
    else:
        os.kill(pid, 9)
    os.close(reading)
    return None if os.waitpid(pid, 0)[1] else bytes(printed)
