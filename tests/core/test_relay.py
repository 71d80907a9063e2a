"""The relay changes how soon a call is answered, and nothing else."""

import os
import shutil
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import psutil
import pytest

import jarvis_core
from jarvis_core import lock_waits, settings
from jarvis_core.client import connect
from jarvis_core.connections import pool
from jarvis_core.direct import DirectClient
from jarvis_core.errors import BusyError, JarvisError, NotAllowedError, UnreachableError
from jarvis_core.relay import client as relay_client
from jarvis_core.relay import place, process
from jarvis_core.relay.server import Server
from tests.support.line import Line
from tests.support.relays import eventually, has_ended
from tests.support.world import as_role, hard_rule


def started():
    connect().call("status")
    return psutil.Process(eventually(lambda: connect().relay.pid))


@pytest.fixture
def address(team, tmp_path, monkeypatch):
    """This process is a machine whose home has a longer path than a socket may."""
    team.publish({"freeze.md": hard_rule("No deploys on Friday")})
    url = team.login()
    monkeypatch.setenv("JARVIS_HOME", str(tmp_path / ("long" * 30) / "jarvis"))
    monkeypatch.setenv("JARVIS_DATABASE_URL", url)
    yield url
    pool.of(settings.get("database_url")).close()


@pytest.fixture
def line(spine, address, monkeypatch):
    with closing(Line(spine.port)) as made:
        url = address.replace(f":{spine.port}/", f":{made.port}/") + "?sslmode=disable"
        monkeypatch.setenv("JARVIS_DATABASE_URL", url)
        yield made


def save(client, text):
    return client.call("save_notes", project="shop", notes=[{"text": text}])


def notes(team):
    return team.sql("select count(*) from jarvis.notes where workspace_id = %s", team.id)[0][0]


def outcome(client, function, arguments):
    try:
        return client.call(function, **arguments)
    except JarvisError as error:
        return type(error), error.exit_status, error.message, error.hint, str(error)


def test_answers_and_errors_are_those_of_a_call_in_process(team, spine, address):
    relay, client = started(), connect()
    for function, arguments in [
        ("search", {"query": "friday «\n»", "project": "shop", "max_results": 3, "tier": None}),
        ("rules", {"project": "nowhere"}),
        ("search", {"query": "a\0b"}),
        ("search", {"query": "\udc80"}),
        ("absent", {}),
        ("principals", {}),
    ]:
        alone = outcome(DirectClient(address, 15), function, arguments)
        assert outcome(client, function, arguments) == alone

    # A reader's role and viewer end with its call.
    assert client.reading("digest").call("mcp_status")["viewer"] == "digest"
    with pytest.raises(NotAllowedError):
        save(client.reading(), "Refused.")
    assert client.call("mcp_status")["viewer"] is None
    save(client, "Saved.")

    with as_role(spine.database_url("owner")) as owner, owner.transaction():
        owner.execute("select from jarvis.projects where workspace_id = %s for update", [team.id])
        with lock_waits.at_most(0.05), pytest.raises(BusyError):
            save(client, "Busy.")
        with pytest.raises(UnreachableError, match="statement timeout"):
            save(client.within(0.1), "Late.")
    assert notes(team) == 1

    team.sql("update jarvis.principals set revoked_at = now() where workspace_id = %s", team.id)
    with pytest.raises(NotAllowedError, match="revoked"):
        client.call("rules", project="shop")
    team.sql(f"alter role {address.split('/')[2].split(':')[0]} nologin")
    with pytest.raises(NotAllowedError, match="refused the login"):
        client.call("status")
    assert client.relay.pid == relay.pid


@pytest.mark.parametrize("moment", ["before the result", "before the commit", "after the commit"])
def test_a_write_is_made_once_when_the_relay_dies_during_it(team, line, monkeypatch, moment):
    relay, client, read, reads = started(), connect(), relay_client._Line.read, []
    pool.of(settings.get("database_url")).close()
    if unsent := {"before the result": b"save_notes", "before the commit": b"COMMIT"}.get(moment):
        line.silence_open_connections(unsent)

    def read_and_kill(self):
        reads.append(self)
        if len(reads) == (2 if moment == "before the result" else 3):
            if moment == "after the commit":
                assert read(self) == {}
            relay.kill()
        return read(self)

    monkeypatch.setattr(relay_client._Line, "read", read_and_kill)
    monkeypatch.setattr(process, "start", lambda _: None)
    assert save(client, "Once.")
    assert notes(team) == 1
    eventually(lambda: has_ended(relay))


