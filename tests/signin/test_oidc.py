"""Sign-in through a provider on loopback that can be told to misbehave."""

import json
import secrets
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl

import pytest
from authlib.integrations.base_client import OAuthError
from authlib.oauth2.rfc7636 import create_s256_code_challenge
from joserfc import jwt
from joserfc.jwk import RSAKey

from jarvis_core.errors import JarvisError
from jarvis_core.tokens import digest
from jarvis_signin.oidc import IdentityProvider
from tests.mcp_readonly.serving import App, sent_back, server_machine, serving
from tests.support.loopback import in_a_thread
from tests.support.world import paths


class Provider(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Endpoints)
        self.issuer = f"http://127.0.0.1:{self.server_port}"
        self.key, self.codes = RSAKey.generate_key(2048, {"kid": "1"}), {}
        self.refresh_tokens, self.is_down = set(), False

    def new_refresh_token(self):
        self.refresh_tokens.add(made := secrets.token_hex(16))
        return made

    def sign_in(self, asked, key=None, lasting=False, **claims):
        """The query with which the browser comes back."""
        now, code = int(time.time()), secrets.token_hex(8)
        usual = {"iss": self.issuer, "aud": asked["client_id"], "nonce": asked["nonce"], "sub": "7"}
        usual |= {"iat": now, "exp": now + 600, "email": "Ada@example.com", "email_verified": True}
        id_token = jwt.encode({"alg": "RS256", "kid": "1"}, usual | claims, key or self.key)
        issued = {"id_token": id_token}
        if lasting and "offline_access" in asked["scope"]:
            issued["refresh_token"] = self.new_refresh_token()
        self.codes[code, asked["code_challenge"]] = issued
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
        about = {"issuer": issuer, "scopes_supported": ["openid", "email", "offline_access"]}
        return self.answer(about | {k: issuer + v for k, v in endpoints.items()})

    def do_POST(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        provider, issued = self.server, None
        if provider.is_down:
            return self.answer({}, 502)
        if "code" in form:
            challenge = create_s256_code_challenge(form["code_verifier"])
            issued = provider.codes.pop((form["code"], challenge), None)
        elif form["refresh_token"] in provider.refresh_tokens:  # each works once
            provider.refresh_tokens.remove(form["refresh_token"])
            issued = {"refresh_token": provider.new_refresh_token()}
        if issued is None:
            return self.answer({"error": "invalid_grant"}, 400)
        return self.answer({"access_token": "a", "token_type": "Bearer"} | issued)

    def answer(self, body, status=200):
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())


@pytest.fixture(scope="module")
def provider():
    with in_a_thread(Provider()) as server:
        yield server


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


def signed_in(visit, provider, **claims):
    back = visit.come_back(provider.sign_in(visit.asked, **claims))
    return dict(visit.app.exchange(sent_back(back)["code"]))


def change_grant(shop, issued, change):
    behind = "select grant_id from jarvis.oauth_tokens where digest = %s"
    shop.sql(f"update jarvis.oauth_grants set {change} where id = ({behind})", digest(issued["refresh_token"]))  # fmt: skip


AN_HOUR_ON = "confirmed_at = confirmed_at - interval '1 hour'"


def test_a_sign_in_that_the_provider_cannot_be_asked_about_lasts_a_day(shop, provider, visit):
    issued = signed_in(visit, provider, email="guest@other.example")
    ends = "select expires_at, now() from jarvis.oauth_grants where person = 'guest@other.example'"
    [(before, now)] = shop.sql(ends)
    visit.app.refresh(issued)
    assert shop.sql(ends)[0][0] == before
    assert timedelta(hours=23) < before - now <= timedelta(hours=24)


