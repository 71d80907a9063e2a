"""Kill each part in the middle of a publish. No reader sees half of it, and the next sync mends all."""

import os
import signal
import subprocess
import time

import pytest

from tests.support.local import crash, processes
from tests.support.world import Machine, as_role, hard_rule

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
        options = {
            "cwd": repo.root,
            "env": repo.machine.env,
            "stderr": subprocess.PIPE,
            "text": True,
        }
        with subprocess.Popen(["jarvis", "sync"], **options) as sync:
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
