"""What the spine does with counts, and what `stats` says of them."""

import json
import secrets
from datetime import UTC, datetime, timedelta

import pytest

from jarvis_core.errors import JarvisError, NotAllowedError
from tests.support.world import as_role, hard_rule, memory


def ago(**period):
    return (datetime.now(UTC) - timedelta(**period)).isoformat()


def record(client, *uses, sessions=(), request=None):
    uses, sessions = ([{"project": "shop"} | row for row in rows] for rows in (uses, sessions))
    request = request or secrets.token_hex(8)
    return client.call("record_usage", uses=uses, sessions=sessions, request_id=request)


def counts(client, project="shop", **arguments):
    memories = client.call("stats", project=project, **arguments)["memories"]
    return {each["path"]: (each["delivered"], each["read"], each["guarded"]) for each in memories}


def test_counts_add_up_within_the_period_and_a_batch_counts_once(team):
    team.publish({"a.md": hard_rule("A"), "b.md": "B", "old.md": memory(status="superseded")})
    uses = [
        {"path": "a.md", "delivered": 2},
        {"path": "@shop/a.md", "guarded": 1, "at": "2999-01-01"},
        {"path": "a.md", "read": 5, "at": ago(days=40)},
        {"path": "README.md", "read": 1},
        {"path": "a.md", "read": 1, "project": "gone"},
    ]
    sessions = [
        {"session": "one", "bytes": 100, "at": ago(hours=3)},
        {"session": "one", "bytes": 200},
        {"session": "two", "bytes": 100},
        {"session": "long ago", "bytes": 9000, "at": ago(days=40)},
    ]
    agent = team.client("agent")
    for _ in range(2):
        record(agent, *uses, sessions=sessions, request="twice")
    record(agent, uses[0])
    assert counts(team.writer) == {"a.md": (4, 0, 1), "b.md": (0, 0, 0), "old.md": (0, 0, 0)}
    assert counts(team.writer, since=ago(days=50))["a.md"] == (4, 5, 1)
    assert counts(team.writer, since="2998-01-01")["a.md"] == (0, 0, 0)
    stats = team.client("reader").call("stats", project="shop")
    assert (stats["sessions"], stats["bytes_per_session"], stats["most_bytes"]) == (2, 200, 300)
    assert [each["retired"] for each in stats["memories"]] == [False, False, True]
    assert "README" not in json.dumps(team.fingerprint())


def test_a_reader_records_nothing_and_nobody_takes_counts_back(team):
    team.publish({"a.md": "A"})
    with pytest.raises(NotAllowedError):
        record(team.client("reader"), {"path": "a.md", "read": 1})
    with pytest.raises(JarvisError, match="negative"):
        record(team.writer, {"path": "a.md", "read": -1})


def test_counts_follow_a_rename_even_if_they_were_waiting(team):
    team.publish({"a.md": "Same text"})
    record(team.writer, {"path": "a.md", "read": 1})
    team.publish({"a.md": None, "b.md": "Same text"})
    record(team.writer, {"path": "a.md", "read": 1})
    assert counts(team.writer) == {"b.md": (0, 2, 0)}


def test_a_global_rule_counts_where_it_was_used_and_in_all_at_home(team):
    team.publish({"g.md": hard_rule("G"), "unused.md": hard_rule("U"), "soft.md": "S"}, "base")
    team.owner.call("set_project", project="base", is_global=True, workspace=team.name)
    for project in ("shop", "blog"):
        team.publish({"own.md": "Own"}, project)
        record(team.writer, {"project": project, "path": "@base/g.md", "delivered": 1})
    unused = dict.fromkeys(["own.md", "@base/unused.md"], (0, 0, 0))
    assert counts(team.writer) == {"@base/g.md": (1, 0, 0)} | unused
    assert counts(team.writer, "base")["g.md"] == (2, 0, 0)
    team.owner.call("remove_project", project="blog", workspace=team.name)
    assert counts(team.writer, "base")["g.md"] == (1, 0, 0)
    team.owner.call("remove_project", project="base", workspace=team.name)
    assert counts(team.writer) == {"own.md": (0, 0, 0)}


def test_a_private_memorys_counts_stay_private_even_once_it_is_shared(team):
    team.publish({"diary.md": "Diary"}, source="diary", shared=False)
    colleague = team.client("agent", person="bo")
    for client in (team.writer, colleague):
        record(client, {"path": "diary.md", "read": 1})
    assert (counts(team.writer), counts(colleague)) == ({"diary.md": (0, 1, 0)}, {})
    with as_role(team.login(person="bo")) as login:
        assert login.execute("select from jarvis.uses").fetchall() == []
    team.publish({"diary.md": None, "open.md": "Diary"}, source="diary", shared=False)
    team.publish({}, source="diary", shared=True)
    record(colleague, {"path": "diary.md", "read": 1})
    assert counts(colleague) == {"open.md": (0, 0, 0)}
