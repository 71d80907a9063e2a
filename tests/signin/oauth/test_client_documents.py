"""Clients whose id is the address of a document, on an https site that the tests start."""

import gzip
from html import unescape

import pytest

from jarvis_signin.oauth import client_documents
from tests.mcp_readonly.serving import REDIRECT, App, server_machine, serving

METADATA = "/.well-known/oauth-authorization-server"
UNCACHED = {"Cache-Control": "no-store"}


def refusal(served, client_id, **parameters):
    page = served.browser().get(App(served, client_id=client_id).address(**parameters))
    assert (page.status_code, page.headers["content-type"]) == (400, "text/html; charset=utf-8")
    return unescape(page.text)


def test_a_client_like_chatgpt_signs_in_without_registering(served, shop, site, token):
    assert served.browser().get(METADATA).json()["client_id_metadata_document_supported"]
    client_id = site.describe(
        client_name="ChatGPT",
        token_endpoint_auth_method="private_key_jwt",
        token_endpoint_auth_methods_supported=["none", "private_key_jwt"],
        grant_types=["authorization_code", "refresh_token"],
        response_types=["code"],
        jwks_uri=(keys := site.new_address()),
        logo_uri=(logo := site.new_address()),
    )
    app = App(served, client_id=client_id)
    page = served.consent_page(app.address()).text
    assert f"<dt>Described by</dt><dd>{site.origin.removeprefix('https://')}</dd>" in page
    assert "Let client.example read" in page
    assert served.admits(app.refresh(app.sign_in(token))["access_token"])
    assert [site.visits(address) for address in (client_id, keys, logo)] == [1, 0, 0]
    assert "ChatGPT" in [
        grant["client"] for grant in shop.owner.call("grants", workspace=shop.name)
    ]


def test_a_client_like_claude_code_listens_on_any_port_and_gets_a_caution(served, site, token):
    client_id = site.describe(redirect_uris=["http://localhost/callback"])
    app = App(served, "http://localhost:50123/callback", client_id=client_id)
    assert "Any program on this computer" in served.consent_page(app.address()).text
    assert served.admits(app.sign_in(token)["access_token"])


def test_redirects_follow_the_document_and_tokens_outlast_its_site(served, site, token):
    client_id = site.describe(headers=UNCACHED)
    app = App(served, client_id=client_id)
    issued = app.sign_in(token)
    assert "not registered" in refusal(served, client_id, redirect_uri=f"{REDIRECT}/new")
    site.describe(client_id, UNCACHED, redirect_uris=[f"{REDIRECT}/new"])
    assert "not registered" in refusal(served, client_id)
    assert served.consent_page(app.address(redirect_uri=f"{REDIRECT}/new")).status_code == 200
    site.serve(b"", 500, address=client_id)
    assert "status 500" in refusal(served, client_id)
    assert served.admits(app.refresh(issued)["access_token"])


@pytest.mark.parametrize(
    ("fields", "said"),
    [
        ({"client_id": "https://client.example/client.json"}, "not its own address"),
        ({"client_name": None}, "client_name"),
        ({"client_secret": "s"}, "client_secret"),
        ({"token_endpoint_auth_method": "private_key_jwt"}, 'method "none"'),
        ({"grant_types": ["client_credentials"]}, "authorization_code"),
        ({"redirect_uris": []}, "1 to 10 redirects"),
        ({"redirect_uris": ["javascript:alert(1)"]}, "neither https nor loopback"),
        ({"padding": "x" * 17_000}, "16 KiB"),
    ],
)
def test_a_bad_document_gets_a_page_with_the_cause_and_is_not_remembered(
    served, site, fields, said
):
    client_id = site.describe(**fields)
    assert said in refusal(served, client_id)
    site.describe(client_id)
    assert served.consent_page(App(served, client_id=client_id).address()).status_code == 200


def test_only_plain_json_at_the_address_itself_counts(served, site):
    elsewhere = site.describe()
    assert "status 302" in refusal(served, site.serve(b"", 302, {"Location": elsewhere}))
    assert site.visits(elsewhere) == 0
    for body in (b"<html>", b"[]", b"\xff", b"[" * 10_000):
        assert "The document: " in refusal(served, site.serve(body))
    packed = site.serve(gzip.compress(b"{}"), headers={"Content-Encoding": "gzip"})
    assert "Invalid JSON" in refusal(served, packed)


@pytest.mark.parametrize(
    "rest",
    ["a.test", "a.test/", "/c", "u@a.test/c", "a.test/c#", "a.test/../c", "a.test/%2e/c", "a.test/c d", "a.test:99999/c", "a.test\\b/c", "a.test/" + "c" * 1000],
    ids=lambda rest: rest[:20],
)  # fmt: skip
def test_an_id_must_be_a_plain_address_with_a_path(rest):
    with pytest.raises(client_documents.DocumentError):
        client_documents.address_of(f"https://{rest}")


def test_a_copy_is_used_for_as_long_as_the_site_says_up_to_an_hour():
    said = ["", "public, max-age=60", "max-age=86400", "max-age=60, no-cache"]
    assert list(map(client_documents.fresh_for, said)) == [300, 60, 3600, 0]


@pytest.mark.parametrize(
    ("arguments", "documents", "said"),
    [
        (["--public-url", "https://jarvis.example.com"], "yes", "no public address"),
        ([], "no", "does not know the app"),
    ],
)
def test_a_public_server_fetches_nothing_from_loopback_nor_one_that_is_told_not_to(
    shop, site, arguments, documents, said
):
    machine, client_id = server_machine(shop), site.describe()
    machine.env["SSL_CERT_FILE"] = str(site.certificate)
    with serving(machine, *arguments, mcp_client_documents=documents) as served:
        assert said in refusal(served, client_id)
        offered = served.browser().get(METADATA).json()["client_id_metadata_document_supported"]
    assert (offered, site.visits(client_id)) == (documents == "yes", 0)
