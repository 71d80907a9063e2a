import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from jarvis_core import packaged
from jarvis_core.errors import JarvisError
from jarvis_core.migrator import migrate, migrations
from tests.support.world import as_role

NAMES = [migration.name for migration in migrations()]


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(packaged.folder("migrations"), tmp_path / "migrations")


def test_two_migrators_at_once_apply_each_migration_once(empty_database):
    assert migrate(empty_database, dry_run=True) == NAMES
    with ThreadPoolExecutor() as pool:
        first, second = pool.map(migrate, [empty_database] * 2)
    assert sorted(first + second) == NAMES
    assert migrate(empty_database) == []


def test_an_edited_migration_is_refused(spine, folder):
    (folder / NAMES[1]).write_text("-- edited\n")
    with pytest.raises(JarvisError, match=f"{NAMES[1]} was edited"):
        migrate(spine.database_url("owner"), folder)


def test_a_database_newer_than_the_client_is_refused(spine, folder):
    (folder / NAMES[-1]).unlink()
    with pytest.raises(JarvisError, match="newer than this Jarvis"):
        migrate(spine.database_url("owner"), folder)


def test_a_failing_migration_is_named_and_leaves_nothing(empty_database, folder):
    (folder / "9999_bad.sql").write_text("create table jarvis.half ();\nselect nonsense;\n")
    with pytest.raises(JarvisError, match=r"9999_bad\.sql:2: column"):
        migrate(empty_database, folder)
    with as_role(empty_database) as owner:
        assert owner.execute("select to_regclass('jarvis.half')").fetchone() == (None,)
    assert migrate(empty_database) == []
