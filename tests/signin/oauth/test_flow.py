"""The whole flow, with Authlib as the client."""

import json
import re
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import AsyncMock

import httpx2
import pytest
from authlib.integrations.base_client import OAuthError
from mcp.client.auth import OAuthClientProvider
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.auth import AuthorizationCodeResult, OAuthClientMetadata

from jarvis_core.tokens import digest
from tests.mcp_readonly.serving import (
    REDIRECT,
    App,
    Session,
    issue,
    sent_back,
    server_machine,
    serving,
)
from tests.support.world import paths


@pytest.fixture
def app(served):
    return App(served)


def refused(error):
    return pytest.raises(OAuthError, match=f"^{error}")


def expire(shop, secret):
    shop.sql("update jarvis.oauth_tokens set expires_at = now() where digest = %s", digest(secret))


@pytest.mark.parametrize("method", ["none", "client_secret_post", "client_secret_basic"])
def test_a_person_signs_in_and_the_client_reads_as_them(served, shop, method):
    app = App(served, token_endpoint_auth_method=method)
    answer = served.answer(app.address(state="s t&ate"), token=issue(shop, "writer", person="ada"))
    assert (answer.status_code, answer.headers["location"].partition("?")[0]) == (303, REDIRECT)
    back = sent_back(answer)
    assert (back["state"], back["iss"]) == ("s t&ate", served.issuer)
    ask = served.session(app.exchange(back["code"])["access_token"])
    assert paths(ask("search", query="diary")["results"]) == ["ada.md"]


def test_the_python_sdk_finds_its_way_in_from_the_address_alone(served, token):
    storage, answers = AsyncMock(), []
    storage.get_tokens.return_value = storage.get_client_info.return_value = None

    async def open_browser(address):
        answers.append(sent_back(served.answer(address, token=token)))

    async def callback():
        return AuthorizationCodeResult(**answers.pop())

    def transport():
        metadata = OAuthClientMetadata(redirect_uris=["http://127.0.0.1:1/callback"])
        auth = OAuthClientProvider(served.url, metadata, storage, open_browser, callback)
        return streamable_http_client(served.url, http_client=httpx2.AsyncClient(auth=auth))

    assert len(Session(transport)("rules")["rules"]) == 2


def test_the_page_shows_the_client_and_its_host_as_text(served):
    page = served.consent_page(App(served, client_name="<b>Claude</b>\u202e").address())
    assert "Let client.example read" in page.text
    assert "<bdi>&lt;b&gt;Claude&lt;/b&gt;</bdi>" in page.text
    assert "frame-ancestors 'none'" in page.headers["content-security-policy"]


def test_a_wrong_token_can_be_corrected(served, shop, team, app, token):
    oauth_token = server_machine(shop).env["JARVIS_OAUTH_TOKEN"]
    for wrong in ("", "nonsense", issue(team), oauth_token):
        answer = served.answer(app.address(), token=wrong)
        assert (answer.status_code, "not a token in force" in answer.text) == (403, True)
    form = {"request": answer.text.split('name="request" value="')[1].split('"')[0], "token": token}
    code = sent_back(served.browser().post("/sign-in", data=form))["code"]
    assert served.admits(app.exchange(code)["access_token"])


def test_denying_tells_the_client(served, app):
    back = sent_back(served.answer(app.address(state="s"), decision="deny"))
    assert back == {"error": "access_denied", "state": "s", "iss": served.issuer}


def form_of(served, app, **fields):
    page = served.consent_page(app.address(state="s"))
    return {"request": re.search(r'name="request" value="([^"]+)"', page.text)[1]} | fields


def pass_time(shop, secret, seconds):
    shop.sql(
        """update jarvis.oauth_tokens
           set spent_at = spent_at - %s * interval '1 s', expires_at = expires_at - %s * interval '1 s'
           where digest = %s""",
        *(seconds, seconds, digest(secret)),
    )


