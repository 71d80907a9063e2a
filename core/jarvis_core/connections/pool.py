"""Connections that a process keeps between its calls, with their logins and their warm plans."""

import atexit
import os
import select
import threading
import time

from jarvis_core.connections.watched import WatchedConnection

_MOST_IDLE = 4
_LIFETIME_SECONDS = 3600  # a changed password counts only at a login


class Pool:
    """Idle connections of one login. None is in a transaction, so none holds a lock."""

    def __init__(self) -> None:
        self._idle: list[WatchedConnection] = []
        self._turn = threading.Lock()

    def take(self) -> WatchedConnection | None:
        """The one that was used last, whose plans are the warmest."""
        self.sweep()
        with self._turn:
            return self._idle.pop() if self._idle else None

    def put(self, connection: WatchedConnection) -> None:
        with self._turn:
            self._idle.append(connection)
            if len(self._idle) > _MOST_IDLE:
                self._idle.pop(0).close()

    def sweep(self) -> int:
        """Closes those that are old or that the server has ended, and says how many are left."""
        with self._turn:
            for connection in [each for each in self._idle if not _is_fit(each)]:
                self._idle.remove(connection)
                connection.close()
            return len(self._idle)

    def close(self) -> None:
        while connection := self.take():
            connection.close()


_pools: dict[tuple[int, str], Pool] = {}  # by process too: a fork must not share a connection


def of(database_url: str) -> Pool:
    return _pools.setdefault((os.getpid(), database_url), Pool())


@atexit.register
def _close_all() -> None:
    for (pid, _), pool in list(_pools.items()):
        if pid == os.getpid():
            pool.close()


def _is_fit(connection: WatchedConnection) -> bool:
    """A server writes to an idle connection only to end it."""
    poll = select.poll()
    poll.register(connection.fileno(), select.POLLIN)
    return time.time() - connection.opened_at < _LIFETIME_SECONDS and not poll.poll(0)
