"""Each part is killed, silenced or run twice. No reader sees half of it, and the next run mends all."""

import os
import shutil
import signal
import subprocess
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from jarvis_cli.commands import db
from jarvis_core import packaged
from jarvis_core.client import connect
from jarvis_sync.publishing.publish import BATCH_FILES
from tests.support.local import crash, processes, state
from tests.support.world import Machine, as_role, hard_rule, write_files

FILES = 30


@pytest.fixture(scope="module")
def repo(tmp_path_factory):
    machine = Machine(tmp_path_factory.mktemp("drills") / "home")
    try:
        clone = machine.repository("shop", machine.forge())
        clone.jarvis("init")
        clone.land({f"memory/{n}.md": hard_rule(f"Rule {n}", "start") for n in range(FILES)})
        yield clone
    finally:
        machine.jarvis("down", "--delete")


def launch(machine, *arguments, cwd=None):
    return subprocess.Popen(
        ["jarvis", *map(str, arguments)],
        cwd=cwd or machine.home,
        env=machine.env,
        stderr=subprocess.PIPE,
        text=True,
        # A shell's background job ignores Ctrl-C, and would hand that down.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )


def wait_until_held_up(owner, sync):
    deadline = time.monotonic() + 60
    while not owner.execute("select from pg_locks where not granted").rowcount:
        assert sync.poll() is None, sync.stderr.read()
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.mark.parametrize("victim", ["sync", "ctrl-c", "postgrest", "postgres"])
def test_a_publish_that_is_killed_is_all_or_nothing(repo, victim):
    url = repo.jarvis("db", "url")["url"]
    bodies = "select distinct body from jarvis.memories"
    commit = repo.commit({f"memory/{n}.md": hard_rule(f"Rule {n}", victim) for n in range(FILES)})
    repo.git("-c", f"core.hooksPath={os.devnull}", "push", "origin", "main")

    with as_role(url) as watcher, as_role(url) as blocker:
        before = watcher.execute(bodies).fetchall()
        # The publish writes this table after the memories, so it stops with those uncommitted.
        blocker.execute("begin; lock table jarvis.heads in share mode")
        with launch(repo.machine, "sync", cwd=repo.root) as sync:
            wait_until_held_up(watcher, sync)
            assert watcher.execute(bodies).fetchall() == before
            if victim == "postgres":
                crash(processes(repo.machine)[1:])
            elif victim == "postgrest":
                crash(processes(repo.machine)[:1])
            else:
                sync.send_signal(signal.SIGKILL if victim == "sync" else signal.SIGINT)
            said = sync.communicate(timeout=60)[1]
        blocker.close()
        watcher.close()
    assert sync.returncode == {"sync": -9, "ctrl-c": 130}.get(victim, 3), said
    assert "Traceback" not in said

    repo.jarvis("sync")
    with as_role(repo.jarvis("db", "url")["url"]) as owner:
        assert owner.execute(bodies).fetchall() == [(f"{victim}\n",)]
        counts = "select count(*), count(distinct path) from jarvis.revisions where commit_id = %s"
        assert owner.execute(counts, [commit]).fetchone() == (FILES, FILES)


def test_a_home_that_cannot_be_written_costs_no_agent_its_rules_and_no_push(team, tmp_path):
    machine = team.machine()
    clone = machine.repository("shop", machine.forge())
    clone.jarvis("init")
    # Permissions do not stop root; a file in the way stops everyone.
    (tmp_path / "file").touch()
    machine.env["JARVIS_HOME"] = str(tmp_path / "file/jarvis")
    assert "published shop: 1 added" in clone.land({"memory/a.md": hard_rule("Sign tags")})
    assert "Sign tags" in clone.startup(session_id="one")["hookSpecificOutput"]["additionalContext"]
    assert str(tmp_path / "file") in clone.fails("config", "timeout", "30")


def test_ctrl_c_does_not_wait_for_a_batch_that_the_spine_sits_on(team, machine, tmp_path):
    folder = write_files(tmp_path / "many", {f"{n}.md": f"N{n}" for n in range(BATCH_FILES + 1)})
    command = ("sync", "--dir", folder, "--project", "shop")
    with as_role(team.spine.database_url("owner")) as blocker:
        blocker.execute("begin; lock table jarvis.revisions in share mode")
        with launch(machine, *command) as sync:
            try:
                wait_until_held_up(blocker, sync)
                sync.send_signal(signal.SIGINT)
                assert (sync.communicate(timeout=30)[1], sync.returncode) == ("", 130)
            finally:
                sync.kill()
    machine.jarvis(*command)
    assert len(team.call("log", project="shop")) == BATCH_FILES + 1


@pytest.mark.parametrize("made", ["building", "data/postmaster.pid"])
def test_a_first_start_that_is_interrupted_can_be_run_again(laptop, made):
    def has_got_there():
        is_planned = (laptop.home / "jarvis/local.json").exists()
        return is_planned and Path(state(laptop)["directory"], made).exists()

    with launch(laptop, "up") as up:
        while not has_got_there():
            assert up.poll() is None, up.stderr.read()
            time.sleep(0.01)
        up.send_signal(signal.SIGINT)
        assert (up.communicate(timeout=60)[1], up.returncode) == ("", 130)
    assert laptop.jarvis("up")["transport"] == "postgrest"


def test_a_pid_file_that_a_power_cut_left_empty_does_not_stop_a_start(repo):
    crash(processes(repo.machine))
    Path(state(repo.machine)["directory"], "data/postmaster.pid").write_text("")
    assert len(repo.jarvis("list")) == FILES


def test_a_server_that_never_answers_stops_no_push_and_is_reported_as_an_outage(team, silent_url):
    machine = team.machine()
    shop = machine.repository("shop", machine.forge())
    shop.jarvis("init")
    shop.commit({"memory/a.md": hard_rule("Sign tags")})
    shop.machine.env |= {"JARVIS_URL": silent_url, "JARVIS_TIMEOUT": "0.2"}
    assert "The push goes ahead" in shop.push().stderr
    for command in ("sync", "rules"):
        assert "no answer" in shop.fails(command, status=3)
    assert shop.jarvis("note", "add", "Kept") == {"queued": True}


@pytest.mark.parametrize("damage", [b"", b"\0\xff" * 99, b"[]", b'{"text": 1}'], ids=range(4))
def test_a_corrupt_snapshot_costs_no_rule_and_is_replaced(shop, damage):
    live = shop.context()
    [snapshot] = shop.machine.home.glob("jarvis/snapshots/*")
    whole = snapshot.read_bytes()
    snapshot.write_bytes(damage)
    assert shop.context() == live
    assert snapshot.read_bytes() == whole


@pytest.fixture
def newer_jarvis(laptop, tmp_path, monkeypatch):
    """This process becomes a later release, on a laptop whose spine the present one made."""
    laptop.jarvis("up")
    newer = shutil.copytree(packaged.folder("migrations"), tmp_path / "migrations")
    (newer / "9999_later.sql").write_text("create table jarvis.later ();")
    monkeypatch.setattr(packaged, "folder", lambda _: newer)
    monkeypatch.setenv("JARVIS_HOME", laptop.env["JARVIS_HOME"])


def test_a_dry_run_migrates_nothing_and_two_migrates_at_once_back_up_and_apply_once(
    laptop, newer_jarvis, capsys
):
    crash(processes(laptop))
    db.migrate(dry_run=True)
    assert capsys.readouterr().out == "Would apply 9999_later.sql\n"
    assert not (laptop.home / "jarvis/backups").exists()

    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda _: db.migrate(), range(2)))
    said = capsys.readouterr().out
    assert (said.count("Applied 9999_later.sql"), said.count("up to date")) == (1, 1)
    [backup] = laptop.home.glob("jarvis/backups/*")
    with zipfile.ZipFile(backup) as archive:
        assert archive.testzip() is None
        assert "later.copy" not in archive.namelist()
    assert connect().call("status")["migration"] == 9999


def test_an_agent_is_told_when_the_settings_cannot_be_read(shop):
    (shop.machine.home / "jarvis/config.json").mkdir(parents=True)
    context = shop.context()
    assert "could not load" in context
    assert "config.json" in context