@pytest.mark.parametrize("at_once", [1, 3])
def test_each_click_on_allow_brings_the_client_a_code_that_works(served, shop, app, at_once):
    form, browser = form_of(served, app, token=issue(shop, person=f"x{at_once}")), served.browser()
    with ThreadPoolExecutor(at_once) as pool:
        answers = list(pool.map(lambda _: browser.post("/sign-in", data=form), range(3)))
    accesses = [app.exchange(sent_back(answer)["code"])["access_token"] for answer in answers]
    assert all(map(served.admits, accesses))
    people = [grant["person"] for grant in shop.owner.call("grants", workspace=shop.name)]
    assert people.count(f"x{at_once}") == 1


def test_only_the_same_token_can_repeat_an_answer_and_only_for_a_moment(served, shop, app, token):
    form, browser = form_of(served, app, token=token), served.browser()
    access = app.exchange(sent_back(browser.post("/sign-in", data=form))["code"])["access_token"]
    assert "answered already" in browser.post("/sign-in", data=form | {"token": issue(shop)}).text
    assert "answered already" in browser.get("/sign-in", params={"request": form["request"]}).text
    pass_time(shop, form["request"], 31)
    for decision in ("allow", "deny"):
        assert (
            "answered already" in browser.post("/sign-in", data=form | {"decision": decision}).text
        )
    assert served.admits(access)


def test_each_click_on_deny_tells_the_client_and_deny_is_final(served, app, token):
    form, browser = form_of(served, app, token=token), served.browser()
    code = sent_back(browser.post("/sign-in", data=form))["code"]
    for _ in range(2):
        back = sent_back(browser.post("/sign-in", data=form | {"decision": "deny"}))
        assert (back["error"], back["state"]) == ("access_denied", "s")
    assert "answered already" in browser.post("/sign-in", data=form).text
    with refused("invalid_grant"):
        app.exchange(code)


def test_an_unknown_client_or_redirect_gets_a_page(served, app):
    for address, said in {
        App(served, client_id="forgotten").address(): "add it again",
        "/authorize": "does not know the app",
        app.address(redirect_uri="https://other.example/<b>"): "not registered",
    }.items():
        page = served.browser().get(address)
        assert (page.status_code, page.headers["content-type"]) == (400, "text/html; charset=utf-8")
        assert (said in page.text, "<b>" in page.text) == (True, False)


def test_only_a_sign_in_that_the_client_completed_is_listed(served, shop, app):
    def listed():
        grants = shop.owner.call("grants", workspace=shop.name)
        return [grant["person"] for grant in grants].count("slow")

    token = issue(shop, person="slow")
    code, abandoned = app.code(token), app.code(token)
    assert listed() == 0
    app.exchange(code)
    assert listed() == 1
    assert shop.owner.call("end_grants", person="slow", workspace=shop.name)["ended"] == 1
    with refused("invalid_grant"):
        app.exchange(abandoned)


def test_cursor_signs_in_at_each_of_its_addresses(served, token):
    own = "cursor://anysphere.cursor-mcp/oauth/callback"
    addresses = ["http://localhost:8787/callback", "https://www.cursor.com/agents/mcp/oauth/callback", own]  # fmt: skip
    app = App(served, redirect_uris=addresses)
    for app.oauth.redirect_uri in addresses:
        answer = served.answer(app.address(), token=token)
        assert answer.headers["location"].startswith(f"{app.oauth.redirect_uri}?code=")
        assert served.admits(app.exchange(sent_back(answer)["code"])["access_token"])
    assert "Cursor (a program on this computer)" in served.consent_page(app.address()).text


def test_another_apps_scheme_is_left_out_of_a_registration(served):
    app = App(served, redirect_uris=["editor://claude.ai/callback", REDIRECT])
    assert app.registration["redirect_uris"] == [REDIRECT]
    elsewhere = app.address(redirect_uri="editor://claude.ai/callback")
    assert served.browser().get(elsewhere).status_code == 400


def test_a_wrong_verifier_is_refused(app, token):
    with refused("invalid_grant"):
        app.exchange(app.code(token), code_verifier="x" * 50)


@pytest.mark.parametrize(
    ("parameters", "error"),
    [
        ({"code_verifier": None}, "invalid_request"),
        (
            {"code_verifier": None, "code_challenge": "x" * 43, "code_challenge_method": "plain"},
            "invalid_request",
        ),
        ({"code_verifier": None, "code_challenge": "short"}, "invalid_request"),
        ({"resource": "https://other.example/mcp"}, "invalid_target"),
        ({"response_type": "token"}, "unsupported_response_type"),
        ({"state": "a\x00"}, "invalid_request"),
    ],
)
def test_a_bad_request_goes_back_to_the_client_with_iss(served, app, parameters, error):
    back = sent_back(served.browser().get(app.address(**parameters)))
    assert (back["error"], back["iss"]) == (error, served.issuer)


