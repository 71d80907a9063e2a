import json
import socket

import pytest

from jarvis_core import tokens
from jarvis_core.postgrest import PostgrestClient
from jarvis_mcp.http.running import listen
from jarvis_signin import guards
from tests.mcp_readonly.serving import REDIRECT, App, issue, server_machine, serving
from tests.support.serving import unfinished_call
from tests.support.world import hard_rule, paths, write_files

PUBLIC = "https://jarvis.example.com"


@pytest.fixture(scope="module")
def tunnelled(shop):
    options = {"mcp_rate_limit": "5", "mcp_origins": "https://inspector.example"}
    options["mcp_redirect_hosts"] = "client.example"
    with serving(server_machine(shop), "--public-url", f"{PUBLIC}/mcp", **options) as server:
        yield server


@pytest.mark.parametrize(("mode", "version"), [("legacy", "2025-11-25"), ("auto", "2026-07-28")])
def test_a_bearer_token_opens_both_eras(served, token, mode, version):
    async def rules(client):
        return client.protocol_version, (await client.call_tool("rules")).structured_content

    spoken, answer = served.session(token, mode).run(rules)
    assert (spoken, paths(answer["rules"])) == (version, ["expiry.md", "never-force-push.md"])


def test_no_token_gets_a_challenge_that_leads_to_both_metadata_documents(served):
    refused = served.post(None)
    assert refused.status_code == 401
    address = refused.headers["www-authenticate"].split('resource_metadata="')[1].split('"')[0]
    resource = served.browser().get(address).json()
    assert (resource["resource"], resource["authorization_servers"]) == (
        served.url,
        [served.issuer],
    )
    issuer = served.browser().get("/.well-known/oauth-authorization-server").json()
    assert issuer["issuer"] == served.issuer
    assert issuer["code_challenge_methods_supported"] == ["S256"]
    assert issuer["authorization_response_iss_parameter_supported"]
    assert "none" in issuer["token_endpoint_auth_methods_supported"]


def test_a_near_miss_leads_to_the_public_address(tunnelled):
    bare, slashed = (tunnelled.browser().post(path) for path in ("/", "/mcp/"))
    assert (bare.status_code, bare.text) == (404, f"Not found. Give your MCP client {PUBLIC}/mcp\n")
    assert (slashed.status_code, slashed.headers["location"]) == (307, f"{PUBLIC}/mcp")


def test_only_a_live_mcp_token_of_this_workspace_gets_in(served, shop, team):
    revoked, expired = issue(shop, name="revoked"), issue(shop, name="expired")
    assert served.admits(revoked)
    assert served.admits(expired)
    shop.owner.call("revoke_principal", name="revoked", workspace=shop.name)
    shop.sql("update jarvis.principals set expires_at = now() where name = 'expired'")
    good = issue(shop)
    for refused in (
        revoked,
        expired,
        issue(team),
        issue(shop, "writer"),
        good[:-1],
        tokens.digest(good),
    ):
        assert not served.admits(refused)


@pytest.mark.parametrize("instance", ["served", "served_directly"])
def test_each_person_sees_their_own_private_memories_and_no_others(request, shop, instance):
    server = request.getfixturevalue(instance)
    ada = server.session(issue(shop, person="ada"))
    [hers] = ada("search", query="diary")["results"]
    assert hers["path"] == "ada.md"
    # Nor does anyone see those of the person whose credential the server reads with.
    bo = server.session(issue(shop, person="bo"))
    seen = [bo("search", query="diary"), bo("history"), bo("graph"), bo("findings")]
    assert not any(word in json.dumps(seen) for word in ("diary", "ada.md", "operator"))
    for tool in ("fetch", "history", "graph"):
        assert "Nothing has the id" in bo.fails(tool, id=hers["id"])


@pytest.mark.parametrize("path", ["/mcp", "/token", "/register", "/authorize", "/sign-in"])
def test_host_and_origin_are_checked_behind_a_tunnel(tunnelled, path):
    def status(**headers):
        return tunnelled.browser().post(path, headers=headers).status_code

    assert status(Host="evil.example") == 421
    assert status(Host="jarvis.example.com", Origin="https://evil.example") == 403
    assert status(Host="jarvis.example.com", Origin="null") == 403
    assert status(Host="jarvis.example.com", Origin=PUBLIC) in (400, 401)


def test_behind_a_tunnel_the_public_address_is_the_issuer_and_the_audience(tunnelled, token):
    assert tunnelled.url == f"{PUBLIC}/mcp"
    access = App(tunnelled).sign_in(token)["access_token"]
    assert tunnelled.post(access, Host="jarvis.example.com").status_code == 200
    elsewhere = tunnelled.register(redirect_uris=["https://other.example/"])
    assert "mcp_redirect_hosts" in elsewhere.json()["error_description"]
    both = tunnelled.register(redirect_uris=["https://other.example/", REDIRECT])
    assert both.json()["redirect_uris"] == [REDIRECT]


