"""Backs a spine up into one file, and restores it into an empty one.

The file is a zip: a manifest, and each table in Postgres's COPY text format. It needs no pg_dump,
and names the migration it was made at, so that any later Jarvis can restore it and migrate on.
"""

import json
import os
import zipfile
import zlib
from graphlib import TopologicalSorter
from pathlib import Path
from typing import Any, NotRequired, TypedDict

import psycopg
from psycopg import sql

from jarvis_core import limits, migrator
from jarvis_core.connections.watched import sent
from jarvis_core.direct import database
from jarvis_core.errors import JarvisError

Connection = psycopg.Connection[Any]

_MANIFEST = "manifest.json"
# Vectors are left out: `jarvis embed` makes them again, and the next database may lack pgvector.
_TABLES = """
    select relname::text,
        array(select attname::text from pg_attribute
              where attrelid = class.oid and attnum > 0 and not attisdropped and attgenerated = ''
                  and attname not like 'embedding%' order by attnum),
        array(select parent.relname::text
              from pg_constraint inner join pg_class as parent on confrelid = parent.oid
              where conrelid = class.oid and confrelid <> conrelid)
    from pg_class as class
    where relnamespace = 'jarvis'::regnamespace and relkind = 'r' and relname <> 'migrations'
        and relname not like 'embedding%'
    order by relname
"""
_HOLDS_DATA = """
    select exists (select from jarvis.projects) or (select count(*) from jarvis.workspaces) > 1
        or exists (select from jarvis.kinds where not built_in)
        or exists (select from jarvis.relations where not built_in)
        or exists (select from jarvis.principals
                   where id not in (select principal_id from jarvis.logins))
"""
# The owner of this database may have another name than that of the one that was backed up.
_ADMIT_OWNER = """
    insert into jarvis.logins (login, workspace_id, principal_id)
    select session_user, workspace_id, id from jarvis.principals where name = 'owner'
    order by workspace_id limit 1 on conflict do nothing
"""


class Table(TypedDict):
    name: str
    columns: list[str]
    rows: int


class Manifest(TypedDict):
    migrations: list[tuple[int, str]]  # number and checksum
    tables: list[Table]
    sequences: dict[str, int | None]


class Summary(TypedDict):
    migration: int
    rows: dict[str, int]  # by table
    # After a restore: the private rows that went to `person`, and those that went to nobody.
    person: NotRequired[str]
    assigned: NotRequired[dict[str, int]]
    unclaimed: NotRequired[dict[str, int]]


def back_up(database_url: str, path: Path) -> Summary:
    if path.exists():
        raise JarvisError(f"{path} exists already.", "Choose another name, or delete it first.")
    if not path.parent.is_dir():
        raise JarvisError(f"{path.parent} is not a folder.", "Make it, or choose another.")
    partial = path.with_name(f".{path.name}.{os.urandom(4).hex()}.partial")
    try:
        with (
            open(partial, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file,
            database(database_url) as connection,
            connection.transaction(),
        ):
            # All tables are read at one moment. With row_security off, a policy that would hide
            # rows raises an error, so the backup cannot be incomplete.
            connection.execute(
                "set transaction isolation level repeatable read, read only; "
                "set local row_security = off; set local statement_timeout = 0; "
                "set local datestyle = iso"
            )
            with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=3) as archive:
                manifest = _write(connection, archive)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
    return _summary(manifest)


def restore(
    database_url: str, path: Path, *, person: str | None = None, is_local: bool = False
) -> Summary:
    """Runs in one transaction, so a restore that fails changes nothing.

    The private rows of a local spine's owner go to `person`. With none, they stay the owner's if
    this spine is local too, and are otherwise left unclaimed.
    """
    try:
        if path.exists() and not path.is_file():  # zipfile would read a device to its end
            raise ValueError("it is not a plain file")
        with zipfile.ZipFile(path) as archive:
            with archive.open(_MANIFEST) as entry:
                manifest: Manifest = json.loads(
                    limits.BACKUP_MANIFEST.read(entry.read, f"{path}: {_MANIFEST}")
                )
            with database(database_url) as connection, connection.transaction():
                connection.execute("set local row_security = off")
                _start_over(connection, manifest)
                try:
                    _load(connection, archive, manifest)
                except (psycopg.DataError, psycopg.IntegrityError) as error:
                    place = (error.diag.context or "a table").partition(":")[0]
                    cause = f"{place.removeprefix('COPY ')}: {error.diag.message_primary}"
                    raise ValueError(cause) from None
                migrator.advance(connection)
                settle = "select jarvis.settle_restore(%s, %s)"
                [(settled,)] = connection.execute(settle, [is_local, person]).fetchall()
    except (zipfile.BadZipFile, zlib.error, EOFError, LookupError, TypeError, ValueError) as error:
        raise JarvisError(
            f"{path} is not a whole Jarvis backup: {error}.", "Nothing was changed."
        ) from None
    summary = _summary(manifest)
    summary.update(settled)
    return summary


