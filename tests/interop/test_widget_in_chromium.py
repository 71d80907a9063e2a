"""Publishes the memories that the scripts in widget/ expect, and runs those under `node --test`."""

import random
import re
import socket
import threading
from pathlib import Path

import pytest
import uvicorn
from starlette.applications import Starlette
from starlette.responses import Response
from starlette.routing import Route

from ci.browser import node_environment
from jarvis_mcp.widget import served
from tests.support.world import memory

SCRIPTS = Path(__file__).parent / "widget"
MARKUP = "<img src=x onerror=alert(1)></script><b>bold</b>"
SHOP = {
    "redis.md": memory(title="Sessions live in Redis", type="decision"),
    "postgres.md": memory(title="Sessions live in Postgres", type="decision", reverses="redis", rests_on="redis"),
    "ttl.md": memory("Set a TTL.\n\n## How\n\n- Use `EXPIRE`.", title="Expire by TTL", type="rule", rests_on="redis", owner="ops"),
    "runbook.md": memory("See [how](ttl.md#how), [[postgres]] and https://example.com/help", title="Logout runbook", type="pointer", derived_from="ttl"),
    "markup.md": memory(f"{MARKUP} [here](javascript:alert(1))", title=f'"{MARKUP}"', rests_on="postgres"),
}  # fmt: skip


def tangle(size):
    """A hub with many leaves, a cycle, loners, and random links among the rest."""
    dice = random.Random(size)
    links = [{"rests_on": f"n{dice.randrange(max(1, n))}"} for n in range(size)]
    links[0] = {"rests_on": "n5"}
    links[-40:] = [{"rests_on": "n7"}] * 30 + [{"reverses": "n7"}] + [{}] * 9
    return {
        f"n{n}.md": memory(
            f"See [[n{dice.randrange(size)}]]." * (n % 5 == 0) + f"\n\nIt says word{n}x.",
            title=f"Node {n}",
            **keys,
        )
        for n, keys in enumerate(links)
    }


@pytest.fixture
def run_script(team):
    team.publish(SHOP)
    team.publish(tangle(210), project="large")
    reader, browser = team.machine("reader"), node_environment()

    def run(name, **variables):
        words = ("node", "--test-reporter=tap", SCRIPTS / name)
        report = reader.run(*words, env=browser | variables).stdout
        declared = len(re.findall(r"^test\(", (SCRIPTS / name).read_text(), re.MULTILINE))
        assert f"# pass {declared}\n" in report, report

    return run


def test_the_app_works_through_the_real_bridge_and_server(run_script):
    run_script("app.cjs")


def test_the_file_works_with_no_server(team, run_script):
    team.call("add_term", sort="kind", name="risk")
    team.call("add_term", sort="relation", name="arises_from", carries_premise=True)
    risk = memory(title="Eviction", kind="risk", arises_from='"@shop/ttl"')
    team.publish({"eviction.md": risk}, project="ops")
    run_script("file.cjs")


def test_the_served_page_works_under_its_policy(team, run_script):
    def graph(request):
        project = request.path_params["project"]
        return served.respond(
            request.query_params,
            team,
            project,
            home="/",
            page_of=lambda node: f"/read/{node['path']}",
        )

    site = Starlette(routes=[Route("/favicon.ico", Response()), Route("/{project}", graph)])
    server = uvicorn.Server(uvicorn.Config(site, log_level="warning"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            run_script("served.cjs", SITE=f"http://127.0.0.1:{listener.getsockname()[1]}")
        finally:
            server.should_exit = True
            thread.join()
