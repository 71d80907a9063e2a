"""Who gets in, what they see, and what ends a visit."""

import re

import pytest

from jarvis_pages import app
from tests.mcp_readonly.serving import issue
from tests.pages.visiting import is_signed_in, let_an_hour_pass, link, titles, words

on_both_transports = pytest.mark.parametrize("transport", ["direct", "postgrest"])


def test_a_stranger_is_sent_to_sign_in_from_every_page(pages):
    browser = pages.browser()
    for route in app._VIEWS:
        address = re.sub(r"{.*?}", "1", route)
        answer = browser.get(address, follow_redirects=False)
        assert (answer.status_code, answer.text) == (303, ""), address
        assert answer.headers["location"].startswith("/login")


@on_both_transports
def test_the_owners_link_works_once_and_lands_on_the_overview(pages):
    address, browser = app.owner_link(pages.site), pages.browser()
    browser.head(address)
    landed = browser.get(address)
    assert landed.url.path == "/p/shop"
    assert "Half done by operator" in words(browser.get("/p/shop/handoffs"))
    assert "used already" in words(pages.browser().get(address), 403)
    assert browser.get(address).url.path == "/p/shop"


def test_the_owners_link_expires(pages, shop):
    address = app.owner_link(pages.site)
    shop.sql("update jarvis.oauth_tokens set expires_at = expires_at - interval '1 hour' where kind = 'code' and workspace_id = %s", shop.id)  # fmt: skip
    assert "expired" in words(pages.browser().get(address), 403)


def test_a_token_leads_on_to_the_page_that_was_asked_for(pages, shop):
    browser, token = pages.browser(), issue(shop, "writer")
    form = browser.get("/p/shop/memories?q=a+b%26c")
    assert "not a token in force" in words(browser.post(form.url, data={"token": "x"}), 403)
    landed = browser.post(form.url, data={"token": f" {token}\n"})
    assert (landed.url.path, landed.url.params["q"]) == ("/p/shop/memories", "a b&c")
    cookie = landed.history[0].headers["set-cookie"]
    assert token not in cookie
    assert all(part in cookie for part in ("__Host-", "HttpOnly", "Secure", "SameSite=lax"))


@pytest.mark.parametrize("onward", ["https://other.example", "//other.example", "/\\other.example", "/\t/other.example"])  # fmt: skip
def test_signing_in_leads_to_no_other_site(pages, shop, onward):
    answer = pages.browser().post("/login", params={"next": onward}, data={"token": issue(shop)}, follow_redirects=False)  # fmt: skip
    assert answer.headers["location"] == "/"


def test_another_sites_form_signs_nobody_in_or_out(pages, shop, cy):
    foreign = {"Origin": "https://other.example"}
    assert pages.browser().post("/login", data={"token": issue(shop)}, headers=foreign).status_code == 403  # fmt: skip
    assert cy.post("/logout", headers=foreign).status_code == 403
    assert is_signed_in(cy)


def test_a_token_of_another_workspace_is_refused(pages, team):
    assert pages.browser().post("/login", data={"token": issue(team)}).status_code == 403


def test_sign_ins_are_limited_in_rate_and_size(pages):
    browser = pages.browser()
    assert browser.post("/login", data={"token": "x" * 70_000}).status_code == 413
    statuses = [browser.post("/login", data={"token": "x"}).status_code for _ in range(21)]
    assert (statuses[0], statuses[-1]) == (403, 429)


@on_both_transports
def test_each_person_sees_their_own_private_things_and_not_the_servers(pages):
    ada, cy = pages.visit("ada"), pages.visit("cy")
    found = ada.get("/p/shop/memories?q=diary")
    assert titles(found) == ["Diary of ada"]
    assert "Half done by ada" in words(ada.get("/p/shop/handoffs"))
    for page in ("", "/memories", "/memories?q=diary", "/changes", "/handoffs", "/use?list=unused"):
        assert "operator" not in words(ada.get(f"/p/shop{page}"))
        seen = words(cy.get(f"/p/shop{page}"))
        assert not any(secret in seen for secret in ("Diary", "Half done")), page
    for view in ("", "/blame", "/history", "/code", "?on=2100-01-01"):
        assert ada.get(link(found, "Diary") + view).status_code == 200
        assert cy.get(link(found, "Diary") + view).status_code == 404


@on_both_transports
def test_a_revoked_token_ends_the_visit(pages, shop):
    browser = pages.visit("dee", name="dee-laptop")
    assert is_signed_in(browser)
    shop.owner.call("revoke_principal", name="dee-laptop", workspace=shop.name)
    assert not is_signed_in(browser)


def test_the_owner_sees_a_visit_and_can_end_it(pages, shop):
    browser = pages.visit("eli")
    grants = shop.owner.call("grants", workspace=shop.name)
    assert ("eli", "Jarvis pages") in [(each["person"], each["client"]) for each in grants]
    shop.owner.call("end_grants", person="eli", workspace=shop.name)
    assert not is_signed_in(browser)


def test_signing_out_makes_a_copy_of_the_cookie_worthless(pages, cy):
    copy = pages.browser()
    copy.cookies.update(cy.cookies)
    assert is_signed_in(copy)
    assert cy.post("/logout").url.path == "/login"
    assert not is_signed_in(copy)


def test_a_visit_is_renewed_after_an_hour_even_by_a_page_that_fails(pages, shop):
    browser = pages.visit("fay")
    before = dict(browser.cookies)
    let_an_hour_pass(shop, "fay")
    assert browser.get("/p/shop/memories/0").status_code == 404
    assert dict(browser.cookies) != before
    assert is_signed_in(browser)


def test_a_bearer_token_for_mcp_is_no_visit(pages, shop, cy):
    [name] = cy.cookies.keys()
    browser = pages.browser()
    browser.cookies.set(name, issue(shop, "mcp"))
    assert not is_signed_in(browser)


def test_an_outage_keeps_the_visit_and_the_spines_address(cy, monkeypatch, closed_url):
    with monkeypatch.context() as patch:
        patch.setenv("JARVIS_URL", closed_url)
        patch.setenv("JARVIS_TOKEN", "x")
        said = words(cy.get("/p/shop"), 503)
    assert "cannot use its spine" in said
    assert "127.0.0.1" not in said
    assert is_signed_in(cy)
