"""/mcp/agent of `jarvis serve`."""

from datetime import UTC, datetime

import httpx2
import pytest
from mcp.client.streamable_http import streamable_http_client

from jarvis_agent_tools import bearer
from jarvis_core import tokens
from jarvis_core.errors import NotAllowedError
from tests.mcp_readonly.serving import SHOP, TLS, Session
from tests.support.serving import served
from tests.support.world import Machine, Team


@pytest.fixture(scope="module")
def server(spine, tmp_path_factory):
    """It has no PostgREST, as on the default install."""
    machine = Machine(tmp_path_factory.mktemp("agents") / "home")
    with served(
        machine,
        database_url=spine.database_url("owner"),
        authenticator_database_url=spine.database_url("authenticator"),
        jwt_secret=spine.jwt_secret,
        postgrest=machine.home / "absent",
        mcp_rate_limit=20,
    ) as running:
        assert running.about["api"] is None
        yield running


def session(server, token, mode="auto"):
    def transport():
        http = httpx2.AsyncClient(headers={"Authorization": f"Bearer {token}"}, verify=TLS, timeout=60)  # fmt: skip
        return streamable_http_client(f"{server.url}/mcp/agent", http_client=http)

    return Session(transport, mode)


def post(server, token, content=b'{"jsonrpc": "2.0", "id": 1, "method": "tools/list"}', **headers):
    headers |= {"Accept": "application/json, text/event-stream", "Content-Type": "application/json"}
    if token:
        headers["Authorization"] = f"Bearer {token}"
    return server.http.post("/mcp/agent", content=content, headers=headers)


def test_each_token_writes_as_its_own_agent_in_its_own_workspace(server, team, spine, tmp_path):
    others = Team(spine, tmp_path / "others")
    for each in (team, others):
        each.publish(SHOP)
    ada = session(server, team.token("agent", "ada-bot", "ada"))
    bo = session(server, team.token("agent", "bo-bot", "bo"), "legacy")
    stranger = session(server, others.token("agent", "ada-bot", "ada"))
    ada("save_handoff", now="Cart")
    bo("save_note", text="Use cents")
    bo("send_message", text="Mind the cart", to="ada-bot")
    assert [note["author"] for note in team.call("notes", project="shop")] == ["bo-bot"]
    for other in (bo, stranger):
        assert other("save_handoff").keys() == {"change", "note"}
    reply = ada("save_handoff")
    assert ("Cart" in reply["handoff"], "Mind the cart" in reply["messages"]) == (True, True)


def test_only_an_agents_token_in_force_gets_in(server, team, spine):
    good, revoked = team.token("agent"), team.token("agent", "leaver")
    assert (post(server, good).status_code, post(server, revoked).status_code) == (200, 200)
    team.owner.call("revoke_principal", name="leaver", workspace=team.name)
    signed_elsewhere = tokens.sign("x" * 40, team.principal("agent"), "agent")
    long_ago = datetime(2020, 1, 1, tzinfo=UTC)
    expired = tokens.sign(spine.jwt_secret, team.principal("agent"), "agent", long_ago)
    refused = dict.fromkeys([None, "a.b.c", good[:-4], revoked, signed_elsewhere, expired], 401)
    refused |= {team.token(role): 403 for role in ("reader", "mcp", "writer")}
    for token, status in refused.items():
        answer = post(server, token)
        assert (answer.status_code, "--role agent" in answer.json()["error"]["message"]) == (status, True)  # fmt: skip


def test_it_has_the_read_only_servers_limits(server, team):
    token = team.token("agent")
    assert post(server, token, Origin="https://other.example").status_code == 403
    assert post(server, token, Host="other.example").status_code == 421
    assert post(server, token, b"x" * 70_000).status_code == 413
    assert [post(server, token).status_code for _ in range(21)][-1] == 429
    assert post(server, team.token("agent")).status_code == 200


def test_a_spine_with_its_own_postgrest_checks_the_token(team, spine, monkeypatch):
    monkeypatch.setenv("JARVIS_URL", spine.url)
    monkeypatch.setenv("JARVIS_TOKEN", team.token("writer"))
    assert bearer.client_of(team.token("agent", "bot")).call("status")["principal"] == "bot"
    with pytest.raises(NotAllowedError):
        bearer.client_of("a.b.c").call("status")


def test_a_server_that_cannot_check_tokens_says_what_it_lacks(team, monkeypatch):
    monkeypatch.setenv("JARVIS_DATABASE_URL", team.login())
    with pytest.raises(bearer.NotOfferedError, match="JARVIS_JWT_SECRET"):
        bearer.client_of(team.token("agent"))
