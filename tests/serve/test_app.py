"""One server for all of these tests, in front of a database that is not its own local spine."""

import json
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from jarvis_core import limits
from jarvis_core.errors import JarvisError, NotAllowedError
from jarvis_core.postgrest import PostgrestClient
from tests.support.relays import eventually, has_ended
from tests.support.serving import served, unfinished_call
from tests.support.world import Machine, hard_rule, memory, paths

PUBLIC = "https://jarvis.example.com"


@pytest.fixture(scope="module")
def server(spine, tmp_path_factory):
    machine = Machine(tmp_path_factory.mktemp("serve") / "home")
    machine.env["PGRST_DB_ANON_ROLE"] = "jarvis_reader"
    with served(
        machine,
        "--public-url",
        PUBLIC,
        database_url=spine.database_url("owner"),
        authenticator_database_url=spine.database_url("authenticator"),
        jwt_secret=spine.jwt_secret,
        mcp_rate_limit=1,
    ) as running:
        yield running
        child = running.postgrest()
        assert "PGRST_DB_ANON_ROLE" not in child.environ()
        family = [child, *child.children()]
        running.process.kill()
        eventually(lambda: all(map(has_ended, family)))
    logs = running.log.read_text() + (machine.home / "jarvis/serve-postgrest.log").read_text()
    for secret in ("eyJ", spine.jwt_secret, *spine.passwords.values()):  # a token starts with eyJ
        assert secret not in logs


def client(server, team, role="writer"):
    return PostgrestClient(server.url, team.token(role), "", 60)


def test_the_answer_is_postgrests_own(server, team):
    team.publish({"freeze.md": hard_rule("No deploys on Friday")})
    token = team.token("reader")
    rules = server.call("rules", token, project="shop")
    assert rules.json() == team.call("rules", project="shop")
    assert server.call("nothing", token).json()["code"] == "PGRST202"
    bearer = {"Authorization": f"Bearer {token}"}
    assert server.http.get("/rpc/rules?project=shop", headers=bearer).json() == rules.json()
    with pytest.raises(NotAllowedError, match="may not do that"):
        client(server, team, "reader").call("save_notes", project="shop", notes=[{"text": "Hi"}])


@pytest.mark.parametrize("token", [None, "", "not-a-token"])
def test_nothing_is_readable_without_a_token(server, token):
    headers = {} if token is None else {"Authorization": f"Bearer {token}".strip()}
    for method in ("GET", "POST", "OPTIONS"):
        for path in ("/rpc/status", "/rpc/statu"):
            answer = server.http.request(method, path, headers=headers)
            assert answer.status_code == 401
            assert "api." not in answer.text
    assert server.http.post("/mcp", json={}, headers=headers).status_code == 401


@pytest.mark.parametrize("path", ["/", "/rpc/", "/rpc/%2e%2e/", "/memories"])
def test_the_openapi_description_is_not_served(server, team, path):
    for headers in ({}, {"Authorization": f"Bearer {team.token()}"}):
        answer = server.http.get(path, headers=headers | {"Accept": "application/openapi+json"})
        assert "swagger" not in answer.text
        assert "/rpc/status" not in answer.text


@pytest.mark.parametrize("path", ["/mcp", "/mcp/agent/", "/rpc", "/login"])
def test_an_address_with_a_path_is_told_the_right_one(server, team, path):
    with pytest.raises(JarvisError, match=f"Connect to {PUBLIC} instead"):
        PostgrestClient(server.url + path, team.token(), "", 60).call("status")


def test_a_sync_is_not_held_to_the_limits_of_mcp(server, team):
    writer = client(server, team)
    files = {f"{number}.md": memory("word " * 20_000) for number in range(3)}
    team.publish(files, client=writer)
    assert sorted(paths(writer.call("list", project="shop"))) == sorted(files)
    padded = json.dumps({}) + " " * 2 * limits.MCP_BODY.size
    bearer = {"Authorization": f"Bearer {team.token()}", "Content-Type": "application/json"}
    assert server.http.post("/rpc/status", content=padded, headers=bearer).status_code == 200
    with ThreadPoolExecutor(50) as pool:
        notes = [[{"text": f"Note {number}"}] for number in range(50)]
        list(pool.map(lambda each: writer.call("save_notes", project="shop", notes=each), notes))
    assert len(writer.call("notes", project="shop")) == 50


def test_a_body_in_chunks_arrives_and_a_large_one_with_a_bad_token_is_refused(server, team):
    headers = {"Authorization": f"Bearer {team.token()}", "Content-Type": "application/json"}
    assert server.http.post("/rpc/status", content=iter([b"{", b"}"]), headers=headers).is_success
    assert server.call("status", "not-a-token", project="x" * 8_000_000).status_code == 401


def test_behind_a_proxy_every_address_is_the_public_one(server):
    assert (server.about["api"], server.about["mcp"]) == (PUBLIC, f"{PUBLIC}/mcp")
    host = {"Host": "jarvis.example.com"}
    found = server.http.get("/.well-known/oauth-authorization-server", headers=host).json()
    assert found["token_endpoint"] == f"{PUBLIC}/token"
    assert server.http.post("/mcp/", headers=host).headers["location"] == f"{PUBLIC}/mcp"


def test_it_and_its_postgrest_listen_on_loopback_only(server):
    for process in (psutil.Process(server.process.pid), server.postgrest()):
        listening = [each for each in process.net_connections() if each.status == "LISTEN"]
        assert {each.laddr.ip for each in listening} == {"127.0.0.1"}


def test_a_request_waits_for_a_postgrest_that_died(server, team):
    first, token = server.postgrest(), team.token()
    first.kill()
    eventually(lambda: "PostgREST has ended" in server.log.read_text())
    assert server.call("status", token).status_code == 200
    assert server.postgrest().pid != first.pid
    assert server.http.get("/health").json() == {"status": "ok", "database": "ok", "api": "ok"}


def test_a_caller_that_hangs_up_half_way_harms_nobody(server, team):
    token = team.token()
    with unfinished_call(server.url, token):
        pass
    assert server.call("status", token).status_code == 200


def test_an_open_address_needs_a_proxy(laptop, silent_url):
    taken = silent_url.rpartition(":")[2]  # so that it could not listen even without the check
    assert "--public-url" in laptop.fails("serve", "--host", "0.0.0.0", "--port", taken, status=2)
