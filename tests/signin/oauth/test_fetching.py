"""Addresses that are not ours are only judged here. Every request goes to a site that we start."""

import asyncio
import ssl

import httpx2
import pytest

from jarvis_core import limits
from jarvis_signin.oauth import fetching
from tests.signin.publishing import client_site

SPECIAL = """
    0.0.0.0 0.1.2.3 10.0.0.1 100.64.0.1 100.100.100.200 169.254.169.254 172.16.0.1 192.0.0.192
    192.0.2.1 192.88.99.1 192.168.1.1 198.18.0.1 224.0.0.1 240.0.0.1 255.255.255.255
    :: ::10.0.0.1 ::ffff:10.0.0.1 64:ff9b::10.0.0.1 64:ff9b::127.0.0.1 64:ff9b:1::1 100::1 2001::1
    2001:db8::1 2002:a00:1:: 3fff::1 5f00::1 fc00::1 fd00:ec2::254 fe80::1%eth0 fec0::1 ff0e::1
"""
PUBLIC = ["93.184.216.34", "2606:2800:220:1::1", "64:ff9b::93.184.216.34"]


@pytest.mark.parametrize("or_loopback", [False, True])
def test_no_private_or_special_address_passes_even_beside_public_ones(or_loopback):
    assert fetching.may_connect(PUBLIC, or_loopback)
    assert [a for a in SPECIAL.split() if fetching.may_connect([*PUBLIC, a], or_loopback)] == []
    assert not fetching.may_connect([], or_loopback)
    for loopback in ("127.0.0.1", "127.8.9.1", "::1"):
        assert fetching.may_connect([loopback], or_loopback) == or_loopback


@pytest.fixture
def named(tmp_path, monkeypatch):
    """A site whose name only a stand-in for DNS knows, and only once."""
    with client_site(tmp_path, "client.test") as site:
        answers = [["127.0.0.1"]]

        async def look_up(host):
            return answers.pop()

        monkeypatch.setattr(fetching, "_addresses", look_up)
        trusting = ssl.create_default_context(cafile=site.certificate)
        monkeypatch.setattr(fetching, "_tls", lambda: trusting)
        yield site


def get(address, or_loopback=True):
    return asyncio.run(fetching.get(httpx2.URL(address), limits.CLIENT_DOCUMENT, or_loopback))[0]


def test_it_connects_to_the_address_that_it_judged_under_the_hosts_name(
    named, monkeypatch, closed_url
):
    monkeypatch.setenv("HTTPS_PROXY", closed_url)
    assert get(named.serve(b"{}")) == b"{}"
    assert [host for _, host in named.asked] == [named.origin.removeprefix("https://")]


def test_a_name_that_leads_to_loopback_gets_no_request(named):
    with pytest.raises(fetching.FetchError, match="no public address"):
        get(named.serve(b"{}"), or_loopback=False)
    assert named.asked == []


def test_the_certificate_must_be_for_that_name(named):
    with pytest.raises(fetching.FetchError, match="certificate"):
        get(named.serve(b"{}").replace("client.test", "other.test"))


def test_a_site_that_never_answers_is_given_up(named, monkeypatch):
    monkeypatch.setattr(fetching, "SECONDS", 0.5)
    with pytest.raises(fetching.FetchError, match="did not answer within"):
        get(named.serve(None))
