"""How long this process waits for a lock, on a file or in the spine. Git's hooks set a limit."""

from collections.abc import Iterator
from contextlib import contextmanager

_limit: float | None = None  # for all threads, since a sync sends its batches from another


def limit() -> float | None:
    return _limit


@contextmanager
def at_most(seconds: float) -> Iterator[None]:
    global _limit
    before, _limit = _limit, seconds
    try:
        yield
    finally:
        _limit = before
