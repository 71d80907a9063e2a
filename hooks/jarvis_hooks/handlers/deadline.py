"""A hook answers in time, whatever the spine does."""

import _thread
from collections.abc import Callable
from typing import Any

from jarvis_core.client import Client, connect
from jarvis_core.errors import UnreachableError


def with_spine(seconds: float, work: Callable[[Client], Any]) -> Any:
    """Socket timeouts do not cover a stuck name lookup or a slow import; a thread covers all."""
    outcome: list[Any] = []
    finished = _thread.allocate_lock()
    finished.acquire()

    def run() -> None:
        try:
            outcome.append(work(connect(revive=False).within(seconds)))
        except Exception as error:
            outcome.append(error)
        finished.release()

    _thread.start_new_thread(run, ())
    if not finished.acquire(timeout=seconds):
        raise UnreachableError("The spine did not answer in time.", "Run `jarvis doctor`.")
    if isinstance(outcome[0], Exception):
        raise outcome[0]
    return outcome[0]