def test_a_replayed_code_is_refused_and_ends_what_it_gave(served, app, token):
    code = app.code(token)
    issued = app.exchange(code)
    assert served.admits(issued["access_token"])
    with refused("invalid_grant"):
        app.exchange(code)
    assert not served.admits(issued["access_token"])


def test_of_many_exchanges_at_once_one_succeeds(served, app, token):
    form = {"grant_type": "authorization_code", "code": app.code(token), "redirect_uri": REDIRECT}
    form |= {"client_id": app.registration["client_id"], "code_verifier": app.verifier}
    browser = served.browser()
    with ThreadPoolExecutor(6) as pool:
        answers = pool.map(lambda _: browser.post("/token", data=form).status_code, range(6))
    assert sorted(answers) == [200] + [400] * 5


def test_a_wrong_redirect_is_refused_at_both_endpoints(served, app, token):
    for wrong in (
        "https://evil.example/callback",
        f"{REDIRECT}/x",
        "https://client.example:8/callback",
    ):
        answer = served.browser().get(app.address(redirect_uri=wrong))
        assert (answer.status_code, "location" in answer.headers) == (400, False)
    with refused("invalid_request"):
        app.exchange(app.code(token), redirect_uri=f"{REDIRECT}/x")


def test_a_loopback_redirect_may_change_its_port_and_nothing_else(served, token):
    app = App(served, "http://localhost:1111/callback")
    app.oauth.redirect_uri = "http://localhost:2222/callback"
    assert "a program on this computer" in served.consent_page(app.address()).text
    assert served.admits(app.sign_in(token)["access_token"])
    for wrong in ("http://localhost:2222/other", "http://localhost.evil.example:1111/callback"):
        assert served.browser().get(app.address(redirect_uri=wrong)).status_code == 400


@pytest.mark.parametrize(
    "uri",
    [
        "http://client.example/",
        "javascript:alert(1)",
        "javascript://client.example/%0aalert(1)",
        "cursor://another.extension/callback",
        f"{REDIRECT}#a",
        "https://a@client.example/",
    ],
)
def test_an_unsafe_redirect_cannot_be_registered(served, uri):
    assert served.register(redirect_uris=[uri]).json()["error"] == "invalid_redirect_uri"


def test_a_wrong_audience_is_refused(served, served_directly, app, token):
    code = app.code(token)
    with refused("invalid_target"):
        app.exchange(code, resource=served_directly.url)
    issued = app.exchange(code)
    # The other instance shares the workspace and the database, but not the address.
    assert served.admits(issued["access_token"])
    assert not served_directly.admits(issued["access_token"])
    app.served = served_directly
    with refused("invalid_grant"):
        app.refresh(issued)


def test_a_client_that_names_no_resource_or_its_own_scopes_gets_in(served, app, token):
    issued = app.exchange(app.code(token, resource=None, scope="offline_access x"), resource=None)
    assert issued["scope"] == "read"
    assert served.admits(app.refresh(issued, scope="offline_access x")["access_token"])


def test_sessions_that_refresh_one_token_at_once_all_stay_signed_in(served, app, token):
    form = {"grant_type": "refresh_token", "client_id": app.registration["client_id"]}
    form["refresh_token"], browser = app.sign_in(token)["refresh_token"], served.browser()
    with ThreadPoolExecutor(6) as pool:
        sessions = list(pool.map(lambda _: browser.post("/token", data=form).json(), range(6)))
    assert all(served.admits(issued["access_token"]) for issued in sessions)
    assert all(served.admits(app.refresh(issued)["access_token"]) for issued in sessions)