def test_a_listed_origin_may_call_from_a_browser(tunnelled, token):
    origin = "https://inspector.example"
    answer = tunnelled.post(token, Origin=origin)
    assert (answer.status_code, answer.headers["access-control-allow-origin"]) == (200, origin)


def test_calls_are_limited_for_each_person_and_say_when_to_retry(tunnelled, shop):
    hasty = [issue(shop, person="hasty") for _ in range(2)]
    answers = [tunnelled.post(hasty[n % 2]) for n in range(6)]
    assert [answer.status_code for answer in answers] == [200] * 5 + [429]
    assert (
        f"Retry in {answers[-1].headers['retry-after']} s" in answers[-1].json()["error"]["message"]
    )
    assert tunnelled.admits(issue(shop))


@pytest.mark.parametrize(
    ("path", "limit"), [("/register", guards.REGISTRATIONS), ("/sign-in", guards.SIGN_INS)]
)
def test_registration_and_sign_in_are_limited_for_each_address(served, path, limit):
    browser = served.browser()
    *allowed, refused = [browser.post(path) for _ in range(limit + 1)]
    assert {answer.status_code for answer in allowed} == {400}
    assert refused.status_code == 429
    assert f"Retry in {refused.headers['retry-after']} s" in refused.text
    assert served.browser().post(path).status_code == 400


@pytest.mark.parametrize("path", ["/mcp", "/token", "/register", "/sign-in"])
def test_a_large_body_is_refused_whether_or_not_it_says_its_size(served, token, path):
    headers = {"Authorization": f"Bearer {token}"}
    for body in (b"x" * 70_000, iter([b"x" * 35_000] * 2)):
        assert served.browser().post(path, content=body, headers=headers).status_code == 413


@pytest.mark.parametrize(
    ("arguments", "status", "said"),
    [
        (["--port", "1"], 2, "Add --http"),
        (["--http", "--host", "192.0.2.1"], 2, "--public-url"),
        (["--http"], 1, "--role oauth"),
    ],
)
def test_a_server_that_is_set_up_wrongly_does_not_start(shop, arguments, status, said):
    assert said in shop.machine("reader").fails("mcp", *arguments, status=status)


def test_both_credentials_must_be_of_one_workspace(shop, team):
    theirs = {"JARVIS_OAUTH_TOKEN": server_machine(team).env["JARVIS_OAUTH_TOKEN"]}
    assert team.name in server_machine(shop).fails("mcp", "--http", env=theirs)


def test_it_simply_works_on_a_laptop_on_both_transports_and_outlives_the_spine(laptop):
    laptop.jarvis("up")
    notes = write_files(laptop.home / "notes", {"a.md": hard_rule("Mine")})
    laptop.jarvis("sync", "--dir", notes, "--project", "notes")
    made = laptop.jarvis("token", "create", "--name", "me", "--role", "mcp", "--person", "owner")
    with serving(laptop) as server:
        access = App(server, client_name="Desk").sign_in(made["token"])["access_token"]
        assert paths(server.session(access)("rules")["rules"]) == ["a.md"]

        laptop.jarvis("down")
        down = server.post(access)
        assert (down.status_code, down.headers["retry-after"]) == (503, "10")

        laptop.jarvis("config", "transport", "direct")
        laptop.jarvis("up")
        assert paths(server.session(access)("rules")["rules"]) == ["a.md"]
        assert laptop.jarvis("status")["transport"] == "direct"

        [grant] = laptop.jarvis("token", "grants")
        assert (grant["person"], grant["client"], grant["token"]) == ("owner", "Desk", "me")
        assert laptop.jarvis("token", "sign-out", "owner")["ended"] == 1
        assert (server.admits(access), server.admits(made["token"])) == (False, True)


def test_token_create_makes_the_servers_own_credential(spine, team):
    owner = team.machine()
    del owner.env["JARVIS_URL"]
    owner.env["JARVIS_DATABASE_URL"] = spine.database_url("owner")
    owner.env["JARVIS_JWT_SECRET"] = spine.jwt_secret
    made = owner.jarvis(
        "token", "create", "--name", "o", "--role", "oauth", "--workspace", team.name
    )
    assert PostgrestClient(spine.url, made["token"], "", 60).call("oauth_status") == {
        "workspace": team.name
    }


def test_a_stop_answers_the_call_under_way(shop, token):
    """`serving` then checks that the log has no traceback."""
    with (
        serving(server_machine(shop)) as server,
        unfinished_call(server.listening, token, "/mcp") as answer,
    ):
        server.process.terminate()
        head, _, body = answer.read().strip().partition("\n\n")
        assert head.startswith("HTTP/1.1 503")
        assert "stopped before it had answered" in json.loads(body)["error"]["message"]
        assert server.process.wait() == 0


def test_an_answer_is_not_held_back_for_an_acknowledgement():
    with listen("127.0.0.1", 0) as listener, socket.create_connection(listener.getsockname()):
        accepted, _ = listener.accept()
        with accepted:
            assert accepted.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)
