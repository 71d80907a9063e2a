"""Opens connections to Postgres, and turns their failures into Jarvis's errors."""

import math
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict

from jarvis_core import settings
from jarvis_core.connections import libpq_environment
from jarvis_core.connections.watched import WatchedConnection
from jarvis_core.errors import (
    JarvisError,
    NotAllowedError,
    nul_refusal,
    outage,
    refusal,
)
from jarvis_core.local_state import HOST, LocalAddress

# libpq gives no SQLSTATE for a failed login, so these are the words of Postgres, PgBouncer and
# Supavisor. A failure with none of them, such as "starting up", is an outage.
_REFUSED = re.compile(
    "password|authentication failed|pg_hba|does not exist|permitted|permission denied for"
    "|no such (database|user)|login rejected|not allowed|SSL required|user not found"
)
_FULL = re.compile("too many|slots are reserved|no more connections|[Mm]ax client")
_SHORTEST_CHECK_SECONDS = 2  # a short `timeout` must not make a busy server look frozen

# psycopg reads these two parameters from `os.environ` unless it is given them.
_READ_BY_PSYCOPG: dict[str, Any] = {"hostaddr": HOST, "target_session_attrs": "any"}


@contextmanager
def database(
    database_url: str, timeout: float = math.inf, *, longest: float = math.inf
) -> Iterator[psycopg.Connection[Any]]:
    """An autocommit connection whose failures come out as Jarvis errors.

    It bears silence for `timeout` seconds, or the setting of that name if it is less. After that
    it waits only while the server shows that it is at work, and for `longest` seconds in all.
    """
    patience = min(timeout, float(settings.get("timeout")))
    with as_jarvis_errors(public_url(database_url)), log_in(database_url, patience) as opened:
        watch(opened, database_url, patience, longest)
        yield opened


def watch(
    connection: WatchedConnection, database_url: str, patience: float, longest: float
) -> None:
    pid, deadline = connection.info.backend_pid, time.monotonic() + longest
    connection.patience, connection.grace = patience, WatchedConnection.grace
    connection.is_at_work = lambda: (
        time.monotonic() < deadline and _is_at_work(database_url, pid, patience)
    )


@contextmanager
def as_jarvis_errors(place: str) -> Iterator[None]:
    try:
        yield
    except UnicodeEncodeError:
        raise JarvisError("The text is not valid Unicode.", "Save it as UTF-8.") from None
    except psycopg.Error as error:
        raise _failure(place, error) from None


def _failure(place: str, error: psycopg.Error) -> JarvisError:
    cause = str(error).strip().partition("\n")[0].rpartition("failed: ")[2]
    is_operational = isinstance(error, psycopg.OperationalError)
    # A pooler may log in to Postgres only at the first statement, and has one code for everything.
    may_be_login = error.sqlstate in (None, "08P01", "28000", "28P01") and is_operational
    if may_be_login and _REFUSED.search(_unquoted(error)):
        return NotAllowedError(
            f"Postgres at {place} refused the login: {cause}.", "Check the database address."
        )
    if error.sqlstate:
        return refusal(error.sqlstate, error.diag.message_primary or "", error.diag.message_hint)
    if "NUL" in cause:
        return nul_refusal()
    if not is_operational:
        return JarvisError(f"The request cannot be sent: {cause}.")
    return outage(place, cause)


def _unquoted(error: psycopg.Error) -> str:
    """Without the names of hosts, roles and databases, which may hold any word."""
    return re.sub(r"\"[^\"\n]*\"|'[^'\n]*'", "", str(error))


def _is_at_work(database_url: str, pid: int, patience: float) -> bool:
    try:
        with log_in(database_url, max(patience, _SHORTEST_CHECK_SECONDS)) as second:
            return second.sees_at_work(pid)
    except psycopg.Error as error:
        return bool(_FULL.search(_unquoted(error)))  # only a live server says that


def log_in(database_url: str, patience: float) -> WatchedConnection:
    is_local = isinstance(database_url, LocalAddress)
    with libpq_environment.connecting(hidden=is_local):
        connection = WatchedConnection.connect(
            database_url,
            autocommit=True,
            connect_timeout=math.ceil(min(patience, 10)),
            prepare_threshold=None,  # transaction poolers lose prepared statements
            client_encoding="utf8",
            **(_READ_BY_PSYCOPG if is_local else {}),
        )
    connection.patience, connection.opened_at = patience, time.time()
    return connection


def public_url(database_url: str) -> str:
    """The address without its password."""
    try:
        parts = conninfo_to_dict(database_url)
    except psycopg.Error:
        # libpq's own message would repeat the password.
        raise JarvisError(
            "The database address cannot be read.",
            "Give one like postgresql://user:password@host:5432/name.",
        ) from None
    user = f"{parts['user']}@" if "user" in parts else ""
    port = f":{parts['port']}" if "port" in parts else ""
    return f"postgresql://{user}{parts.get('host', '')}{port}/{parts.get('dbname', '')}"
