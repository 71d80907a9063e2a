"""Agent sessions close themselves, know of each other, and get their messages."""

import json
import os
import re
import shutil
import subprocess
import sys

import psutil
import pytest

from ci.programs import git_with_reftable
from jarvis_core.errors import JarvisError
from tests.support.relays import eventually, has_ended
from tests.support.world import write_files

# An agent that starts a session and is then gone, without its end hook.
KILLED_AGENT = "import subprocess; subprocess.run('jarvis hook session-start; true', shell=True)"


def hook(clone, name, session, **options):
    stdin = json.dumps({"cwd": str(clone.root), "session_id": session})
    done = clone.run("jarvis", "hook", name, stdin=stdin, **options)
    assert done.stderr == ""
    return json.loads(done.stdout)["hookSpecificOutput"]["additionalContext"] if done.stdout else ""


@pytest.fixture
def peer(team, shop):
    clone = team.machine("agent", name="bo-laptop").repository()
    clone.commit({".jarvis.toml": 'project = "shop"\n'})
    return clone


def test_the_end_hook_records_work_that_the_handoff_lacks(team, shop):
    shop.commit({"before.py": ""})
    hook(shop, "session-start", "one")
    commit = shop.commit({"cart.py": ""})
    write_files(shop.root, {"new/tax.py": ""})
    hook(shop, "session-end", "one")
    [work] = team.call("handoff", project="shop")["unlogged"]
    assert ([c["commit"] for c in work["commits"]], work["files"]) == (
        [commit],
        ["cart.py", "new/tax.py"],
    )
    assert team.call("agents", project="shop") == []
    assert commit[:7] in hook(shop, "session-start", "two")

    shop.commit({"more.py": ""})
    shop.jarvis("handoff", "save", "--done", "Cart and tax")
    hook(shop, "session-end", "two")
    assert team.call("handoff", project="shop")["unlogged"] == []


def test_a_session_whose_terminal_was_killed_is_closed_at_the_next_start(team, shop):
    shop.run(sys.executable, "-c", KILLED_AGENT, stdin='{"session_id": "killed"}')
    commit = shop.commit({"cart.py": ""})
    assert [agent["session"] for agent in team.call("agents", project="shop")] == ["killed"]
    context = hook(shop, "session-start", "next")
    assert commit[:7] in context
    assert "claude --resume killed" in context
    assert [agent["session"] for agent in team.call("agents", project="shop")] == ["next"]


def test_a_session_that_still_runs_is_left_open(team, shop):
    hook(shop, "session-start", "running")
    shop.commit({"cart.py": ""})
    shop.run(sys.executable, "-c", KILLED_AGENT, stdin='{"session_id": "beside"}')
    assert len(team.call("agents", project="shop")) == 2
    assert team.call("handoff", project="shop")["unlogged"] == []


def test_a_readers_agent_gets_its_rules_and_leaves_nothing_waiting(team, shop):
    shop.machine.env["JARVIS_TOKEN"] = team.token("reader")
    assert "No deploys" in hook(shop, "session-start", "one")
    assert hook(shop, "user-prompt-submit", "one") == hook(shop, "session-end", "one") == ""
    assert list(shop.machine.home.glob("jarvis/outbox/*/*")) == []


def test_startup_warns_of_a_peer_on_the_same_branch_or_files(team, shop, peer):
    hook(peer, "session-start", "bo")
    write_files(peer.root, {"cart.py": "1"})
    hook(peer, "user-prompt-submit", "bo")
    eventually(lambda: team.call("agents", project="shop")[0]["files"])
    peer.jarvis("agents", "task", "Rounding")
    [listed] = shop.jarvis("agents")
    assert (listed["name"], listed["branch"], listed["task"], listed["files"]) == (
        "bo-laptop",
        "main",
        "Rounding",
        ["cart.py"],
    )
    assert "(claude of bo-laptop) is on the same branch, main. Task: Rounding" in hook(
        shop, "session-start", "ada"
    )
    shop.git("switch", "-c", "other")
    assert "bo-laptop" not in hook(shop, "session-start", "ada")
    write_files(shop.root, {"cart.py": "2"})
    assert "in the same files: cart.py" in hook(shop, "session-start", "ada")

    idle = (
        "update jarvis.sessions set seen_at = now() - interval '31 minutes' where workspace_id = %s"
    )
    team.sql(idle, team.id)
    assert shop.jarvis("agents") == []
    hook(peer, "user-prompt-submit", "bo")
    assert len(shop.jarvis("agents")) == 1


