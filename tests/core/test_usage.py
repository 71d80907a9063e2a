"""Counts wait in a local file, and reach the spine exactly once."""

import subprocess
import sys
from pathlib import Path

import pytest

from jarvis_core import account
from jarvis_core.client import connect
from jarvis_core.errors import JarvisError, NotAllowedError, UnreachableError
from jarvis_core.usage import sending, tally

WRITER = """from jarvis_core.usage import tally
for _ in range(1500): tally.record("shop", "read", ["freeze.md"])"""


@pytest.fixture(autouse=True)
def at_the_machine(shop):
    with shop.inside():
        account.register()
        yield


def read_once(**more):
    tally.record("shop", "read", ["freeze.md"], **more)


def reads(team):
    return team.call("stats", project="shop")["memories"][0]["read"]


def kept():
    return Path(tally.file_of(account.name()))


class LosesTheAnswer:
    def call(self, function, **arguments):
        answer = connect().call(function, **arguments)
        if function == "record_usage":
            raise UnreachableError("The answer was lost.")
        return answer


def test_hooks_that_write_while_batches_are_sent_lose_nothing(team):
    writers = [subprocess.Popen([sys.executable, "-c", WRITER]) for _ in range(3)]
    while any(writer.poll() is None for writer in writers):
        sending.send(connect())
    sending.send(connect())
    assert reads(team) == 4500


def test_a_batch_whose_answer_was_lost_counts_once(team):
    for _ in range(3):
        read_once()
        sending.send_quietly(LosesTheAnswer())
    assert len(list(kept().parent.glob("*.batch"))) == 1
    sending.send(connect())
    assert reads(team) == 3
    assert [path.suffix for path in kept().parent.iterdir()] == [".lock"]


def test_a_damaged_line_or_an_odd_name_costs_no_other_count(team):
    read_once(session="a\0b", text="\ud800")
    for damage in (b'\n[1798380436, "sho', b"\n\0\0\xff", b"\n[1, 2]", b"\n{}"):
        with kept().open("ab") as file:
            file.write(damage)
        tally.record("shop", "read", ["caf\udce9.md", "\0.md", "freeze.md"])
    sending.send(connect())
    assert reads(team) == 5


def test_two_copies_of_a_hook_count_one_tool_call_once(team):
    for event in ("call-1", "call-1", "call-2", None, None):
        read_once(session="one", event=event)
    sending.send(connect())
    assert reads(team) == 4


def test_a_full_file_stops_growing_and_stats_says_so(team, shop, monkeypatch):
    monkeypatch.setattr(tally, "MOST_BYTES", 500)
    for _ in range(50):
        read_once()
    assert kept().stat().st_size < 600
    assert "lost counts" in shop.run("jarvis", "stats").stderr
    assert 0 < reads(team) < 50


def test_a_batch_that_the_spine_refuses_holds_up_no_other(team):
    kept().parent.mkdir()
    kept().write_text('[1, "shop", "one", -5, "read", [], null]')
    with pytest.raises(JarvisError, match="negative"):
        sending.send(connect())
    read_once()
    sending.send(connect())
    assert (reads(team), bool(sending.last_loss())) == (1, True)


def test_counts_wait_for_a_token_of_the_same_person_that_may_record(team, monkeypatch):
    def send_as(role, person):
        monkeypatch.setenv("JARVIS_TOKEN", team.token(role, person=person))
        sending.send(connect())

    send_as("reader", "cy")
    read_once()
    with pytest.raises(NotAllowedError):
        sending.send(connect())
    send_as("agent", "bo")
    assert reads(team) == 0
    send_as("agent", "cy")
    assert reads(team) == 1


def test_without_a_spine_recording_makes_no_home_and_never_fails(monkeypatch, tmp_path):
    monkeypatch.delenv("JARVIS_URL")
    (tmp_path / "file").touch()
    for home in ("none", "file"):
        monkeypatch.setenv("JARVIS_HOME", str(tmp_path / home))
        read_once()
    assert not (tmp_path / "none").exists()
