"""Applies the numbered migrations: forward only, checksummed, one transaction each."""

import hashlib
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import psycopg

from jarvis_core import packaged
from jarvis_core.direct import database
from jarvis_core.errors import JarvisError

OLDEST_POSTGRES = 15
_LOCK = int.from_bytes(b"jarvis")
_LEDGER = """
    create schema jarvis;
    create table jarvis.migrations (
        number integer primary key,
        name text not null,
        checksum text not null,
        applied_at timestamptz not null default now()
    );
"""


class Migration(NamedTuple):
    number: int
    name: str
    text: str

    @property
    def checksum(self) -> str:
        return _checksum(self.text)


@cache  # each step of a migration compares all the earlier ones again
def _checksum(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def migrations(folder: Path | None = None) -> list[Migration]:
    # Text mode folds CRLF, so a checkout's line endings do not change a checksum.
    return [
        Migration(int(path.name[:4]), path.name, path.read_text(encoding="utf-8"))
        for path in sorted((folder or packaged.folder("migrations")).glob("[0-9]*.sql"))
    ]


def migrate(database_url: str, folder: Path | None = None, *, dry_run: bool = False) -> list[str]:
    """Bring a database up to date, and return the names of the migrations that this took."""
    known = migrations(folder)
    applied: list[str] = []
    with database(database_url) as connection:
        _check_server(connection)
        if dry_run:
            return [migration.name for migration in _pending(connection, known)]
        while True:
            with connection.transaction():
                pending = _locked_pending(connection, known)
                if not pending:
                    return applied
                _apply(connection, pending[0], first=pending[0] == known[0])
            applied.append(pending[0].name)


def advance(
    connection: psycopg.Connection[Any],
    up_to: int | None = None,
    known: list[Migration] | None = None,
) -> None:
    """Migrate inside the caller's own transaction."""
    _check_server(connection)
    known = known or migrations()
    for migration in _locked_pending(connection, known):
        if up_to is None or migration.number <= up_to:
            _apply(connection, migration, first=migration == known[0])


def _locked_pending(connection: psycopg.Connection[Any], known: list[Migration]) -> list[Migration]:
    # The lock lasts for the transaction and not the session, so it works behind a pooler too.
    connection.execute("set local statement_timeout = 0")
    connection.execute("select pg_advisory_xact_lock(%s)", [_LOCK])
    return _pending(connection, known)


def _check_server(connection: psycopg.Connection[Any]) -> None:
    version = connection.info.server_version // 10000
    if version < OLDEST_POSTGRES:
        raise JarvisError(f"This is Postgres {version}.", f"Use {OLDEST_POSTGRES} or later.")
    if (encoding := connection.info.parameter_status("server_encoding")) != "UTF8":
        raise JarvisError(
            f"The database's encoding is {encoding}.", "Create it with UTF8 and a UTF-8 locale."
        )


def _check_roles(connection: psycopg.Connection[Any]) -> None:
    """Since Postgres 16, an owner cannot take on roles that another owner of the cluster made."""
    foreign = connection.execute(
        """select string_agg(rolname, ', ' order by rolname), quote_ident(current_user)
        from pg_roles
        where rolname in ('jarvis_writer', 'jarvis_oauth') and not pg_has_role(oid, 'usage')
            and not pg_has_role(oid, 'member with admin option')"""
    ).fetchone()
    if foreign and foreign[0] and connection.info.server_version >= 160000:
        roles, login = foreign
        raise JarvisError(
            f"Another login made the Jarvis roles on this server, and {login} may not use them.",
            f"As that login or a superuser, run `grant {roles} to {login}`. Then try again.",
        )


def _pending(connection: psycopg.Connection[Any], known: list[Migration]) -> list[Migration]:
    for one, other in pairwise(known):
        if one.number == other.number:  # two branches each added the next migration
            raise JarvisError(
                f"Migrations {one.name} and {other.name} have the same number.",
                "Renumber the newer one: run `make migration` with its NAME.",
            )
    ledger = "select from pg_tables where schemaname = 'jarvis' and tablename = 'migrations'"
    if not connection.execute(ledger).rowcount:
        return known
    by_number = {migration.number: migration for migration in known}
    for number, name, checksum in connection.execute(
        "select number, name, checksum from jarvis.migrations order by number"
    ).fetchall():
        if number not in by_number:
            raise JarvisError(
                f"The database has migration {name}, which is newer than this Jarvis.",
                "Upgrade Jarvis on this machine.",
            )
        if by_number.pop(number).checksum != checksum:
            raise JarvisError(
                f"Migration {name} was edited after it was applied to this database.",
                "Restore that file and put the change in a new migration.",
            )
    return list(by_number.values())


def _apply(connection: psycopg.Connection[Any], migration: Migration, *, first: bool) -> None:
    try:
        if first:
            _check_roles(connection)
            connection.execute(_LEDGER)
        connection.execute(migration.text.encode())
    except psycopg.Error as error:
        if error.sqlstate is None:
            raise
        offset = int(error.diag.statement_position or 0)
        line = migration.text.count("\n", 0, offset) + 1
        raise JarvisError(
            f"{migration.name}{f':{line}' if offset else ''}: {error.diag.message_primary}.",
            "Nothing of this migration was applied. It needs a login that owns the database "
            "and may create roles.",
        ) from None
    connection.execute(
        "insert into jarvis.migrations (number, name, checksum) values (%s, %s, %s)",
        [migration.number, migration.name, migration.checksum],
    )
    connection.execute("notify pgrst, 'reload schema'")
