"""The direct transport: the same `api` functions, called by psycopg."""

import json
import math
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import psycopg
from psycopg import sql
from psycopg.conninfo import conninfo_to_dict
from psycopg.types.json import Jsonb

from jarvis_core import libpq_environment, lock_waits, settings
from jarvis_core.errors import (
    JarvisError,
    NotAllowedError,
    OutdatedError,
    UnreachableError,
    nul_refusal,
    refusal,
)
from jarvis_core.local_state import HOST, LocalAddress
from jarvis_core.older_spines import retry_without_newer_arguments
from jarvis_core.watched import WatchedConnection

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

# Row security does not apply to a table's owner, so a login switches to the client's role if it is
# allowed to.
_PREPARE = """
    select set_config('statement_timeout', %s, true),
        (select set_config('role', rolname, true) from pg_roles
         where rolname = %s and not %s and pg_has_role(oid, 'member'))
"""
_READ_ONLY = """
    select set_config('transaction_read_only', 'on', true), set_config('request.headers', %s, true)
"""


class DirectClient:
    transport = "direct"

    def __init__(
        self,
        database_url: str,
        timeout: float,
        as_owner: bool = False,
        role: str = "jarvis_writer",
        viewer: str = "",
    ) -> None:
        self.url = public_url(database_url)
        self._database_url, self._timeout, self._as_owner = database_url, timeout, as_owner
        self._role, self._viewer = role, viewer

    def within(self, seconds: float) -> "DirectClient":
        return DirectClient(self._database_url, seconds, self._as_owner, self._role, self._viewer)

    def reading(self, viewer: str = "") -> "DirectClient":
        return DirectClient(self._database_url, self._timeout, role="jarvis_reader", viewer=viewer)

    @retry_without_newer_arguments
    def call(self, function: str, /, **arguments: Any) -> Any:
        given = {
            name: Jsonb(value) if isinstance(value, dict | list) else value
            for name, value in arguments.items()
            if value is not None
        }
        statement = sql.SQL("select {}({})").format(
            sql.Identifier("api", function),
            sql.SQL(", ").join(
                sql.SQL("{} => {}").format(sql.Identifier(name), sql.Placeholder(name))
                for name in given
            ),
        )
        with (
            database(self._database_url, self._timeout, longest=self._timeout) as connection,
            connection.transaction(),
        ):
            milliseconds = str(int(self._timeout * 1000))
            connection.execute(_PREPARE, [milliseconds, self._role, self._as_owner])
            if limit := lock_waits.limit():
                connection.execute("select set_config('lock_timeout', %s, true)", [f"{limit:g}s"])
            if self._role == "jarvis_reader":
                connection.execute(
                    _READ_ONLY, [json.dumps({"jarvis-viewer": self._viewer or None})]
                )
            try:
                return connection.execute(statement, given).fetchall()[0][0]
            except (psycopg.errors.UndefinedFunction, psycopg.errors.InvalidSchemaName) as error:
                if error.diag.context:  # raised inside the function, which therefore exists
                    raise
                raise OutdatedError(function) from None


@contextmanager
def database(
    database_url: str, timeout: float = math.inf, *, longest: float = math.inf
) -> Iterator[psycopg.Connection[Any]]:
    """An autocommit connection whose failures come out as Jarvis errors.

    It bears silence for `timeout` seconds, or the setting of that name if it is less. After that
    it waits only while the server shows that it is at work, and for `longest` seconds in all.
    """
    place = public_url(database_url)
    patience = min(timeout, float(settings.get("timeout")))
    try:
        with _connect(database_url, patience) as connection:
            pid, deadline = connection.info.backend_pid, time.monotonic() + longest
            connection.is_at_work = lambda: (
                time.monotonic() < deadline and _is_at_work(database_url, pid, patience)
            )
            yield connection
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
    return UnreachableError(
        f"The spine at {place} cannot be reached: {cause}.", "`jarvis doctor` looks into it."
    )


def _unquoted(error: psycopg.Error) -> str:
    """Without the names of hosts, roles and databases, which may hold any word."""
    return re.sub(r"\"[^\"\n]*\"|'[^'\n]*'", "", str(error))


def _is_at_work(database_url: str, pid: int, patience: float) -> bool:
    try:
        with _connect(database_url, max(patience, _SHORTEST_CHECK_SECONDS)) as second:
            return second.sees_at_work(pid)
    except psycopg.Error as error:
        return bool(_FULL.search(_unquoted(error)))  # only a live server says that


def _connect(database_url: str, patience: float) -> WatchedConnection:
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
    connection.patience = patience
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
