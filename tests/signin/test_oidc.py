"""Sign-in through a provider on loopback that can be told to misbehave."""

import json
import secrets
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl

import pytest
from authlib.oauth2.rfc7636 import create_s256_code_challenge
from joserfc import jwt
from joserfc.jwk import RSAKey

from jarvis_core.errors import JarvisError
from jarvis_signin.oidc import IdentityProvider
from tests.mcp_readonly.serving import App, sent_back, server_machine, serving
from tests.support.world import paths


class Provider(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Endpoints)
        self.issuer = f"http://127.0.0.1:{self.server_port}"
        self.key, self.codes = RSAKey.generate_key(2048, {"kid": "1"}), {}

    def sign_in(self, asked, key=None, **claims):
        """The query with which the browser comes back."""
        now, code = int(time.time()), secrets.token_hex(8)
        usual = {"iss": self.issuer, "aud": asked["client_id"], "nonce": asked["nonce"], "sub": "7"}
        usual |= {"iat": now, "exp": now + 600, "email": "Ada@example.com", "email_verified": True}
        id_token = jwt.encode({"alg": "RS256", "kid": "1"}, usual | claims, key or self.key)
        self.codes[code, asked["code_challenge"]] = id_token
        return {"code": code, "state": asked["state"]}


class Endpoints(BaseHTTPRequestHandler):
    def do_GET(self):
        issuer = self.server.issuer
        if self.path == "/keys":
            return self.answer({"keys": [self.server.key.as_dict(private=False)]})
        endpoints = {
            "authorization_endpoint": "/in",
            "token_endpoint": "/token",
            "jwks_uri": "/keys",
        }
        return self.answer({"issuer": issuer} | {k: issuer + v for k, v in endpoints.items()})

    def do_POST(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        id_token = self.server.codes.pop(
            (form["code"], create_s256_code_challenge(form["code_verifier"])), None
        )
        issued = {"access_token": "a", "token_type": "Bearer", "id_token": id_token}
        self.answer(issued if id_token else {"error": "invalid_grant"})

    def answer(self, body):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())


@pytest.fixture(scope="module")
def provider():
    with Provider() as server:
        threading.Thread(target=server.serve_forever).start()
        yield server
        server.shutdown()


@pytest.fixture(scope="module")
def served(shop, provider):
    settings = {"oidc_issuer": provider.issuer, "oidc_client_id": "jarvis"}
    settings |= {"oidc_client_secret": "s", "oidc_allow": "@example.com, guest@other.example"}
    with serving(server_machine(shop), **settings) as server:
        yield server


class Visit:
    """A browser that has consented, and is now at the provider."""

    def __init__(self, served):
        self.app, self.browser = App(served), served.browser()
        self.asked = sent_back(served.answer(self.app.address(), self.browser, decision="oidc"))

    def come_back(self, query):
        return self.browser.get(self.asked["redirect_uri"], params=query)


@pytest.fixture
def visit(served):
    return Visit(served)


def test_a_verified_address_is_the_person_until_the_owner_signs_them_out(
    served, shop, provider, visit
):
    code = sent_back(visit.come_back(provider.sign_in(visit.asked)))["code"]
    access = visit.app.exchange(code)["access_token"]
    assert paths(served.session(access)("search", query="diary")["results"]) == [
        "ada@example.com.md"
    ]
    shop.owner.call("end_grants", person="ada@example.com", workspace=shop.name)
    assert not served.admits(access)


def test_refreshing_does_not_prolong_such_a_grant(shop, provider, visit):
    back = visit.come_back(provider.sign_in(visit.asked, email="guest@other.example"))
    ends = "select expires_at from jarvis.oauth_grants where person = 'guest@other.example'"
    [before] = shop.sql(ends)
    visit.app.refresh(visit.app.exchange(sent_back(back)["code"]))
    assert shop.sql(ends) == [before]


@pytest.mark.parametrize(
    ("claims", "said"),
    [
        ({"email": "eve@other.example"}, "may not sign in here"),
        ({"email": "eve@notexample.com"}, "may not sign in here"),
        ({"email_verified": False}, "no verified email"),
        ({"nonce": "another"}, "failed"),
        ({"aud": "another"}, "failed"),
        ({"iss": "https://other.example"}, "failed"),
        ({"exp": 1}, "failed"),
        ({"key": RSAKey.generate_key(2048)}, "failed"),
    ],
)
def test_a_stranger_or_a_bad_id_token_is_refused(provider, visit, claims, said):
    answer = visit.come_back(provider.sign_in(visit.asked, **claims))
    assert (answer.status_code, said in answer.text) == (403, True)


def test_a_refusal_by_the_provider_is_shown(visit):
    answer = visit.come_back({"error": "access_denied", "state": visit.asked["state"]})
    assert "did not sign you in" in answer.text


def test_only_the_browser_that_consented_can_finish(served, provider, visit):
    query = provider.sign_in(visit.asked)
    assert served.browser().get("/sign-in/callback", params=query).status_code == 400
    assert Visit(served).come_back(query).status_code == 400
    assert "code" in sent_back(visit.come_back(query))


@pytest.mark.parametrize("headers", [{}, {"Origin": "https://evil.example"}])
def test_another_site_cannot_consent_for_a_person(served, headers):
    assert served.answer(App(served).address(), headers=headers, decision="oidc").status_code == 403


@pytest.mark.parametrize(
    ("name", "value"),
    [("ISSUER", "http://id.example"), ("CLIENT_ID", ""), ("ALLOW", ""), ("ALLOW", "example.com")],
)
def test_half_a_configuration_is_refused(monkeypatch, name, value):
    whole = {"ISSUER": "https://id.example", "CLIENT_ID": "jarvis", "ALLOW": "*"}
    for key, text in (whole | {name: value}).items():
        monkeypatch.setenv(f"JARVIS_OIDC_{key}", text)
    with pytest.raises(JarvisError, match=f"oidc_{name.lower()}"):
        IdentityProvider.configured()
