"""Sharing a handoff reveals its present text only."""

from datetime import UTC, datetime

from jarvis_core import migrator
from jarvis_core.direct import DirectClient, database
from tests.support.world import as_role


def save(client, shared=None, written_at=None, **sections):
    about = {"shared": shared, "written_at": written_at}
    return client.call("save_handoff", project="shop", sections=sections, **about)


def history(client):
    return [
        item["text"] for item in client.call("handoff", project="shop", history=True)["history"]
    ]


def test_a_teammate_reads_only_what_was_there_while_it_was_shared(team, shop):
    ada, bo = team.writer, team.client("reader")
    save(
        ada, now="Secret 1", questions=["Secret?"], done=[{"date": "2020-01-01", "text": "Secret"}]
    )
    save(ada, now="Secret 2", answered=["1"])
    ada.call("prune_handoff", project="shop")
    save(ada, now="Cart", shared=True)
    save(ada, now="Secret, and queued", written_at="2020-01-01")
    save(ada, now="Tax", shared=True)
    assert history(bo) == ["Cart"]
    assert bo.call("handoff", project="shop")["folded"] is None

    save(ada, now="Secret 3", shared=False)
    save(ada, now="Done", shared=True)
    assert len(history(ada)) == 8
    with as_role(team.login("reader")) as reader:
        assert reader.execute("select text from jarvis.handoff_items").fetchall() == [("Done",)]


def test_sharing_that_waited_out_an_outage_reveals_no_later_text(team, shop):
    save(team.writer, now="Cart")
    queued = datetime.now(UTC).isoformat()
    save(team.writer, now="Secret")
    assert not save(team.writer, shared=True, written_at=queued)["shared"]
    queued = datetime.now(UTC).isoformat()
    save(team.writer, shared=False)
    assert not save(team.writer, shared=True, written_at=queued)["shared"]


def test_an_upgrade_hides_the_history_of_a_handoff_that_was_shared(spine, empty_database):
    with database(empty_database) as owner, owner.transaction():
        migrator.advance(owner, up_to=55)  # release 0.1.0
    ada = DirectClient(empty_database, 60)
    bo = DirectClient(spine.database_url("reader", empty_database.rpartition("/")[2]), 60)
    ada.call("register_repository", names=["shop"], branch="main", checkout="here")
    save(ada, now="Secret")
    save(ada, now="Cart", shared=True)
    assert history(bo) == ["Secret"]
    assert bo.call("handoff", project="shop", branch="main")["now"] == "Cart"
    migrator.migrate(empty_database)
    assert (history(ada), history(bo)) == (["Secret"], [])
    assert bo.call("handoff", project="shop", branch="main")["now"] == "Cart"