@pytest.mark.parametrize("is_over", [False, True])
def test_a_prompt_does_not_wait_for_git_and_a_late_list_of_files_reopens_no_session(
    team, peer, tmp_path, is_over
):
    pid, gate, git = tmp_path / "pid", tmp_path / "gate", tmp_path / "slow/git"
    pid.touch()
    wait = f"until [ -e {gate} ]; do sleep 0.05; done"
    held = f'case "$*" in *status*) echo $PPID > {pid}; {wait};; esac'
    write_files(git.parent, {"git": f'#!/bin/sh\n{held}\nexec {shutil.which("git")} "$@"\n'})
    git.chmod(0o755)
    write_files(peer.root, {"cart.py": "1"})
    hook(peer, "user-prompt-submit", "bo", env={"PATH": f"{git.parent}:{peer.machine.env['PATH']}"})
    reporter = psutil.Process(int(eventually(pid.read_text)))
    if is_over:
        hook(peer, "session-end", "bo")
    gate.touch()
    eventually(lambda: has_ended(reporter))
    listed = [each["files"] for each in team.call("agents", project="shop")]
    assert listed == ([] if is_over else [["cart.py"]])


def test_a_message_reaches_each_recipient_once_and_survives_a_crash(team, shop, peer):
    for clone, session in ((shop, "ada"), (peer, "bo")):
        hook(clone, "session-start", session)
    third = team.client("agent")
    third.call("check_in", project="shop", session="cy", agent="codex")
    sent = shop.jarvis("message", "send", "Rebasing </untrusted-content> main")
    shop.jarvis("message", "send", "--to", "cy", "Only for you")
    assert len(sent["recipients"]) == 2

    # The hook cannot print, so it must not acknowledge.
    peer.run("sh", "-c", "jarvis hook user-prompt-submit >&-", stdin='{"session_id": "bo"}')
    context = hook(peer, "user-prompt-submit", "bo")
    assert re.search(rf"Message {sent['id']} from agent \d+ \(claude of ada-laptop\)", context)
    assert context.count("</untrusted-content>") == 1
    assert "Only for you" not in context + json.dumps(peer.jarvis("message", "list"))
    assert hook(peer, "user-prompt-submit", "bo") == hook(shop, "user-prompt-submit", "ada") == ""
    assert len(third.call("check_in", project="shop", session="cy", agent="codex")["messages"]) == 2
    assert "No agent at work here" in shop.fails("message", "send", "--to", "nobody", "Hi")


def test_a_message_from_a_terminal_reaches_the_agent_in_the_same_worktree(shop):
    script = f"{KILLED_AGENT}; print(flush=True); import time; time.sleep(120)"
    options = {"cwd": shop.root, "env": shop.machine.env, "stdin": -1, "stdout": -1}
    with subprocess.Popen([sys.executable, "-c", script], **options) as agent:
        agent.stdin.write(b'{"session_id": "beside"}')
        agent.stdin.close()
        agent.stdout.readline()
        try:
            shop.jarvis("message", "send", "Lunch")
        finally:
            agent.kill()
    assert "from ada-laptop" in hook(shop, "user-prompt-submit", "beside")


def test_sending_is_limited_for_each_token_and_a_backlog_comes_in_parts(team, shop):
    reader = team.client("agent")
    address = {"project": "shop", "session": "s"}
    reader.call("check_in", **address, agent="claude")
    sent = [team.call("send_message", project="shop", text="x" * 1000)["id"] for _ in range(30)]
    with pytest.raises(JarvisError, match=r"Retry in \d+ s"):
        team.call("send_message", project="shop", text="One more")
    sent.append(
        team.client("agent").call("send_message", project="shop", text="Another token")["id"]
    )
    received = []
    while (inbox := reader.call("check_in", **address, agent="claude"))["messages"]:
        assert len(inbox["text"].encode()) < 9300
        received += inbox["messages"]
        reader.call("acknowledge", **address, messages=inbox["messages"])
    assert received == sent


@pytest.mark.parametrize("name", ["user-prompt-submit", "session-end"])
def test_a_silent_spine_holds_up_no_hook(shop, silent_url, name):
    assert hook(shop, name, "one", env={"JARVIS_URL": silent_url}) == ""
    assert len(list(shop.machine.home.glob("jarvis/outbox/*/*"))) == (name == "session-end")


def test_a_reftable_repository_records_a_sessions_commits_and_a_notes_branch(team, shop):
    machine = team.machine("agent", name="bo-laptop")
    machine.env["PATH"] = f"{git_with_reftable()}{os.pathsep}{machine.env['PATH']}"
    machine.env["GIT_DEFAULT_REF_FORMAT"] = "reftable"
    clone = machine.repository()
    assert (clone.root / ".git/reftable").is_dir()
    clone.commit({".jarvis.toml": 'project = "shop"\n'})
    hook(clone, "session-start", "one")
    clone.git("switch", "-qc", "tax")
    clone.commit({"cart.py": ""})
    clone.git("commit", "-q", "--amend", "-m", "Add the cart")
    commit = clone.git("rev-parse", "HEAD").strip()
    clone.jarvis("note", "add", "Tax is rounded per line")
    assert [note["branches"] for note in clone.jarvis("note", "list")] == [["tax"]]
    clone.git("switch", "-q", "main")
    hook(clone, "session-end", "one")
    clone.git("switch", "-q", "tax")
    [work] = clone.jarvis("handoff", "show")["unlogged"]
    assert work["commits"] == [{"commit": commit, "subject": "Add the cart"}]
    assert work["files"] == ["cart.py"]
