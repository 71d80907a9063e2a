"""The address at which `jarvis serve` runs on this machine, or last ran."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager

from jarvis_core import places, settings
from jarvis_core.files import write_atomically


def last() -> str:
    return places.read(places.in_home("served-at")).decode()


def now() -> str:
    """Empty unless that `serve` still runs."""
    if not (address := last()):
        return ""
    with _lock(fcntl.LOCK_SH) as is_free:
        return "" if is_free else address


@contextmanager
def announced(address: str) -> Iterator[None]:
    """The first `serve` keeps its place, so a trial beside it does not change the team's line."""
    with _lock(fcntl.LOCK_EX) as is_first:
        if is_first:
            write_atomically(settings.in_home("served-at"), address)
        yield


@contextmanager
def _lock(kind: int) -> Iterator[bool]:
    """Says whether it got the lock, which the system releases if this process dies."""
    path = settings.in_home("serve.lock")
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with path.open("a") as file:
        is_ours = True
        try:
            fcntl.flock(file, kind | fcntl.LOCK_NB)
        except BlockingIOError:
            is_ours = False
        yield is_ours
