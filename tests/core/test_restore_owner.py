"""A local spine's private rows go only to the person whom the owner names."""

import pytest

from jarvis_core import backup
from jarvis_core.direct import DirectClient
from jarvis_core.errors import JarvisError
from jarvis_sync.publishing.folder_source import sync_folder
from tests.support.release import RELEASES, copy_replacing
from tests.support.world import as_role, paths, write_files


@pytest.fixture
def personal(tmp_path):
    """Release 0.1.0's backup of a local spine, with its handoff made private."""
    path = tmp_path / "personal.backup"
    copy_replacing(RELEASES / "0.1.0.backup", path, {"\towner\tt\t": "\towner\tf\t"})
    return path


@pytest.fixture
def ci(spine, empty_database):
    """The writer's login of the database that is restored into."""
    return DirectClient(spine.database_url("writer", empty_database.rpartition("/")[2]), 60)


def become(database_url, person):
    with as_role(database_url) as owner:
        owner.execute(
            """update jarvis.principals set person = %s
               where id = (select principal_id from jarvis.logins where login = 'jarvis_writer')""",
            [person],
        )


def now(client, **place):
    return client.call("handoff", project="shop", **place)["now"]


def test_on_a_teams_spine_they_wait_for_the_owner_to_name_someone(
    laptop, empty_database, personal, ci
):
    laptop.env["JARVIS_DATABASE_URL"] = empty_database
    said = laptop.run("jarvis", "db", "restore", personal).stderr
    assert "unclaimed: 1 handoff" in said
    assert now(ci) == now(DirectClient(empty_database, 60)) == ""
    with pytest.raises(JarvisError, match="cannot be the name of a person"):
        DirectClient(empty_database, 60, as_owner=True).call(
            "create_principal", name="(unclaimed)", role="reader"
        )

    become(empty_database, "ada")
    ci.call("save_handoff", project="shop", sections={"now": "Since the move"}, branch="main")
    assert laptop.jarvis("db", "assign", "ada")["assigned"] == {"handoffs": 1}
    assert now(ci) == "Since the move"
    assert now(ci, branch="restored").startswith("At ")


def test_on_a_local_spine_they_stay_and_from_there_go_to_the_named_person(
    empty_database, personal, ci, tmp_path
):
    assert "unclaimed" not in backup.restore(empty_database, personal, is_local=True)
    assert now(ci).startswith("At ")
    sync_folder(ci, write_files(tmp_path / "diary", {"diary.md": "Private"}), "shop")
    backup.back_up(empty_database, tmp_path / "again")
    with as_role(empty_database) as owner:
        owner.execute("drop schema api, jarvis cascade")

    restored = backup.restore(empty_database, tmp_path / "again", person="ada")
    assert restored["assigned"] == {"handoffs": 1, "folders": 1}
    for person, reads in (("owner", False), ("ada", True)):
        become(empty_database, person)
        assert ("diary.md" in paths(ci.call("list", project="shop"))) is bool(now(ci)) is reads
