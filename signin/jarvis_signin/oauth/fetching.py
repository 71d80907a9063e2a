"""Fetches an address that a stranger chose, without letting them reach the server's own network."""

import socket
import ssl
from functools import cache
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

import anyio
import httpx2

from jarvis_core.errors import JarvisError
from jarvis_core.limits import Limit

SECONDS = 5  # for the whole fetch; Claude.ai waits 10 for an OAuth endpoint

_UNICAST = ip_network("2000::/3")
_NAT64 = ip_network("64:ff9b::/96")
# Special ranges that `is_global` lets pass in some versions of Python.
_SPECIAL = [
    ip_network(each)
    for each in ("192.0.0.0/24", "192.88.99.0/24", "2001::/23", "2002::/16", "3fff::/20")
]


class FetchError(JarvisError):
    pass


def is_public(address: IPv4Address | IPv6Address) -> bool:
    if address in _NAT64:  # how a network without IPv4 reaches an IPv4 host
        return is_public(IPv4Address(address.packed[-4:]))
    if address.is_multicast or (address.version == 6 and address not in _UNICAST):
        return False
    return address.is_global and not any(address in network for network in _SPECIAL)


def may_connect(addresses: list[str], or_loopback: bool) -> bool:
    """Every address of a host has to pass, since whoever names it chooses their order."""
    return bool(addresses) and all(
        is_public(address) or (or_loopback and address.is_loopback)
        for address in map(ip_address, addresses)
    )


async def get(url: httpx2.URL, limit: Limit, or_loopback: bool) -> tuple[bytes, httpx2.Headers]:
    """The body and headers of a 200 answer. It follows no redirect and uses no proxy."""
    with anyio.move_on_after(SECONDS):
        addresses = await _addresses(url.raw_host.decode())
        # One message for both causes, so that it does not tell which internal names exist.
        if not may_connect(addresses, or_loopback):
            raise FetchError(f"{url.host} has no public address.")
        for address in addresses:
            try:
                return await _get_from(address, url, limit)
            except (httpx2.HTTPError, OSError) as error:
                cause = str(error) or type(error).__name__
        raise FetchError(f"{url.host} could not be reached: {cause}.")
    raise FetchError(f"{url.host} did not answer within {SECONDS} s.")


async def _addresses(host: str) -> list[str]:
    try:
        found = await anyio.getaddrinfo(host, None, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        return []
    return list(dict.fromkeys(str(entry[4][0]) for entry in found))


async def _get_from(address: str, url: httpx2.URL, limit: Limit) -> tuple[bytes, httpx2.Headers]:
    """Connects to the address that was judged. Looking the name up again could give another."""
    headers = {
        "Host": url.netloc.decode(),
        "Accept": "application/json",
        "Accept-Encoding": "identity",  # a small compressed body can be a huge one
    }
    # A short wait to connect leaves time for the host's next address.
    timeout = httpx2.Timeout(None, connect=SECONDS / 2)
    async with (
        httpx2.AsyncClient(verify=_tls(), trust_env=False, timeout=timeout) as client,
        client.stream(
            "GET",
            url.copy_with(host=address),
            headers=headers,
            extensions={"sni_hostname": url.raw_host.decode()},
        ) as response,
    ):
        if response.status_code != 200:
            raise FetchError(f"{url.host} answered with status {response.status_code}.")
        body = b""
        async for chunk in response.aiter_raw():
            body += chunk
            limit.check(len(body), "The answer")
        return body, response.headers


@cache
def _tls() -> ssl.SSLContext:
    return ssl.create_default_context()
