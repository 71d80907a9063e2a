"""A migrated database that nothing has used yet, in a local cluster. It is dropped after use."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import psycopg

from jarvis_core.direct import DirectClient
from jarvis_core.local_state import LocalState
from jarvis_core.migrator import migrate
from jarvis_sync.publishing.folder_source import sync_folder
from jarvis_sync.publishing.plan import Report

_TEMPLATE = "fresh_template"
# As on Supabase: two public roles, which get whatever the owner makes in schema `public`.
_PUBLIC_ROLES = """
    do $$ begin
        create role anon; create role authenticated;
    exception when duplicate_object then null; end $$;
    alter default privileges for role jarvis_owner in schema public
        grant all on tables to anon, authenticated;
    alter default privileges for role jarvis_owner in schema public
        grant all on functions to anon, authenticated;
"""


class Fresh:
    project = "shop"

    def __init__(self, cluster: LocalState, name: str, folder: Path) -> None:
        self._cluster, self._name, self._folder = cluster, name, folder
        self.reader = DirectClient(self.url("reader"), 60)
        self.writer = DirectClient(self.url("writer"), 60)

    def url(self, role: str) -> str:
        return self._cluster.database_url(role, self._name)

    def sync(self, files: dict[str, str]) -> Report:
        for name, text in files.items():
            (self._folder / name).write_text(text)
        return sync_folder(self.writer, self._folder, self.project, shared=True)

    def sql(self, statement: str, role: str = "jarvis_owner") -> list[tuple[Any, ...]]:
        with psycopg.connect(self.url("admin"), autocommit=True) as connection:
            connection.execute(f"set session authorization {role}".encode())
            cursor = connection.execute(statement.encode())
            return cursor.fetchall() if cursor.description else []

    def refusal(self, statement: str, role: str = "jarvis_owner") -> str | None:
        """The SQLSTATE with which a statement is refused."""
        try:
            self.sql(statement, role)
        except psycopg.Error as error:
            if error.sqlstate is None or error.sqlstate in ("42601", "42P01", "42703"):
                raise  # the failure was not a refusal by the database
            return error.sqlstate
        return None

    def count(self, table: str) -> int:
        return int(self.sql(f"select count(*) from jarvis.{table}")[0][0])

    def relations(self, *kinds: str) -> list[str]:
        found = self.sql(
            "select oid::regclass::text, relkind::text from pg_class "
            "where relnamespace = 'jarvis'::regnamespace"
        )
        return [name for name, kind in found if kind in kinds]

    def all_rows(self) -> list[tuple[Any, ...]]:
        """Every row with the transaction that wrote it, so that even an identical rewrite shows."""
        parts = (f"select t.xmin::text, t::text from {name} t" for name in self.relations("r"))
        return sorted(self.sql(" union all ".join(parts)))


@contextmanager
def fresh_database(cluster: LocalState, folder: Path) -> Iterator[Fresh]:
    name = f"fresh_{secrets.token_hex(4)}"
    with psycopg.connect(cluster.database_url("admin"), autocommit=True) as admin:
        # Copying a migrated database takes a tenth of the time of migrating one.
        if not admin.execute("select from pg_database where datname = %s", [_TEMPLATE]).rowcount:
            admin.execute(f"create database {_TEMPLATE} owner jarvis_owner".encode())
        template = Fresh(cluster, _TEMPLATE, folder)
        template.sql(_PUBLIC_ROLES, "jarvis_admin")
        migrate(template.url("owner"))
        admin.execute(f"create database {name} owner jarvis_owner template {_TEMPLATE}".encode())
        try:
            yield Fresh(cluster, name, folder)
        finally:
            admin.execute(f"drop database {name} with (force)".encode())
