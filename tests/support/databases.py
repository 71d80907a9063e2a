"""Fixtures for tests that need a database to themselves, on the cluster of the shared spine.

pytest-postgresql makes each from a template and drops it. It cannot start the cluster, since
Postgres refuses to run as root.
"""

from types import SimpleNamespace

import pytest
from pytest_postgresql import factories

from jarvis_core.local_state import HOST, LocalState
from jarvis_core.migrator import migrate
from tests.support.world import as_role


@pytest.fixture(scope="session")
def postgres_server(spine):
    """What `postgresql_noproc` asks of the fixture that it depends on."""
    return SimpleNamespace(
        host=HOST,
        port=spine.port,
        user="jarvis_admin",
        password=spine.passwords["admin"],
        options="",
        maintenance_dbname="postgres",
        template_dbname=None,
    )


def _hand_over(spine, name):
    """Gives the database to the spine's owner, who is no superuser, and returns their address."""
    with as_role(spine.database_url("admin", "postgres")) as admin:
        admin.execute(f'alter database "{name}" owner to jarvis_owner')
    return spine.database_url("owner", name)


def _migrate(dbname, **_):
    migrate(_hand_over(LocalState.in_use(), dbname))


empty_template = factories.postgresql_noproc(dbname="empty", depends_on="postgres_server")
migrated_template = factories.postgresql_noproc(
    dbname="migrated", depends_on="postgres_server", load=[_migrate]
)
empty_copy = factories.postgresql("empty_template")
migrated_copy = factories.postgresql("migrated_template")


@pytest.fixture
def empty_database(spine, empty_copy):
    """The owner's address of a database with nothing in it."""
    return _hand_over(spine, empty_copy.info.dbname)


@pytest.fixture
def migrated_database(spine, migrated_copy):
    """The owner's address of a database that has every migration, and no project."""
    return _hand_over(spine, migrated_copy.info.dbname)
