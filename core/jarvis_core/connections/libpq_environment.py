"""Hides the PG* variables from libpq while it connects to the local spine.

They are set for the user's own database. An address cannot override all of them: PGSERVICE, PGTZ
and PGDATESTYLE always count. So they leave the C environment for a moment. `os.environ` keeps
them, and so do the programs that are started with it.
"""

import os
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

_turn = threading.Condition()
_connecting: Counter[bool] = Counter()  # threads, by whether they need PG* hidden


@contextmanager
def connecting(*, hidden: bool) -> Iterator[None]:
    """Threads share one environment, so a thread waits while others need it the other way."""
    variables = {name: os.environ[name] for name in os.environ if name.startswith("PG")}
    if not variables:
        yield
        return
    with _turn:
        _turn.wait_for(lambda: not _connecting[not hidden])
        _connecting[hidden] += 1
        if hidden:
            for name in variables:
                os.unsetenv(name)
    try:
        yield
    finally:
        with _turn:
            _connecting[hidden] -= 1
            if hidden and not _connecting[hidden]:
                for name, value in variables.items():
                    os.putenv(name, value)
            _turn.notify_all()