def test_removal_at_the_provider_ends_a_sign_in_within_the_hour(served, shop, provider, visit):
    issued = signed_in(visit, provider, lasting=True)
    for _ in range(2):
        change_grant(shop, issued, AN_HOUR_ON)
        issued = dict(visit.app.refresh(issued))
        assert 3500 < issued["expires_in"] <= 3600
        assert served.admits(issued["access_token"])
    provider.refresh_tokens.clear()
    # A refresh that does not ask the provider gives no more time than its last answer did.
    change_grant(shop, issued, "confirmed_at = now() - interval '100 s'")
    assert visit.app.refresh(issued)["expires_in"] <= 3500
    change_grant(shop, issued, AN_HOUR_ON)
    with pytest.raises(OAuthError, match=r"invalid_grant.*has ended this sign-in"):
        visit.app.refresh(issued)
    assert not served.admits(issued["access_token"])


def test_an_outage_of_the_provider_gives_no_access_and_signs_nobody_out(
    served, shop, provider, visit, monkeypatch
):
    issued, browser = signed_in(visit, provider, lasting=True), served.browser()
    change_grant(shop, issued, AN_HOUR_ON)
    form = {"grant_type": "refresh_token", "refresh_token": issued["refresh_token"]}
    form["client_id"] = visit.app.registration["client_id"]
    with monkeypatch.context() as patch:
        patch.setattr(provider, "is_down", True)
        assert browser.post("/token", data=form).status_code == 503
    with ThreadPoolExecutor(5) as pool:
        sessions = list(pool.map(lambda _: browser.post("/token", data=form).json(), range(5)))
    assert all(served.admits(each["access_token"]) for each in sessions)


@pytest.mark.parametrize("lasting", [False, True])
def test_someone_whom_oidc_allow_no_longer_names_cannot_refresh(shop, provider, visit, lasting):
    issued = signed_in(visit, provider, lasting=lasting)
    change_grant(shop, issued, "person = 'ada@former.example'")
    with pytest.raises(OAuthError, match="invalid_grant"):
        visit.app.refresh(issued)


def test_the_spine_has_neither_the_providers_token_nor_its_key(shop, provider, visit):
    key = signed_in(visit, provider, lasting=True)["refresh_token"].split(".")[1]
    stored = json.dumps(shop.fingerprint())
    assert not any(secret in stored for secret in (key, *provider.refresh_tokens))


def test_a_provider_that_refuses_offline_access_is_asked_once_more_without(provider, visit):
    def refuse():
        return visit.come_back({"error": "invalid_scope", "state": visit.asked["state"]})

    assert visit.asked["scope"] == "openid email offline_access"
    visit.asked = sent_back(refuse())
    assert visit.asked["scope"] == "openid email"
    assert "did not sign you in" in refuse().text


def test_a_double_click_may_pass_the_provider_twice(served, shop, provider, visit):
    request = visit.browser.cookies["jarvis-sign-in"].partition(".")[0]
    first = signed_in(visit, provider, lasting=True)
    form, origin = {"request": request, "decision": "oidc"}, {"Origin": served.issuer}
    visit.asked = sent_back(visit.browser.post("/sign-in", data=form, headers=origin))
    for issued in (first, signed_in(visit, provider, lasting=True)):
        change_grant(shop, issued, AN_HOUR_ON)
        assert served.admits(visit.app.refresh(issued)["access_token"])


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
    [
        ("ISSUER", "http://id.example"),
        ("ISSUER", "http://localhost:x@id.example"),
        ("ISSUER", "https://[id.example"),
        ("CLIENT_ID", ""),
        ("ALLOW", ""),
        ("ALLOW", "example.com"),
    ],
)
def test_half_a_configuration_is_refused(monkeypatch, name, value):
    whole = {"ISSUER": "https://id.example", "CLIENT_ID": "jarvis", "ALLOW": "*"}
    for key, text in (whole | {name: value}).items():
        monkeypatch.setenv(f"JARVIS_OIDC_{key}", text)
    with pytest.raises(JarvisError, match=f"oidc_{name.lower()}"):
        IdentityProvider.configured()
