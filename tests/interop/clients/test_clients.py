"""Clients and a provider that others wrote, against `jarvis mcp` as it is installed."""

import json
import re
import subprocess
from pathlib import Path

import pytest
from authlib.integrations.base_client import OAuthError

from ci.browser import node_environment
from tests.mcp_readonly.serving import App, sent_back, server_machine, serving
from tests.support.world import paths

HERE = Path(__file__).parent
BROWSER = node_environment()
TOOLS = {"search", "fetch", "rules", "graph", "history", "findings"}


@pytest.mark.parametrize(
    ("flavour", "version"),
    [("v1", "2025-11-25"), ("v2-legacy", "2025-11-25"), ("v2-auto", "2026-07-28")],
)
def test_the_typescript_sdk_signs_in_refreshes_and_calls_every_tool(
    node, served, token, flavour, version
):
    printed = node.run("node", HERE / "oauth_client.cjs", flavour, served.url, stdin=token).stdout
    outcome = json.loads(printed)
    assert (outcome["version"], outcome["signIns"], outcome["rotated"]) == (version, 1, True)
    assert outcome["answers"].keys() == TOOLS
    assert outcome["answers"]["fetch"]["metadata"]["stale"]


def test_the_inspector_finds_nothing_unportable_in_the_schemas(node, served, token):
    options = ["--method", "tools/list", "--strict", "--format", "json"]
    bearer = f"Authorization: Bearer {token}"
    done = node.run("mcp-inspector", "--cli", served.url, *options, "--header", bearer)
    listed = json.loads(done.stdout)
    assert {tool["name"] for tool in listed["result"]["tools"]} == TOOLS
    assert not listed.get("schemaFindings")


def test_the_inspector_calls_a_tool_over_stdio(node, shop):
    spine = ["-e", f"JARVIS_URL={shop.spine.url}", "-e", f"JARVIS_TOKEN={shop.token('reader')}"]
    call = ["--method", "tools/call", "--tool-name", "rules", "--format", "json"]
    done = node.run("mcp-inspector", "--cli", "jarvis", "mcp", *spine, *call)
    rules = json.loads(done.stdout)["result"]["structuredContent"]["rules"]
    assert paths(rules) == ["expiry.md", "never-force-push.md"]


def test_the_inspector_checks_the_agent_tools_and_saves_a_note(node, team):
    team.publish({"a.md": "A"})
    spine = ["-e", f"JARVIS_URL={team.spine.url}", "-e", f"JARVIS_TOKEN={team.token('agent')}"]

    def inspect(*options):
        server = ["jarvis", "mcp", "--agent-tools", "--"]
        done = node.run("mcp-inspector", "--cli", *server, *spine, *options, "--format", "json")
        return json.loads(done.stdout)

    listed = inspect("--method", "tools/list", "--strict")
    assert (len(listed["result"]["tools"]), listed.get("schemaFindings") or []) == (5, [])
    inspect("--method", "tools/call", "--tool-name", "save_note", "--tool-arg", "text=Use cents")
    assert [note["text"] for note in team.call("notes", project="shop")] == ["Use cents"]


def test_a_person_denies_mistypes_and_allows_in_chromium(node, served, token):
    app = App(served, "http://127.0.0.1/callback")
    script = HERE / "consent_in_chromium.cjs"
    seen = json.loads(node.run("node", script, app.address(), stdin=token, env=BROWSER).stdout)
    assert (seen["denied"]["error"], seen["blocked"]) == ("access_denied", [])
    assert "not a token in force" in seen["problem"]
    issued = app.exchange(seen["allowed"]["code"], redirect_uri=seen["redirect"])
    assert served.admits(issued["access_token"])


@pytest.mark.parametrize("button", ["Allow", "Deny"])
def test_a_double_click_in_chromium_reaches_the_client(node, served, token, button):
    app = App(served, "http://127.0.0.1/callback")
    command = ["node", HERE / "double_click_in_chromium.cjs", app.address(), button]
    seen = json.loads(node.run(*command, stdin=token, env=BROWSER).stdout)
    assert len(seen["trials"]) == 10
    for trial in seen["trials"]:
        assert (trial["sent"], trial["endedAt"]) == (2, seen["redirect"]), trial
        assert trial["received"]
        for answer in trial["received"]:
            if button == "Deny":
                assert answer["error"] == "access_denied"
            else:
                issued = app.exchange(answer["code"], redirect_uri=seen["redirect"])
                assert served.admits(issued["access_token"])


@pytest.fixture
def provider(node):
    command, pipe = ["node", HERE / "oidc_provider.cjs"], subprocess.PIPE
    with subprocess.Popen(command, env=node.env, stdin=pipe, stdout=pipe, text=True) as process:
        yield process
        process.terminate()


def test_a_person_signs_in_through_a_real_openid_provider_until_it_removes_them(shop, provider):
    settings = {"oidc_issuer": provider.stdout.readline().strip(), "oidc_allow": "@example.com"}
    settings |= {"oidc_client_id": "jarvis", "oidc_client_secret": "s"}
    with serving(server_machine(shop), **settings) as served:
        print(f"{served.issuer}/sign-in/callback", file=provider.stdin, flush=True)
        assert "ready\n" in provider.stdout
        app, browser = App(served), served.browser()
        step = served.answer(app.address(), browser, decision="oidc")
        while not step.headers.get("location", "").startswith(app.oauth.redirect_uri):
            if step.next_request:
                step = browser.send(step.next_request)
                continue
            prompt = re.search(r'name="prompt" value="(\w+)"', step.text)
            assert prompt, step.text
            step = browser.post(
                step.url, data={"prompt": prompt[1], "login": "ada", "password": "x"}
            )
        issued = app.exchange(sent_back(step)["code"])

        def refresh_an_hour_on():
            shop.sql("update jarvis.oauth_grants set confirmed_at = now() - interval '1 hour'")
            return app.refresh(issued)

        for _ in range(2):
            issued = refresh_an_hour_on()
            ask = served.session(issued["access_token"])
            assert paths(ask("search", query="diary")["results"]) == ["ada@example.com.md"]
        print("remove", file=provider.stdin, flush=True)
        assert "removed\n" in provider.stdout
        with pytest.raises(OAuthError, match="invalid_grant"):
            refresh_an_hour_on()
        assert not served.admits(issued["access_token"])
