"""The direct transport gives up on a silent server, and tells a refused login from an outage."""

import socket
import struct
import threading
from contextlib import closing
from subprocess import DEVNULL

import psutil
import pytest

from jarvis_core import backup, contract, migrator
from jarvis_core.direct import DirectClient, database
from jarvis_core.errors import NotAllowedError, UnreachableError
from tests.support.line import Line
from tests.support.world import hard_rule


@pytest.fixture
def line(spine, monkeypatch):
    monkeypatch.setenv("JARVIS_TIMEOUT", "0.2")
    with closing(Line(spine.port)) as made:
        yield made


def through(line, url):
    login, _, place = url.partition("@")
    return f"{login}@127.0.0.1:{line.port}/{place.partition('/')[2]}?sslmode=disable"


@pytest.mark.parametrize(
    ("silent_from", "work"),
    [
        (b"BEGIN", lambda url, _: DirectClient(url, 0.2).call("status")),
        (b"COMMIT", lambda url, _: DirectClient(url, 600, as_owner=True).call("principals")),
        (b"pg_advisory_xact_lock", lambda url, _: migrator.migrate(url)),
        (b"to stdout", lambda url, folder: backup.back_up(url, folder / "spine.backup")),
        (b"select", lambda url, _: contract.take(url)),
    ],
    ids=["call", "owner", "migrate", "backup", "contract"],
)
def test_silence_after_login_is_an_outage(spine, line, tmp_path, caplog, silent_from, work):
    line.silent_from = silent_from
    with pytest.raises(UnreachableError, match=r"no answer in 0\.2 s"):
        work(through(line, spine.database_url("owner")), tmp_path)
    assert not list(tmp_path.iterdir())
    assert not caplog.records


def test_long_work_is_not_cut_off(spine, line):
    with database(through(line, spine.database_url("owner"))) as connection:
        assert connection.execute("select 1 from pg_sleep(1.2)").fetchall() == [(1,)]


def test_long_work_is_given_up_once_the_server_cannot_be_asked_about_it(spine, line):
    def work():
        with database(through(line, spine.database_url("owner"))) as connection:
            line.is_up = False
            connection.execute("select pg_sleep(5)")

    with pytest.raises(UnreachableError, match="no answer"):
        work()


def test_commands_exit_3_and_agents_get_the_snapshot(team, line):
    machine = team.machine(transport="direct")
    machine.env["JARVIS_DATABASE_URL"] = through(line, machine.env["JARVIS_DATABASE_URL"])
    shop = machine.repository()
    shop.commit({".jarvis.toml": 'project = "shop"\n'})
    team.publish({"freeze.md": hard_rule("No deploys on Friday")})
    shop.jarvis("guard", "list", env={"JARVIS_TIMEOUT": "15"})
    line.silent_from = b"BEGIN"
    assert "no answer" in shop.fails("rules", status=3)
    shop.fails("doctor", status=3)
    assert "No deploys on Friday" in shop.context()


def test_a_suspended_local_postgres_is_named(spine, laptop):
    # Any process with the cluster's folder among its arguments is taken for its server.
    data = laptop.home / "data"
    data.mkdir()
    kept = spine._replace(directory=str(laptop.home), postgrest_pid=0)
    (laptop.home / "jarvis").mkdir()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("JARVIS_HOME", laptop.env["JARVIS_HOME"])
        kept.save()
    server = psutil.Popen(["tail", "-f", "/dev/null", str(data)], stdout=DEVNULL, stderr=DEVNULL)
    try:
        (data / "postmaster.pid").write_text(str(server.pid))
        server.suspend()
        for command in ("up", "down"):
            assert f"kill -CONT {server.pid}" in laptop.fails(command, status=3)
    finally:
        server.kill()
        server.wait()
        (laptop.home / "jarvis/local.json").unlink()


@pytest.mark.parametrize(
    ("words", "failure"),
    [
        ("password authentication failed", NotAllowedError),
        ("SASL authentication failed", NotAllowedError),
        ('"trust" authentication failed', NotAllowedError),
        ("no such database: shop", NotAllowedError),
        ("no such user", NotAllowedError),
        ("login rejected", NotAllowedError),
        ("Tenant or user not found", NotAllowedError),
        ('permission denied for database "shop"', NotAllowedError),
        ("sorry, too many clients already", UnreachableError),
        ('too many connections for database "passwords"', UnreachableError),
        ("no more connections allowed (max_client_conn)", UnreachableError),
        ("the database system is starting up", UnreachableError),
        ("pgbouncer cannot connect to server", UnreachableError),
    ],
)
def test_a_refused_login_is_no_outage(words, failure):
    fields = f"SFATAL\0C08P01\0M{words}\0\0".encode()

    def refuse(server):
        with server.accept()[0] as client:
            client.recv(1024)
            client.sendall(b"E" + struct.pack("!I", len(fields) + 4) + fields)

    with socket.create_server(("127.0.0.1", 0)) as server:
        threading.Thread(target=refuse, args=[server], daemon=True).start()
        url = f"postgresql://ada:pw@127.0.0.1:{server.getsockname()[1]}/shop"
        with pytest.raises(failure, match=words[:12]):
            DirectClient(f"{url}?sslmode=disable&gssencmode=disable", 5).call("status")
