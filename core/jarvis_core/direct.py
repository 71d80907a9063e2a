"""The direct transport: the same `api` functions, called by psycopg."""

import copy
import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from typing import Any

import psycopg
from psycopg import sql
from psycopg.pq import TransactionStatus
from psycopg.types.json import Jsonb

from jarvis_core import lock_waits, settings
from jarvis_core.connections import pool
from jarvis_core.connections.postgres import as_jarvis_errors, log_in, watch
from jarvis_core.connections.postgres import database as database
from jarvis_core.connections.postgres import public_url as public_url
from jarvis_core.connections.watched import WatchedConnection
from jarvis_core.errors import OutdatedError
from jarvis_core.older_spines import retry_without_newer_arguments

_TRIAL_SECONDS = 0.3  # for a kept connection to answer; a router may have dropped it in silence

# Every setting lasts for the transaction only, so the next call on the connection inherits none.
# Row security does not apply to a table's owner, so a login switches to the client's role if it is
# allowed to.
_BEGIN = sql.SQL("""
    BEGIN {access};
    select exists (
            select from pg_roles
            where rolname = session_user and rolcanlogin and coalesce(rolvaliduntil > now(), true)),
        {settings},
        case when pg_has_role(to_regrole({role}), 'member')
            then set_config('role', {role}, true) end
""")


class DirectClient:
    transport = "direct"

    def __init__(
        self,
        database_url: str,
        timeout: float,
        as_owner: bool = False,
        role: str = "jarvis_writer",
        viewer: str = "",
        is_pooled: bool = False,
        principal: str = "",
    ) -> None:
        """With `is_pooled`, this process keeps the connection of a call for the next one.

        `principal` is whom the calls are for. It counts only on the authenticator's login.
        """
        self.url = public_url(database_url)
        self._database_url, self._timeout, self._as_owner = database_url, timeout, as_owner
        self._role, self._viewer, self._principal = role, viewer, principal
        self._pool = pool.of(database_url) if is_pooled else None

    def within(self, seconds: float) -> "DirectClient":
        client = copy.copy(self)
        client._timeout = seconds
        return client

    def reading(self, viewer: str = "") -> "DirectClient":
        client = copy.copy(self)
        client._as_owner, client._role, client._viewer = False, "jarvis_reader", viewer
        return client

    @retry_without_newer_arguments
    def call(self, function: str, /, **arguments: Any) -> Any:
        patience = min(self._timeout, float(settings.get("timeout")))
        return json.loads(self.run(function, arguments, patience, lock_waits.limit()))

    def run(
        self,
        function: str,
        arguments: dict[str, Any],
        patience: float,
        lock_seconds: float | None,
        before_commit: Callable[[str, str | None], None] | None = None,
    ) -> str:
        """One call in a transaction of its own. Returns the result as JSON.

        `before_commit` gets that result, and the transaction's id if anything was written.
        """
        with as_jarvis_errors(self.url), self._transaction(patience, lock_seconds) as connection:
            result, transaction = _select(connection, function, arguments)
            if before_commit:
                before_commit(result, transaction)
            return result

    @contextmanager
    def _transaction(
        self, patience: float, lock_seconds: float | None
    ) -> Iterator[WatchedConnection]:
        role = None if self._as_owner else self._role
        begin = _begin(role, self._viewer, self._timeout, lock_seconds, self._principal)
        kept = self._begun_on_kept(begin, patience)
        connection = kept or log_in(self._database_url, patience)
        try:
            watch(connection, self._database_url, patience, longest=self._timeout)
            if not kept:
                connection.execute(begin)
            yield connection
            connection.commit()
        finally:
            self._release(connection)

    def _begun_on_kept(self, begin: str, patience: float) -> WatchedConnection | None:
        """None if no kept connection answers, or if its role may no longer log in."""
        if not (connection := self._pool and self._pool.take()):
            return None
        connection.patience, connection.grace = min(patience, _TRIAL_SECONDS), 0
        connection.is_at_work = None
        with suppress(psycopg.Error):
            cursor = connection.execute(begin)
            if cursor.nextset() and cursor.fetchall()[0][0]:
                return connection
        connection.close()
        return None

    def _release(self, connection: WatchedConnection) -> None:
        with suppress(psycopg.Error):
            if connection.info.transaction_status != TransactionStatus.ACTIVE:
                connection.rollback()
        if self._pool and connection.info.transaction_status == TransactionStatus.IDLE:
            self._pool.put(connection)
        else:
            connection.close()


@lru_cache(maxsize=64)  # composing a statement takes longer than Postgres does to run this one
def _begin(
    role: str | None, viewer: str, seconds: float, lock_seconds: float | None, principal: str
) -> str:
    is_reader = role == "jarvis_reader"
    values = {
        "statement_timeout": str(int(seconds * 1000)),
        "lock_timeout": lock_seconds and f"{lock_seconds:g}s",
        "request.headers": is_reader and json.dumps({"jarvis-viewer": viewer or None}),
        "request.jwt.claims": principal and json.dumps({"sub": principal}),
    }
    setting = sql.SQL("set_config({}, {}, true)")
    return _BEGIN.format(
        access=sql.SQL("READ ONLY" if is_reader else ""),
        settings=sql.SQL(", ").join(setting.format(*pair) for pair in values.items() if pair[1]),
        role=role,
    ).as_string()


@lru_cache(maxsize=256)
def _statement(function: str, *names: str) -> str:
    named = (
        sql.SQL("{} => {}").format(sql.Identifier(name), sql.Placeholder(name)) for name in names
    )
    statement = sql.SQL("select {}({})::text, pg_current_xact_id_if_assigned()::text")
    return statement.format(sql.Identifier("api", function), sql.SQL(", ").join(named)).as_string()


def _select(
    connection: WatchedConnection, function: str, arguments: dict[str, Any]
) -> tuple[str, str | None]:
    given = {
        name: Jsonb(value) if isinstance(value, dict | list) else value
        for name, value in arguments.items()
        if value is not None
    }
    statement = _statement(function, *given)
    try:
        [(result, transaction)] = connection.execute(statement, given).fetchall()
    except (psycopg.errors.UndefinedFunction, psycopg.errors.InvalidSchemaName) as error:
        if error.diag.context:  # raised inside the function, which therefore exists
            raise
        raise OutdatedError(function) from None
    return result or "null", transaction