def _write(connection: Connection, archive: zipfile.ZipFile) -> Manifest:
    found = connection.execute(_TABLES).fetchall()
    columns = {name: names for name, names, _ in found}
    tables: list[Table] = []
    for name in TopologicalSorter({name: parents for name, _, parents in found}).static_order():
        rows = 0
        with (
            archive.open(f"{name}.copy", "w", force_zip64=True) as entry,
            connection.cursor().copy(_copy(name, columns[name], "to stdout")) as copy,
        ):
            for row in copy:
                entry.write(row)
                rows += 1
        tables.append({"name": name, "columns": columns[name], "rows": rows})
    sequences = "select sequencename, last_value from pg_sequences where schemaname = 'jarvis'"
    manifest: Manifest = {
        "migrations": connection.execute(
            "select number, checksum from jarvis.migrations order by number"
        ).fetchall(),
        "tables": tables,
        "sequences": dict(connection.execute(sequences).fetchall()),
    }
    archive.writestr(_MANIFEST, json.dumps(manifest, indent=1))
    return manifest


def _start_over(connection: Connection, manifest: Manifest) -> None:
    """Make the schema that the backup was taken from."""
    checksums = {migration.number: migration.checksum for migration in migrator.migrations()}
    if any(checksums.get(number) != checksum for number, checksum in manifest["migrations"]):
        raise JarvisError("The backup is from a newer, or a changed, Jarvis.", "Upgrade Jarvis.")
    migrator.advance(connection)
    connection.execute("lock table jarvis.workspaces, jarvis.projects, jarvis.principals")
    if connection.execute(_HOLDS_DATA).fetchall()[0][0]:
        raise JarvisError(
            "This spine holds data, and a restore never overwrites any.",
            "Restore into an empty one: a new database, or a new JARVIS_HOME after `jarvis up`.",
        )
    connection.execute("drop schema api, jarvis cascade")
    migrator.advance(connection, up_to=manifest["migrations"][-1][0])


def _load(connection: Connection, archive: zipfile.ZipFile, manifest: Manifest) -> None:
    def for_each_table(statement: str) -> None:
        for table in manifest["tables"]:
            connection.execute(sql.SQL(statement).format(sql.Identifier("jarvis", table["name"])))

    # Our triggers would write history anew. Foreign keys stay on.
    for_each_table("alter table {} disable trigger user")
    for_each_table("delete from {} where true")  # the rows that the migrations seeded
    for table in manifest["tables"]:
        with (
            archive.open(f"{table['name']}.copy") as entry,
            connection.cursor().copy(_copy(table["name"], table["columns"], "from stdin")) as copy,
        ):
            place = f"{archive.filename}: a line of {entry.name}"
            while rows := entry.read(1 << 20):
                copy.write(rows + limits.BACKUP_ROW.read(entry.readline, place))
                connection.wait(sent(connection))
    for_each_table("alter table {} enable trigger user")
    for_each_table("analyze {}")
    for name, value in manifest["sequences"].items():
        connection.execute("select setval(to_regclass('jarvis.' || %s), %s)", [name, value])
    connection.execute(_ADMIT_OWNER)


def _copy(table: str, columns: list[str], direction: str) -> sql.Composed:
    names = sql.SQL(", ").join(map(sql.Identifier, columns))
    return sql.SQL("copy {} ({}) " + direction).format(sql.Identifier("jarvis", table), names)


def _summary(manifest: Manifest) -> Summary:
    rows = {table["name"]: table["rows"] for table in manifest["tables"]}
    return {"migration": manifest["migrations"][-1][0], "rows": rows}
