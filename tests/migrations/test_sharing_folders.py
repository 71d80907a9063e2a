"""Sharing a folder reveals its present text only."""

import json

import pytest

from jarvis_core import migrator
from jarvis_core.direct import DirectClient, database
from jarvis_core.errors import JarvisError, NotFoundError
from jarvis_sync.publishing import publish
from jarvis_sync.publishing.folder_source import sync_folder
from tests.support.world import as_role, hard_rule, memory, paths, write_files

PRIVATE = {
    "plan.md": hard_rule("Secret plan", "Stays\nSecret line", rests_on="secret-gone"),
    "secret-gone.md": "Secret file",
    "secret-name.md": "A file that is renamed",
    "old.md": hard_rule("Old"),
}
CLEANED = {
    "plan.md": hard_rule("Plan", "Stays\nPublic line", supersedes="old"),
    "secret-gone.md": None,
    "secret-name.md": None,
    "named.md": "A file that is renamed",
}


def everything_read(client):
    """What each way of reading says about each memory that there may have been."""
    here = {"project": "shop"}
    said = [client.call(name, **here) for name in ("log", "export_memories", "export_graph")]
    said.append(client.call("search", **here, query="secret"))
    said.append(client.call("mcp_history", **here, max_results=99, max_lines=99))
    for moment in {None, *(revision["at"] for revision in said[0])}:
        said.append(client.call("mcp_rules", **here, as_of=moment))
        for target in {f"id:{revision['id']}" for revision in said[0]}:
            try:
                said.append(client.call("show", **here, target=target, as_of=moment))
            except NotFoundError:
                continue
    return json.dumps(said).lower()


def rows_read(url):
    """Every row that a SQL login may select."""
    tables = """select oid::regclass::text from pg_class
                where relnamespace = 'jarvis'::regnamespace and relkind in ('r', 'v')
                    and has_table_privilege(oid, 'select') and relname <> 'migrations'"""
    with as_role(url) as reader:
        names = [name for (name,) in reader.execute(tables).fetchall()]
        return str([reader.execute(f"select t::text from {n} t").fetchall() for n in names]).lower()


def test_a_teammate_finds_no_earlier_text_and_the_owner_keeps_it(team):
    bo, here = team.client("reader"), {"project": "shop"}
    team.publish(PRIVATE, shared=False)
    before = team.call("log", **here)
    team.publish(CLEANED, shared=True)
    assert "secret" not in everything_read(bo) + rows_read(team.login("reader"))
    for target in ("secret-gone", *(f"id:{r['id']}" for r in before if "gone" in r["path"])):
        with pytest.raises(NotFoundError):
            bo.call("log", **here, target=target)
    assert {revision["change"] for revision in bo.call("log", **here)} == {"added"}
    assert "secret file" in everything_read(team.writer)
    assert [r["change"] for r in team.call("log", **here, target="plan")] == ["updated", "added"]

    team.publish({"plan.md": hard_rule("Plan", "Stays\nLater line"), "named.md": None})
    assert [line["text"] for line in bo.call("blame", **here, target="plan")] == [
        "Stays",
        "Later line",
    ]
    shared_at = bo.call("log", **here, target="plan")[-1]["at"]
    assert paths(bo.call("rules", **here, as_of=shared_at)) == ["plan.md"]
    assert bo.call("log", **here, target="named")[0]["change"] == "deleted"

    team.publish({"plan.md": "Secret again"}, shared=False)
    team.publish({"plan.md": "Public again"}, shared=True)
    assert "secret" not in everything_read(bo) + rows_read(team.login("reader"))
    assert len(team.call("log", **here, target="plan")) == 5


def test_a_file_that_cannot_be_read_is_not_shared_with_its_earlier_text(team):
    team.publish({"plan.md": "Secret"}, shared=False)
    with pytest.raises(JarvisError, match=r"plan\.md:2: .* earlier text"):
        team.publish({"plan.md": memory("Public", tier="hrad")}, shared=True)
    assert team.client("reader").call("list", project="shop") == []


def test_a_folder_is_private_before_the_first_batch_of_private_text(team, monkeypatch):
    team.publish({"a.md": "Public"})
    bo, seen = team.client("reader"), []
    monkeypatch.setattr(publish, "BATCH_FILES", 1)
    monkeypatch.setattr(
        publish, "counter", lambda *_: lambda _: seen.append(bo.call("list", project="shop"))
    )
    team.publish({"b.md": "Secret", "c.md": "Secret"}, shared=False)
    assert seen == [[], []]


def test_an_upgrade_hides_the_history_of_a_folder_that_was_shared(spine, empty_database, tmp_path):
    with database(empty_database) as owner, owner.transaction():
        migrator.advance(owner, up_to=55)  # release 0.1.0
    url = spine.database_url("reader", empty_database.rpartition("/")[2])
    ada, bo = DirectClient(empty_database, 60), DirectClient(url, 60)
    sync_folder(ada, write_files(tmp_path, PRIVATE), "shop")
    sync_folder(ada, write_files(tmp_path, CLEANED), "shop", shared=True)
    log = ada.call("log", project="shop")
    assert "secret" in everything_read(bo)
    migrator.migrate(empty_database)
    assert "secret" not in everything_read(bo) + rows_read(url)
    assert ada.call("log", project="shop") == log
    assert len(bo.call("blame", project="shop", target="plan")) == 2
