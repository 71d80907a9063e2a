"""Real servers and real clients for the MCP tests."""

import asyncio
import json
import re
import secrets
import ssl
from contextlib import contextmanager
from urllib.parse import parse_qsl, urlsplit

import httpx2
import mcp
from authlib.integrations.httpx_client import OAuth2Client
from mcp.client.streamable_http import streamable_http_client

from jarvis_core import tokens
from jarvis_mcp.server import Server
from tests.support.serving import started
from tests.support.world import hard_rule, memory

REDIRECT = "https://client.example/callback"
TLS = ssl.create_default_context()  # each client would take 40 ms to make its own
SHOP = {
    "never-force-push.md": hard_rule("Never force-push", "Revert with a new commit instead."),
    "redis.md": memory("Sessions live in Redis.", title="Sessions in Redis", type="decision"),
    "postgres.md": memory(
        "Sessions live in Postgres.", title="Sessions in Postgres", reverses="redis"
    ),
    "expiry.md": hard_rule("Expire sessions", "Give each session key a TTL.", rests_on="redis"),
}


class Session:
    """The Python SDK's client, for tests that are not async. `target` makes what it connects to."""

    def __init__(self, target, mode="auto"):
        self.target, self.mode = target, mode

    @classmethod
    def in_process(cls, client, project=None):
        server = Server(client.reading, project)
        return cls(lambda: server)

    def run(self, work):
        async def connected():
            async with mcp.Client(self.target(), mode=self.mode) as client:
                return await work(client)

        return asyncio.run(connected())

    def __call__(self, tool, /, **arguments):
        result = self.run(lambda client: client.call_tool(tool, arguments))
        assert not result.is_error, result.content[0].text
        assert json.loads(result.content[0].text) == result.structured_content
        return result.structured_content

    def fails(self, tool, /, **arguments):
        result = self.run(lambda client: client.call_tool(tool, arguments))
        assert result.is_error, result.structured_content
        return result.content[0].text


def issue(team, role="mcp", name=None, person=None):
    """A token as `jarvis token create` makes it."""
    principal = team.principal(role, name, person)
    token = tokens.sign(team.spine.jwt_secret, principal, role)
    team.owner.call("record_token", principal=principal, digest=tokens.digest(token))
    return token


def server_machine(team, transport="postgrest"):
    """It has a reader's and an OAuth credential, and nothing else."""
    machine = team.machine("reader", person="operator", transport=transport)
    name = f"oauth_{secrets.token_hex(4)}"
    principal = team.principal("oauth", name)
    if transport == "direct":
        team.sql(f"create role {name} login password 'pw' in role jarvis_oauth")
        team.sql("insert into jarvis.logins values (%s, %s, %s)", name, team.id, principal)
        address = f"postgresql://{name}:pw@127.0.0.1:{team.spine.port}/jarvis"
        machine.env["JARVIS_OAUTH_DATABASE_URL"] = address
    else:
        machine.env["JARVIS_OAUTH_TOKEN"] = tokens.sign(team.spine.jwt_secret, principal, "oauth")
    return machine


@contextmanager
def serving(machine, *arguments, **settings):
    command = ["jarvis", "mcp", "--http", "--port", "0", *arguments]
    with started(machine, command, settings) as (process, _, about):
        yield Served(**about, process=process)


class Served:
    def __init__(self, url, listening, workspace, process=None):
        self.url, self.listening, self.workspace, self.process = url, listening, workspace, process
        self.issuer = url.removesuffix("/mcp")

    def browser(self, kind=httpx2.Client, **options):
        """At an address of its own, as a tunnel reports it, so tests share no rate limit."""
        address = "2001:db8::" + secrets.token_hex(2) + ":" + secrets.token_hex(2)
        headers = {"X-Forwarded-For": address}
        return kind(base_url=self.listening, headers=headers, timeout=60, verify=TLS, **options)

    def post(self, token, method="tools/list", browser=None, **headers):
        headers = {"Accept": "application/json, text/event-stream"} | headers
        if token:
            headers["Authorization"] = f"Bearer {token}"
        body = {"jsonrpc": "2.0", "id": 1, "method": method}
        return (browser or self.browser()).post("/mcp", json=body, headers=headers)

    def admits(self, token):
        status = self.post(token).status_code
        assert status in (200, 401)
        return status == 200

    def session(self, token, mode="auto"):
        def transport():
            http = self.browser(httpx2.AsyncClient)
            http.headers["Authorization"] = f"Bearer {token}"
            return streamable_http_client(f"{self.listening}/mcp", http_client=http)

        return Session(transport, mode)

    def register(self, **metadata):
        default = {"redirect_uris": [REDIRECT], "token_endpoint_auth_method": "none"}
        return self.browser().post("/register", json=default | metadata)

    def answer(self, authorization_url, browser=None, headers=None, **fields):
        """What a person does: open the address, and send the form on the page that it leads to."""
        browser = browser or self.browser()
        page = self.consent_page(authorization_url, browser)
        request = re.search(r'name="request" value="([^"]+)"', page.text)[1]
        form = {"request": request, "decision": "allow"} | fields
        headers = {"Origin": self.issuer} if headers is None else headers
        return browser.post("/sign-in", data=form, headers=headers)

    def consent_page(self, authorization_url, browser=None):
        browser = browser or self.browser()
        location = browser.get(authorization_url).headers["location"]
        assert location.startswith(f"{self.issuer}/sign-in?"), location
        return browser.get(location.removeprefix(self.issuer))


class App:
    """An OAuth client. Authlib does PKCE and talks to the token endpoint."""

    def __init__(self, served, redirect=REDIRECT, client_id=None, **metadata):
        """It registers itself, unless it has a `client_id`."""
        self.served = served
        self.registration = {"client_id": client_id, "token_endpoint_auth_method": "none"}
        if client_id is None:
            registered = served.register(**{"redirect_uris": [redirect]} | metadata)
            assert registered.status_code == 201, registered.text
            self.registration = registered.json()
        self.verifier = secrets.token_urlsafe(48)
        self.oauth = served.browser(
            OAuth2Client,
            client_id=self.registration["client_id"],
            client_secret=self.registration.get("client_secret"),
            token_endpoint_auth_method=self.registration["token_endpoint_auth_method"],
            revocation_endpoint_auth_method=self.registration["token_endpoint_auth_method"],
            redirect_uri=redirect,
            code_challenge_method="S256",
        )

    def address(self, **parameters):
        parameters = {"resource": self.served.url, "code_verifier": self.verifier} | parameters
        endpoint = f"{self.served.listening}/authorize"
        return self.oauth.create_authorization_url(endpoint, **parameters)[0]

    def code(self, token, **parameters):
        return sent_back(self.served.answer(self.address(**parameters), token=token))["code"]

    def exchange(self, code, **parameters):
        parameters = {"code_verifier": self.verifier, "resource": self.served.url} | parameters
        return self.oauth.fetch_token(f"{self.served.listening}/token", code=code, **parameters)

    def sign_in(self, token, **parameters):
        return self.exchange(self.code(token, **parameters))

    def refresh(self, issued, **parameters):
        endpoint = f"{self.served.listening}/token"
        return self.oauth.refresh_token(endpoint, issued["refresh_token"], **parameters)

    def revoke(self, token):
        return self.oauth.revoke_token(f"{self.served.listening}/revoke", token)


def sent_back(response):
    assert response.status_code in (302, 303), response.text
    return dict(parse_qsl(urlsplit(response.headers["location"]).query))