def test_refresh_tokens_rotate_and_reuse_after_the_grace_ends_the_grant(served, shop, app, token):
    first = dict(app.sign_in(token))
    second = dict(app.refresh(first))
    assert second["refresh_token"] != first["refresh_token"]
    pass_time(shop, first["refresh_token"], 80)
    assert served.admits(app.refresh(first)["access_token"])
    assert served.admits(second["access_token"])
    pass_time(shop, first["refresh_token"], 41)
    with refused("invalid_grant"):
        app.refresh(first)
    assert not served.admits(second["access_token"])
    with refused("invalid_grant"):
        app.refresh(second)


def test_a_credential_is_good_for_its_own_client_and_purpose_only(served, app, token):
    other, code = App(served), app.code(token)
    with refused("invalid_grant"):
        other.exchange(code, code_verifier=app.verifier)
    assert not served.admits(code)
    issued = app.exchange(code)
    assert not served.admits(issued["refresh_token"])
    with refused("invalid_grant"):
        other.refresh(issued)
    with refused("invalid_grant"):
        app.refresh({"refresh_token": issued["access_token"]})
    other.revoke(issued["access_token"])
    assert served.admits(issued["access_token"])
    assert served.answer(app.address(), token=issued["access_token"]).status_code == 403


@pytest.mark.parametrize("secret", [None, "wrong", digest])
def test_a_confidential_client_needs_its_secret(served, token, secret):
    app = App(served, token_endpoint_auth_method="client_secret_post")
    app.oauth.client_secret = digest(app.oauth.client_secret) if secret is digest else secret
    with refused("invalid_client"):
        app.sign_in(token)


@pytest.mark.parametrize("which", ["access_token", "refresh_token"])
def test_revoking_either_token_ends_both(served, app, token, which):
    issued = app.sign_in(token)
    assert app.revoke(issued[which]).status_code == 200
    assert not served.admits(issued["access_token"])
    with refused("invalid_grant"):
        app.refresh(issued)


def test_revoking_a_jarvis_token_ends_the_grants_made_with_it(served, shop, app):
    issued = app.sign_in(issue(shop, "reader", name="leaver"))
    shop.owner.call("revoke_principal", name="leaver", workspace=shop.name)
    assert not served.admits(issued["access_token"])
    with refused("invalid_grant"):
        app.refresh(issued)


def test_codes_and_tokens_expire(served, shop, app, token):
    expire(shop, code := app.code(token))
    with refused("invalid_grant"):
        app.exchange(code)
    issued = app.sign_in(token)
    expire(shop, issued["access_token"])
    assert not served.admits(issued["access_token"])
    expire(shop, issued["refresh_token"])
    with refused("invalid_grant"):
        app.refresh(issued)


def test_a_client_that_nobody_allowed_is_forgotten(served, shop, token):
    unused, used = App(served), App(served)
    used.sign_in(token)
    ids = [app.registration["client_id"] for app in (unused, used)]
    a_month_on = "update jarvis.oauth_clients set expires_at = expires_at - interval '30 days'"
    shop.sql(f"{a_month_on} where id = any(%s)", ids)
    App(served)
    assert shop.sql("select id from jarvis.oauth_clients where id = any(%s)", ids) == [(ids[1],)]


def test_the_database_holds_no_secret(served, shop, token):
    app = App(served, token_endpoint_auth_method="client_secret_post")
    code = app.code(token)
    issued = app.exchange(code)
    stored = json.dumps(shop.fingerprint())
    for secret in (
        token,
        code,
        issued["access_token"],
        issued["refresh_token"],
        app.oauth.client_secret,
    ):
        assert secret not in stored
        assert digest(secret) in stored


def test_instances_share_their_state_and_it_outlives_them(shop, token):
    public = ("--public-url", "https://jarvis.example.com")
    with serving(server_machine(shop, "direct"), *public) as second:
        with serving(server_machine(shop), *public) as first:
            app = App(first)
            code = app.code(token)
        app.served = second
        assert second.admits(app.refresh(app.exchange(code))["access_token"])


@pytest.mark.parametrize("path", ["/token", "/revoke", "/authorize", "/sign-in", "/register"])
def test_rubbish_is_the_clients_error(served, path):
    fields = dict.fromkeys(("client_id", "request", "token", "code", "grant_type"), "\x00é")
    for body in ({"data": fields}, {"files": fields}, {"json": []}, {"content": b"\xff"}):
        assert served.browser().post(path, **body).status_code in (400, 401)
