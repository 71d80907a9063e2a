"""Visits through an identity provider, whose callback the pages share with MCP clients."""

import pytest
from starlette.testclient import TestClient

from jarvis_serve.app import App
from jarvis_serve.keeper import Keeper
from tests.mcp_readonly.serving import sent_back
from tests.pages.visiting import ORIGIN, is_signed_in, let_an_hour_pass, link, words
from tests.signin.test_oidc import provider  # noqa: F401


@pytest.fixture
def sign_in(pages, provider, monkeypatch):  # noqa: F811
    settings = {"ISSUER": provider.issuer, "CLIENT_ID": "jarvis", "ALLOW": "@example.com"}
    for name, value in settings.items():
        monkeypatch.setenv(f"JARVIS_OIDC_{name}", value)
    browser = TestClient(App(pages.site, Keeper()), ORIGIN)

    def as_person(email):
        form = browser.get("/p/shop/findings")
        assert "script-src 'self'" in form.headers["content-security-policy"]
        button = link(form, "Sign in with 127.0.0.1") + "%23main"  # as login.js adds it
        asked = sent_back(browser.get(button, follow_redirects=False))
        answer = provider.sign_in(asked, lasting=True, email=email)
        return browser, browser.get(asked["redirect_uri"], params=answer)

    return as_person


def test_a_visit_lasts_until_the_provider_removes_the_person(sign_in, shop, provider, monkeypatch):  # noqa: F811
    browser, landed = sign_in("gil@example.com")
    assert landed.history[-1].headers["location"] == "/p/shop/findings#main"
    assert "gil@example.com" in landed.text

    let_an_hour_pass(shop, "gil@example.com")
    with monkeypatch.context() as patch:
        patch.setattr(provider, "is_down", True)
        assert "identity provider does not answer" in words(browser.get("/p/shop"), 503)
    assert browser.get("/p/shop").status_code == 200
    assert is_signed_in(browser)

    provider.refresh_tokens.clear()
    let_an_hour_pass(shop, "gil@example.com")
    assert not is_signed_in(browser)


def test_someone_who_is_not_allowed_is_told_so(sign_in):
    browser, refused = sign_in("eve@other.example")
    assert words(refused, 403).startswith("You are not signed in eve@other.example may not")
    assert not is_signed_in(browser)
