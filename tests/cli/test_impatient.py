"""A push goes through whatever the spine is waiting for, and slow work is still published."""

import time
from contextlib import closing, contextmanager

import pytest

from jarvis_cli.publishing.impatient import Impatient
from jarvis_core import lock_waits
from jarvis_core.direct import DirectClient
from jarvis_core.errors import BusyError, UnreachableError
from jarvis_core.files import locked
from jarvis_core.postgrest import PostgrestClient
from tests.support.line import Line
from tests.support.world import as_role, hard_rule, paths


@contextmanager
def holding(team, statement):
    with as_role(team.spine.database_url("owner")) as blocker, blocker.transaction():
        blocker.execute(statement)
        yield


def test_a_held_lock_delays_no_push_and_the_next_sync_catches_up(team, repo):
    locks = {
        "clone": locked(repo.root / ".git/jarvis/sync.lock"),
        "workspace": holding(team, f"select jarvis.lock_workspace({team.id})"),
    }
    for name, lock in locks.items():
        repo.commit({f"memory/{name}.md": hard_rule(name)})
        with lock:
            said = repo.run("timeout", "30", "git", "push", "origin", "HEAD").stderr
            assert not team.sql("select from pg_locks where not granted")
        assert "is busy" in said
        assert "The next sync catches up" in said
    repo.jarvis("sync")
    assert {f"memory/{name}.md" for name in locks} <= set(paths(team.call("list", project="shop")))


def test_the_long_calls_of_a_push_wait_for_no_lock_on_either_transport(team, repo):
    branch = {"project": "shop", "branch": "idea"}
    team.call("save_drafts", **branch, files=[{"path": "memory/gone.md"}])
    calls = {
        "drafts": lambda client: client.call("save_drafts", **branch, keep=[]),
        "edges": lambda client: client.call("preview_drafts", **branch),
        "revisions": lambda client: team.publish({"a.md": "A"}, client=client),
    }
    for client in (team.writer, DirectClient(team.login(), 60)):
        for table, call in calls.items():
            with (
                holding(team, f"lock table jarvis.{table}"),
                lock_waits.at_most(0.05),
                pytest.raises(BusyError),
            ):
                call(client.within(10))


@pytest.fixture
def line(spine):
    with closing(Line(spine.postgrest_port)) as made:
        yield made


@pytest.fixture
def impatient(team, line, monkeypatch):
    monkeypatch.setattr("jarvis_cli.publishing.impatient._CHECK_EVERY", 0.1)
    return Impatient(PostgrestClient(f"http://127.0.0.1:{line.port}", team.token(), "", 15))


def test_a_slow_write_is_waited_for_while_the_spine_answers(team, impatient, monkeypatch):
    call = PostgrestClient.call

    def slowly(self, function, /, **arguments):
        time.sleep(1.2 if function == "publish" else 0)
        return call(self, function, **arguments)

    monkeypatch.setattr(PostgrestClient, "call", slowly)
    monkeypatch.setattr("jarvis_cli.publishing.impatient.PATIENCE", 1)
    assert team.publish({"a.md": "A"}, client=impatient).added == 1


def test_a_spine_that_goes_silent_during_a_write_is_left_alone_from_then_on(
    impatient, line, monkeypatch
):
    monkeypatch.setattr("jarvis_cli.publishing.impatient.PATIENCE", 0.2)
    line.silent_from = b"POST"
    with pytest.raises(UnreachableError, match=r"no answer in 0\.2 s"):
        impatient.within(120).call("projects")
    line.silent_from = None
    with pytest.raises(UnreachableError):
        impatient.call("projects")