def test_a_silent_server_is_an_outage_and_a_dropped_connection_is_none(line, monkeypatch):
    started()
    line.silence_open_connections(b"BEGIN")
    assert connect().call("status")
    line.silent_from = b"BEGIN"
    line.silence_open_connections(b"BEGIN")
    monkeypatch.setenv("JARVIS_TIMEOUT", "0.2")
    with pytest.raises(UnreachableError, match=r"no answer in 0\.2 s"):
        connect().call("status")


def test_callers_at_once_start_one_relay_which_keeps_nothing_of_theirs(team, address, monkeypatch):
    with ThreadPoolExecutor() as threads:
        list(threads.map(lambda _: connect().call("status"), range(4)))
    relay, folder = started(), settings.in_home("relay")
    living = [each for each in psutil.Process().children() if not has_ended(each)]
    assert [each for each in living if str(folder) in " ".join(each.cmdline())] == [relay]
    assert (relay.cwd(), os.getsid(relay.pid)) == ("/", relay.pid)
    assert {Path(f"/proc/{relay.pid}/fd/{n}").readlink() for n in range(3)} == {Path(os.devnull)}
    assert folder.stat().st_mode & 0o777 == 0o700
    assert not [each for each in relay.net_connections("inet") if each.status == "LISTEN"]
    assert ":pw@" not in " ".join(relay.cmdline())

    for name, value in [("JARVIS_DATABASE_URL", team.login()), ("PGOPTIONS", "-c work_mem=1MB")]:
        with monkeypatch.context() as patch:
            patch.setenv(name, value)
            assert connect().relay.pid is None

    folder.chmod(0o755)
    client = connect()
    assert client.call("status")
    assert (client.relay.pid, "not private" in client.relay.obstacle) == (None, True)
    folder.chmod(0o700)

    relay.suspend()
    assert connect().call("status")
    relay.resume()
    shutil.rmtree(settings.home())
    eventually(lambda: has_ended(relay))


def test_a_relay_that_was_killed_or_upgraded_costs_one_call_and_is_replaced(
    address, tmp_path, monkeypatch
):
    installed = tmp_path / "installed" / "jarvis_core"
    shutil.copytree(Path(jarvis_core.__file__).parent, installed)
    monkeypatch.setenv("PYTHONPATH", str(installed.parent))

    def upgrade(_):
        (installed / "new").write_text((installed / "direct.py").read_text())
        (installed / "new").replace(installed / "direct.py")

    relay = started()
    for end in (psutil.Process.kill, upgrade):
        end(relay)
        eventually(lambda old=relay: has_ended(old))
        slow = connect()
        assert (slow.relay.pid, len(slow.call("rules", project="shop"))) == (None, 1)
        relay = psutil.Process(eventually(lambda: connect().relay.pid))
        assert len(connect().call("rules", project="shop")) == 1


@pytest.mark.parametrize("cause", ["idle", "database gone"])
def test_a_relay_ends_by_itself(team, address, tmp_path, monkeypatch, cause):
    path = tmp_path / "socket"
    path.touch()
    monkeypatch.setattr("jarvis_core.relay.server._LOOK_EVERY", 0.02)
    with socket.create_server(("127.0.0.1", 0)) as listener, ThreadPoolExecutor() as threads:
        server = Server(listener, str(path), place.identity(address))
        serving = threads.submit(server.serve, 0.3 if cause == "idle" else 20)
        with socket.create_connection(listener.getsockname()) as caller:
            assert b'"pid"' in caller.recv(1000)
        if cause == "database gone":
            with as_role(address) as same_login:
                same_login.execute(
                    """select pg_terminate_backend(pid) from pg_stat_activity
                       where usename = user and pid <> pg_backend_pid()"""
                )
        serving.result(timeout=10)


def test_hooks_and_commands_load_no_driver_until_down_ends_the_relay(team):
    team.publish({"freeze.md": hard_rule("No deploys on Friday")})
    shop = team.machine(transport="direct").repository()
    shop.commit({".jarvis.toml": 'project = "shop"\n'})
    assert shop.jarvis("status", env={"JARVIS_RELAY": "no"})["relay"] is None
    assert not (shop.machine.home / "jarvis/relay").exists()

    assert "Friday" in shop.context()
    with shop.inside():
        relay = psutil.Process(eventually(lambda: connect().relay.pid))
    assert f"process {relay.pid}" in shop.run("jarvis", "status").stdout
    for command in (["hook", "session-start"], ["search", "friday"]):
        done = shop.run("jarvis", *command, env={"PYTHONPROFILEIMPORTTIME": "1"})
        assert "Friday" in done.stdout
        assert "psycopg" not in done.stderr
        assert "typer" not in done.stderr

    shop.jarvis("down")
    assert has_ended(relay)
