"""The top of docs/team.md, from a lead whose spine has no PostgREST yet."""

import os
import shlex
import signal

import psutil

from tests.support import local
from tests.support.loopback import release_page, tls_proxy
from tests.support.relays import eventually, has_ended
from tests.support.serving import jarvis_pinned_to, served, unfinished_call
from tests.support.world import Machine, hard_rule


def interrupt_twice(server):
    """`served` then checks that the log has no traceback."""
    process = psutil.Process(server.process.pid)
    with unfinished_call(server.url, "a.b.c"):
        process.send_signal(signal.SIGINT)
        eventually(lambda: all(each.status != "LISTEN" for each in process.net_connections()))
        process.send_signal(signal.SIGINT)
        assert server.process.wait() == 0


def test_a_lead_serves_and_a_teammate_pastes_one_line(laptop, tmp_path):
    laptop.env["JARVIS_POSTGREST"] = str(tmp_path / "cache/bin/postgrest")
    lead = laptop.repository("shop", forge := laptop.forge())
    assert lead.jarvis("init")["transport"] == "direct"
    lead.land({"memory/friday.md": hard_rule("No deploys on Friday")})

    with (
        tls_proxy(tmp_path, "localhost", lambda: server.http.base_url.port) as (port, certificate),
        served(laptop, "--public-url", f"https://localhost:{port}") as server,
    ):
        assert server.about["api"] is None
        assert server.http.get("/health").json()["api"] == "absent"
        assert server.http.post("/mcp", json={}).status_code == 401
        assert "brew install postgrest" in server.log.read_text()

        program = f'#!/bin/sh\nexec {shlex.quote(os.environ["JARVIS_POSTGREST"])} "$@"\n'
        with (
            release_page(program) as (releases, release),
            served(
                laptop,
                *("--fetch-postgrest", "--host", "127.0.0.2"),
                program=jarvis_pinned_to(release),
                postgrest="",
                postgrest_releases=releases,
                cache=tmp_path / "cache",
            ) as second,
        ):
            assert second.http.get("/health").json()["api"] == "ok"
            assert "Its SHA-256 is right" in second.log.read_text()
            assert f"runs already, at https://localhost:{port}" in second.log.read_text()
            interrupt_twice(second)
        eventually(lambda: server.http.get("/health").json()["api"] == "ok")

        made = laptop.run("sh", "-c", "jarvis token create --name bo --role writer 2>&1").stdout
        token = made.splitlines()[0]
        [line] = [each for each in made.splitlines() if each.startswith("jarvis connect")]
        assert line == f"jarvis connect https://localhost:{port} --token {token}"
        assert "is for a teammate" in lead.fails(*shlex.split(line)[1:])
        other = Machine(tmp_path / "bo")
        other.env["SSL_CERT_FILE"] = str(certificate)
        teammate = other.clone(forge)
        teammate.run("sh", "-c", line)
        assert teammate.git("status", "--porcelain") == ""
        teammate.land({"memory/tabs.md": hard_rule("Indent with tabs")})
        for clone in (lead, teammate):
            rules = clone.context()
            assert rules.startswith("# Hard rules")  # with no word of a snapshot or of git
            assert "No deploys on Friday" in rules
            assert "Indent with tabs" in rules

        local.crash(local.processes(laptop)[1:])
        eventually(lambda: server.call("status", token).status_code == 200)

        child = server.postgrest()
        family = [child, *child.children()]
        with unfinished_call(server.url, token) as answer:
            server.process.terminate()
            assert server.process.wait() == 0
            assert "was stopped before it had answered" in answer.read()
        assert all(map(has_ended, family))

    assert token not in server.log.read_text()
    assert lead.context().startswith("# Hard rules")
    assert psutil.pid_exists(local.state(laptop)["postgrest_pid"])
