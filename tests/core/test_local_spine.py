"""The spine of one laptop, through the commands that a user has."""

import json
import os
import shutil
import signal
import socket
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psycopg
import pytest

from jarvis_core import packaged
from jarvis_core.local import spine
from tests.support.local import crash, processes, state
from tests.support.world import Machine, hard_rule, paths


def set_up(laptop):
    repo = laptop.repository()
    repo.commit({"memory/a.md": hard_rule("No deploys on Friday")})
    assert repo.jarvis("init")["transport"] == "postgrest"
    return repo


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """A new spine takes seconds, so these tests share one, and each leaves it running."""
    machine = Machine(tmp_path_factory.mktemp("local") / "home")
    try:
        yield set_up(machine)
    finally:
        machine.jarvis("down", "--delete")


def test_it_is_closed_to_other_users_and_other_machines(project):
    laptop = project.machine
    now = state(laptop)
    assert (laptop.home / "jarvis/local.json").stat().st_mode & 0o077 == 0
    assert Path(now["directory"]).stat().st_mode & 0o077 == 0
    with pytest.raises(psycopg.OperationalError, match="password"):
        psycopg.connect(f"postgresql://jarvis_owner@127.0.0.1:{now['port']}/jarvis")
    with psycopg.connect(laptop.jarvis("db", "url", "--role", "reader")["url"]) as reader:
        facts = "select path, lower('É'), current_setting('listen_addresses') from jarvis.memories"
        assert reader.execute(facts).fetchall() == [("memory/a.md", "é", "127.0.0.1")]
    listening = [c for c in processes(laptop)[0].net_connections() if c.status == "LISTEN"]
    assert {connection.laddr.ip for connection in listening} == {"127.0.0.1"}


def test_down_stays_down_and_up_finds_the_data_even_with_its_ports_taken(project):
    laptop = project.machine
    live = project.context()
    laptop.jarvis("down")
    assert "`jarvis up` starts it" in project.fails("rules", status=3)
    assert "snapshot of" in project.context()
    assert project.context().endswith(live)
    with (
        socket.create_server(("127.0.0.1", state(laptop)["port"])),
        socket.create_server(("127.0.0.1", state(laptop)["postgrest_port"])),
    ):
        laptop.jarvis("up")
        assert paths(project.jarvis("rules")) == ["memory/a.md"]


def test_after_a_reboot_a_command_starts_it_though_its_pids_are_taken(project):
    laptop = project.machine
    crash(processes(laptop))
    pid_file = Path(state(laptop)["directory"], "data/postmaster.pid")
    pid_file.write_text(f"{os.getpid()}\n" + pid_file.read_text().partition("\n")[2])
    stale = json.dumps(state(laptop) | {"postgrest_pid": os.getpid()})
    (laptop.home / "jarvis/local.json").write_text(stale)
    assert paths(project.jarvis("rules")) == ["memory/a.md"]


def test_after_a_reboot_the_hook_answers_from_its_snapshot_and_starts_it(project, monkeypatch):
    crash(processes(project.machine))
    monkeypatch.setitem(project.machine.env, "JARVIS_CATCH_UP", "yes")
    assert "snapshot of" in project.context()
    deadline = time.monotonic() + 60
    while "snapshot of" in project.context():
        assert time.monotonic() < deadline
        time.sleep(0.2)


def test_a_silent_spine_gets_the_snapshot_and_blocks_no_commit(project):
    laptop = project.machine
    processes(laptop)[0].send_signal(signal.SIGSTOP)
    answer = project.startup()
    assert "snapshot of" in answer["hookSpecificOutput"]["additionalContext"]
    assert "No deploys on Friday" in answer["hookSpecificOutput"]["additionalContext"]
    assert "snapshot" in answer["systemMessage"]
    assert "no answer" in project.run("git", "commit", "--allow-empty", "-m", "Go on").stderr
    laptop.jarvis("up")
    assert "snapshot" not in project.context()


def test_without_postgrest_it_goes_direct_and_uses_one_once_it_is_there(laptop):
    missing = {"JARVIS_POSTGREST": str(laptop.home / "nothing")}
    with ThreadPoolExecutor() as pool:
        ups = list(pool.map(lambda _: laptop.run("jarvis", "up", env=missing), range(2)))
    assert all("(direct)" in up.stdout and "brew install postgrest" in up.stderr for up in ups)
    assert laptop.jarvis("status")["transport"] == "postgrest"

    directory = Path(state(laptop)["directory"])
    laptop.jarvis("down", "--delete")
    assert not directory.exists()
    assert "No spine is set up" in laptop.fails("status", status=3)


def test_init_migrates_an_empty_database_of_the_users_own(laptop, empty_database):
    laptop.env["JARVIS_DATABASE_URL"] = empty_database
    repo = laptop.repository()
    repo.commit({"memory/a.md": hard_rule("A")})
    outcome = repo.jarvis("init")
    assert (outcome["transport"], outcome["rules"]) == ("direct", 1)
    assert not (laptop.home / "jarvis/local.json").exists()


def test_an_upgrade_backs_up_first(laptop, tmp_path, monkeypatch):
    project = set_up(laptop)
    newer = shutil.copytree(packaged.folder("migrations"), tmp_path / "migrations")
    (newer / "9999_later.sql").write_text("create table jarvis.later ();")
    monkeypatch.setattr(packaged, "folder", lambda _: newer)
    monkeypatch.setenv("JARVIS_HOME", laptop.env["JARVIS_HOME"])
    spine.up()
    spine.up()
    [backup] = laptop.home.glob("jarvis/backups/*")
    with zipfile.ZipFile(backup) as archive:
        assert b"No deploys on Friday" in archive.read("revisions.copy")
        assert "later.copy" not in archive.namelist()
    assert paths(project.jarvis("rules")) == ["memory/a.md"]
    assert "newer than this Jarvis" in laptop.fails("db", "migrate", "--dry-run")
