"""A Postgres connection that gives up on a server that has gone silent.

A frozen server enforces no timeout, and its kernel still answers TCP keepalives. Long work is just
as silent, so the connection can ask over a second one whether its statement is still running.
"""

import time
from collections.abc import Callable
from typing import Any, TypeVar

import psycopg
from psycopg.abc import PQGen
from psycopg.waiting import Wait

Result = TypeVar("Result")

# A pooler makes up the pids that it reports. Behind one, any busy session of this login counts.
_AT_WORK = """
    select from pg_stat_activity
    where usename = session_user and datname = current_database() and pid <> pg_backend_pid()
        and (pid = %(watched)s or pg_backend_pid() <> %(asking)s)
        and state not like 'idle%%' and wait_event_type is distinct from 'Client'
"""


class SilenceError(psycopg.OperationalError):
    pass


class WatchedConnection(psycopg.Connection[Any]):
    patience: float = 10  # seconds of silence
    is_at_work: Callable[[], bool] | None = None  # asked after that silence; True renews it
    grace = 0.5  # seconds more, for an answer that is already on its way
    opened_at: float

    def wait(self, gen: PQGen[Result], *arguments: Any, **options: Any) -> Result:
        """psycopg does all its waiting here."""
        try:
            return super().wait(self._watched(gen), *arguments, **options)
        except SilenceError:
            self.close()  # or a rollback would wait as long again
            raise

    def sees_at_work(self, pid: int) -> bool:
        pids = {"watched": pid, "asking": self.info.backend_pid}
        return bool(self.execute(_AT_WORK, pids).rowcount)

    def _watched(self, exchange: PQGen[Result]) -> PQGen[Result]:
        """psycopg resumes this ten times a second, with a false `ready` if nothing has moved."""
        try:
            wanted = next(exchange)
            due, is_last_chance = time.monotonic() + self.patience, False
            while True:
                ready = yield wanted
                if not ready and time.monotonic() > due and is_last_chance:
                    raise SilenceError(f"no answer in {self.patience:g} s")
                if ready or time.monotonic() > due:
                    is_last_chance = not (ready or (self.is_at_work and self.is_at_work()))
                    due = time.monotonic() + (self.grace if is_last_chance else self.patience)
                wanted = exchange.send(ready)
        except StopIteration as end:
            result: Result = end.value
            return result


def sent(connection: psycopg.Connection[Any]) -> PQGen[None]:
    """For `connection.wait`. Without it, libpq keeps in memory all that COPY has not yet sent."""
    while connection.pgconn.flush():
        yield Wait.W
