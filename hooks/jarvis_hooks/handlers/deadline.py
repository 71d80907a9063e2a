"""A hook answers in time, whatever the spine does."""

import _thread
import time
from collections.abc import Callable

from jarvis_core import tie
from jarvis_core.client import Client, connect
from jarvis_core.errors import UnreachableError
from jarvis_core.light_typing import TypeVar

Result = TypeVar("Result")
# Importing the database driver can take seconds while an agent starts its MCP servers. That is no
# outage, so it has a limit of its own.
_IMPORT_SECONDS = 2


def with_spine(seconds: float, work: Callable[[Client], Result]) -> Result:
    return begin(seconds, work)()


def begin(
    seconds: float, work: Callable[[Client], Result], *, in_all: bool = False
) -> Callable[[], Result]:
    """Starts the work, and returns a function that waits for its result.

    The work runs in a thread, since socket timeouts do not cover a stuck name lookup. With
    `in_all`, the driver's import counts towards the seconds, up to half of them.
    """
    outcome: list[Result | Exception] = []
    ready, finished = _thread.allocate_lock(), _thread.allocate_lock()
    ready.acquire()
    finished.acquire()

    def run(folder: str) -> None:
        try:
            with tie.At(folder):
                try:
                    client = connect(revive=False).within(seconds)
                finally:
                    ready.release()
                outcome.append(work(client))
        except Exception as error:
            outcome.append(error)
        finished.release()

    began = time.monotonic()
    _thread.start_new_thread(run, (tie.folder(),))
    ready.acquire(timeout=_IMPORT_SECONDS)
    due = time.monotonic() + seconds
    if in_all:
        due = max(began + seconds, due - seconds / 2)

    def wait() -> Result:
        if not finished.acquire(timeout=max(due - time.monotonic(), 0)):
            raise UnreachableError("The spine did not answer in time.", "Run `jarvis doctor`.")
        if isinstance(result := outcome[0], Exception):
            raise result
        return result

    return wait


def attempt(seconds: float, work: Callable[[Client], Result]) -> Result | Exception:
    """As `with_spine`, but a failure is returned."""
    try:
        return with_spine(seconds, work)
    except Exception as error:
        return error
