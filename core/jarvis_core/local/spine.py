"""`up` and `down`. Every step can be repeated, so a start that was cut short is run again."""

import getpass
import os
import shutil
import socket
import sys
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from psycopg import sql

from jarvis_core import backup, settings, tie, tokens
from jarvis_core.direct import database
from jarvis_core.errors import JarvisError
from jarvis_core.files import locked
from jarvis_core.local import cluster, gateway
from jarvis_core.local_state import DATABASE, LocalState, postgrest_binary
from jarvis_core.migrator import migrate
from jarvis_core.postgrest import PostgrestClient
from jarvis_core.relay import process as relays


def up() -> LocalState:
    with _lock():
        return _start(LocalState.load() or cluster.plan().save())


def revive() -> LocalState:
    """Start the spine after a reboot, unless `jarvis down` has stopped it meanwhile."""
    with _lock():
        return _start(LocalState.in_use())


def down(*, delete: bool = False) -> bool:
    """Stop the relays and the spine, and say whether there was a spine."""
    relays.stop_all()
    if LocalState.load() is None:
        return False
    with _lock():
        if state := LocalState.load():
            cluster.stop(gateway.stop(state._replace(stopped=True)))
            if delete:
                with suppress(FileNotFoundError):
                    shutil.rmtree(state.directory)
                state.path().unlink()
                if not settings.is_remote():  # or hooks would prefer its last rules to git's
                    for folder in ("snapshots", "guards", "recall"):
                        shutil.rmtree(settings.in_home(folder), ignore_errors=True)
    return True


@contextmanager
def throwaway(**overrides: str) -> Iterator[LocalState]:
    """A temporary spine. This process and its children use it in place of the configured one."""
    before, folder = dict(os.environ), tie.folder()
    with TemporaryDirectory(prefix="jarvis-") as home:
        for name in settings.CONNECTION:
            os.environ.pop(f"JARVIS_{name.upper()}", None)
        os.environ.update({f"JARVIS_{name.upper()}": value for name, value in overrides.items()})
        os.environ["JARVIS_HOME"] = home
        if tie.in_force() is not None:
            tie.enter(tie.MACHINE)
        try:
            yield up()
        finally:
            down(delete=True)
            tie.enter(folder)
            os.environ.clear()
            os.environ.update(before)


def restore(path: Path, *, person: str | None = None) -> backup.Summary:
    with _lock():
        state = _start(LocalState.load() or cluster.plan().save())
        restored = backup.restore(state.database_url("owner"), path, person=person, is_local=True)
        _start(state._replace(token="").save())  # the restore replaced the token's principal
    return restored


def upgrade(*, dry_run: bool) -> list[str]:
    """Migrates the local spine, and returns the names of the migrations that it lacked.

    It does not call `revive`, which would apply them first.
    """
    with _lock():
        last = LocalState.in_use()
        state = cluster.start(last)
        if state.port != last.port:  # PostgREST would keep using the old port
            state = gateway.stop(state)
        if dry_run:
            return migrate(state.database_url("owner"), dry_run=True)
        return _migrate(state)


def _migrate(state: LocalState) -> list[str]:
    """A spine that has been in use is backed up first."""
    owner = state.database_url("owner")
    if state.token and migrate(owner, dry_run=True):
        path = settings.in_home("backups") / time.strftime("%Y-%m-%dT%H%M%S.backup")
        path.parent.mkdir(exist_ok=True)
        backup.back_up(owner, path)
        print(f"Upgrading the local spine. As it was, it is in {path}.", file=sys.stderr)
    return migrate(owner)


def _lock() -> AbstractContextManager[None]:
    settings.home().mkdir(mode=0o700, parents=True, exist_ok=True)
    return locked(settings.in_home("local.lock"))


def _start(state: LocalState) -> LocalState:
    last_port = state.port
    state = cluster.start(state._replace(stopped=False))
    if not state.token:
        _create_database(state)
    _offer_vectors(state)
    migrated = _migrate(state)
    if not state.token:
        state = _enrol(state)
    state.save()
    binary = postgrest_binary()
    if binary is None:
        return gateway.stop(state)
    if not migrated and state.port == last_port and _gateway_answers(state):
        return state
    return gateway.start(state, binary)


def _gateway_answers(state: LocalState) -> bool:
    with suppress(JarvisError):
        if gateway.running(state):
            return bool(PostgrestClient(str(state.url), state.token, "", 2).call("status"))
    return False


def _create_database(state: LocalState) -> None:
    """The owner is no superuser, just as on a hosted Postgres."""
    with database(state.database_url("admin", "postgres")) as admin:
        if not admin.execute("select from pg_roles where rolname = 'jarvis_owner'").rowcount:
            create = sql.SQL("create role jarvis_owner login createrole password {}")
            admin.execute(create.format(state.passwords["owner"]))
        if not admin.execute("select from pg_database where datname = %s", [DATABASE]).rowcount:
            create = sql.SQL("create database {} owner jarvis_owner")
            admin.execute(create.format(sql.Identifier(DATABASE)))


def _offer_vectors(state: LocalState) -> None:
    """Only a superuser may create pgvector, which can be installed long after the first start."""
    with database(state.database_url("admin")) as admin:
        waiting = "select from pg_available_extensions where name = 'vector'"
        if admin.execute(f"{waiting} and installed_version is null").rowcount:
            admin.execute("create extension vector")


def _enrol(state: LocalState) -> LocalState:
    """Gives the SQL logins their passwords, and signs tokens for their principals."""
    with database(state.database_url("admin")) as admin:
        for role in ("authenticator", "reader", "writer", "oauth"):
            alter = sql.SQL("alter role {} password {}")
            admin.execute(alter.format(sql.Identifier(f"jarvis_{role}"), state.passwords[role]))
        [(principal,)] = admin.execute(
            """update jarvis.principals set name = %s
               where id = (select principal_id from jarvis.logins where login = 'jarvis_writer')
               returning id""",
            [f"{_user()}@{socket.gethostname()}"],
        ).fetchall()
        principals = dict(admin.execute("select login, principal_id from jarvis.logins").fetchall())
    return state._replace(
        token=tokens.sign(state.jwt_secret, principal, "writer"),
        reader_token=tokens.sign(state.jwt_secret, principals["jarvis_reader"], "reader"),
        oauth_token=tokens.sign(state.jwt_secret, principals["jarvis_oauth"], "oauth"),
    )


def _user() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user often has no name
        return str(os.getuid())
