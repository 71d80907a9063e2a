"""Starts work that the agent does not wait for.

Importing subprocess would add a third to a silent hook's time, and os.posix_spawn cannot start a
session in a Python that was built for an old glibc.
"""

import os
import sys
from collections.abc import Callable


def start(module: str, *arguments: str) -> None:
    """Runs a module in a process of its own session."""
    fork(lambda: become(module, *arguments))


def fork(work: Callable[[], None]) -> None:
    """Runs `work` in a copy of this process, which has none of its threads or open files."""
    if os.fork():
        return
    try:
        os.setsid()
        # The agent waits until its pipes close, so the child must not keep them.
        nowhere = os.open(os.devnull, os.O_RDWR)
        for stream in (0, 1, 2):
            os.dup2(nowhere, stream)
        os.closerange(3, 1024)
        work()
    finally:
        os._exit(0)


def become(module: str, *arguments: str) -> None:
    os.execv(sys.executable, [sys.executable, "-P", "-m", module, *arguments])
