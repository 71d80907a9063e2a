"""Reaches an https spine through the proxy that HTTPS_PROXY names, by a tunnel.

TLS runs from end to end inside the tunnel, so the proxy never sees the token. This does without
`urllib.request`, whose import would add a third to every hook that calls the spine.
"""

import binascii
import errno
import ipaddress
import os
import socket
from contextlib import ExitStack
from urllib.parse import SplitResult, unquote_to_bytes, urlsplit

_LONGEST_ANSWER = 1 << 16


def tunnel(address: str, host: str, port: int, timeout: float) -> socket.socket:
    """Every failure is an OSError whose text names the proxy, but not its password."""
    proxy, proxy_port = _parsed(address)
    name = f"the proxy {proxy.netloc.rpartition('@')[2]}"
    target = f"[{host}]:{port}" if ":" in host else f"{host.encode('idna').decode()}:{port}"
    lines = [f"CONNECT {target} HTTP/1.1", f"Host: {target}"]
    if proxy.username:
        login = b":".join(map(unquote_to_bytes, (proxy.username, proxy.password or "")))
        encoded = binascii.b2a_base64(login, newline=False).decode()
        lines.append(f"Proxy-Authorization: Basic {encoded}")
    with ExitStack() as closing:
        try:
            connection = socket.create_connection((proxy.hostname, proxy_port), timeout)
            closing.enter_context(connection)
            connection.sendall("\r\n".join([*lines, "", ""]).encode())
            status = _status(connection)
        except OSError as error:
            raise _failure(f"{name} does not answer ({error.strerror or error})") from None
        if status == "407":
            raise _failure(f"{name} wants another login, as in http://USER:PASSWORD@HOST:PORT")
        if not status.startswith("2"):
            raise _failure(f"{name} opens no tunnel (HTTP {status}); NO_PROXY can name the spine")
        closing.pop_all()
    return connection


def is_exempt(host: str, port: int) -> bool:
    """NO_PROXY lists `*`, domains with all their subdomains, addresses and networks."""
    listed = os.environ.get("no_proxy") or os.environ.get("NO_PROXY", "")
    for entry in listed.lower().replace(",", " ").split():
        name = entry.removesuffix(f":{port}").lstrip("*.").strip("[]")
        if entry == "*" or f".{host}".endswith(f".{name}") or _is_in_network(host, name):
            return True
    return False


def _is_in_network(host: str, network: str) -> bool:
    try:
        return ipaddress.ip_address(host) in ipaddress.ip_network(network, strict=False)
    except ValueError:
        return False


def _parsed(address: str) -> tuple[SplitResult, int]:
    try:
        proxy = urlsplit(address if "://" in address else f"http://{address}")
        if proxy.scheme == "http" and proxy.hostname:
            return proxy, proxy.port or 80
    except ValueError:
        pass
    raise _failure("HTTPS_PROXY is not of the form http://HOST:PORT; NO_PROXY can name the spine")


def _status(connection: socket.socket) -> str:
    """The spine says nothing before we do, so all that arrives here is the proxy's."""
    answer = b""
    while b"\r\n\r\n" not in answer and len(answer) < _LONGEST_ANSWER:
        if not (chunk := connection.recv(4096)):
            break
        answer += chunk
    words = answer.split(maxsplit=2)
    if len(words) < 2 or not (words[0].startswith(b"HTTP/") and words[1].isdigit()):
        raise _failure("it does not speak HTTP")
    return words[1].decode()


def _failure(cause: str) -> OSError:
    return OSError(errno.EHOSTUNREACH, cause)
