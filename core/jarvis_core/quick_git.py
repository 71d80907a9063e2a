"""Runs git for a hook: with a deadline, and without `subprocess`, which is slow to import."""

import os
import select
import time

from jarvis_core import limits


def output(root: str, *arguments: str, seconds: float) -> bytes | None:
    """What git prints. None if it fails, takes longer than this, or prints too much."""
    return Run(root, *arguments).output(seconds)


class Run:
    """Git starts at once, so a hook can do other work before it asks for the output."""

    def __init__(self, root: str, *arguments: str) -> None:
        self._reading, writing = os.pipe()
        self._pid = os.posix_spawnp(
            "git",
            ["git", "--no-optional-locks", "-C", root, *arguments],
            os.environ,
            file_actions=[
                (os.POSIX_SPAWN_DUP2, writing, 1),
                *((os.POSIX_SPAWN_OPEN, fd, os.devnull, os.O_RDWR, 0) for fd in (0, 2)),
            ],
        )
        os.close(writing)

    def output(self, seconds: float) -> bytes | None:
        """Call this once. Git is killed if it has not finished after `seconds` more."""
        printed, deadline = bytearray(), time.monotonic() + seconds
        while (
            len(printed) <= limits.LOOKED_AT.size
            and select.select([self._reading], [], [], max(deadline - time.monotonic(), 0))[0]
        ):
            if not (chunk := os.read(self._reading, 1 << 16)):
                break
            printed += chunk
        else:
            os.kill(self._pid, 9)
        os.close(self._reading)
        return None if os.waitpid(self._pid, 0)[1] else bytes(printed)
