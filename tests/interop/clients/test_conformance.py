"""The official conformance scenarios that need no fixture tools of the suite's own."""

import re
import socket
import subprocess
import threading

import pytest
import uvicorn

from jarvis_mcp.http import app, running
from jarvis_signin.site import Site
from tests.mcp_readonly.serving import issue, server_machine

SERVER_SCENARIOS = [
    "server-initialize",
    "ping",
    "tools-list",
    "resources-list",
    "dns-rebinding-protection",
    "caching",
    "http-header-validation",
    "sep-2164-resource-not-found",
]


@pytest.fixture(scope="module")
def signed_in_url(shop):
    """The suite cannot send a token and the server has no open mode, so one is added on the way."""
    bearer = (b"authorization", f"Bearer {issue(shop)}".encode())
    with pytest.MonkeyPatch.context() as patch, running.listen("127.0.0.1", 0) as listener:
        for name, value in server_machine(shop).env.items():
            patch.setenv(name, value)
        site = Site(f"http://127.0.0.1:{listener.getsockname()[1]}", shop.name)
        real = app.build(site, project=None)

        async def with_token(scope, receive, send):
            await real(scope | {"headers": [*scope.get("headers", ()), bearer]}, receive, send)

        server = uvicorn.Server(
            uvicorn.Config(with_token, log_level="error", timeout_graceful_shutdown=1)
        )
        thread = threading.Thread(target=server.run, args=[[listener]])
        thread.start()
        yield site.resource
        server.should_exit = True
        thread.join()


def assert_all_passed(printed):
    passed, of = re.search(r"Passed: (\d+)/(\d+), 0 failed", printed).groups()
    assert passed == of != "0", printed


@pytest.mark.parametrize("scenario", SERVER_SCENARIOS)
def test_server_scenario(node, signed_in_url, scenario):
    done = node.run("conformance", "server", "--url", signed_in_url, "--scenario", scenario)
    assert_all_passed(done.stdout)


def test_authorization_scenarios(node, served, token):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    client = served.register(redirect_uris=[f"http://127.0.0.1:{port}/callback"]).json()
    command = ["conformance", "authorization", "--url", served.issuer, "--resource", served.url]
    command += ["--client-id", client["client_id"], "-p", str(port)]
    printed = ""
    with subprocess.Popen(
        command, cwd=node.home, env=node.env, stdout=subprocess.PIPE, text=True
    ) as suite:
        for line in suite.stdout:
            printed += line
            if address := re.search(r"http://\S+/authorize\?\S+", line):
                browser = served.browser()
                browser.send(served.answer(address[0], browser, token=token).next_request)
    assert suite.returncode == 0, printed
    for scenario in ("authorization-server-metadata-endpoint", "authorization-code-grant"):
        assert re.search(rf"{scenario}: [1-9]\d* passed, 0 failed", printed), printed
