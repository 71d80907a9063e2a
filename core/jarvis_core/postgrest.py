"""The PostgREST transport.

It speaks HTTP on a bare socket because it runs in every agent hook, where importing `http.client`
would cost more than the request. It follows no redirect, so a token goes to one host only.
"""

import _socket
import json
import os
import time
from contextlib import closing
from functools import cache

from jarvis_core import lock_waits, settings
from jarvis_core.errors import (
    JarvisError,
    NotAllowedError,
    OutdatedError,
    UnreachableError,
    outage,
    refusal,
)
from jarvis_core.light_typing import TYPE_CHECKING, Any
from jarvis_core.local_state import HOST
from jarvis_core.older_spines import retry_without_newer_arguments

if TYPE_CHECKING:
    import socket
    import ssl


class PostgrestClient:
    transport = "postgrest"
    _CONNECTION = "close"

    def __init__(self, url: str, token: str, apikey: str, timeout: float, viewer: str = "") -> None:
        self.url = url.rstrip("/")
        self._token, self._apikey, self._timeout, self._viewer = token, apikey, timeout, viewer
        try:
            self._secure, self._host, self._port, self._authority, self._path = _parts(self.url)
        except ValueError:
            raise JarvisError(
                "The spine's address is not a plain http(s) URL.",
                "Give one like https://spine.example.com, and the token apart from it.",
            ) from None
        if not (self._secure or is_loopback(self._host) or settings.get("allow_http") == "yes"):
            raise JarvisError(
                f"{self.url} would get the token unencrypted.",
                "Use https, or on a network you trust, `jarvis config allow_http yes`.",
            )
        if not (token + apikey).isprintable():
            raise JarvisError("The token or apikey has a line break in it.", "Paste it again.")

    def within(self, seconds: float) -> "PostgrestClient":
        return PostgrestClient(self.url, self._token, self._apikey, seconds, self._viewer)

    def reading(self, viewer: str = "") -> "PostgrestClient":
        # PostgREST itself runs a STABLE function in a read-only transaction.
        return PostgrestClient(self.url, self._token, self._apikey, self._timeout, viewer)

    @retry_without_newer_arguments
    def call(self, function: str, /, **arguments: Any) -> Any:
        given = {name: value for name, value in arguments.items() if value is not None}
        try:
            # Given the names of the arguments, PostgREST passes the body on without parsing it.
            names = f"?columns={','.join(given)}" if given else ""
            status, body = self._post(
                function + names, json.dumps(given, ensure_ascii=False).encode()
            )
            if status == 200:
                return json.loads(body)
        except TimeoutError:
            raise self._unreachable(f"no answer in {self._timeout:g} s") from None
        except OSError as error:
            raise self._unreachable(error.strerror or str(error)) from None
        except UnicodeEncodeError:
            raise JarvisError("The text is not valid Unicode.", "Give it as UTF-8.") from None
        except (ValueError, IndexError):
            raise self._unreachable("its answer was cut off, or is not PostgREST's") from None
        raise self._failure(function, status, body)

    def _post(self, target: str, body: bytes) -> tuple[int, bytes]:
        headers = {
            "Host": self._authority,
            "Connection": self._CONNECTION,
            "Content-Type": "application/json",
            "Content-Profile": "api",
            "Content-Length": str(len(body)),
            "Authorization": self._token and f"Bearer {self._token}",
            "apikey": self._apikey,
            "Jarvis-Viewer": self._viewer,
            "Jarvis-Lock-Timeout": (limit := lock_waits.limit()) and f"{limit:g}s",
        }
        head = "".join(f"{name}: {value}\r\n" for name, value in headers.items() if value)
        request = f"POST {self._path}/rpc/{target} HTTP/1.1\r\n{head}\r\n".encode() + body
        return self._exchange(request)

    def _exchange(self, request: bytes) -> tuple[int, bytes]:
        # A PostgREST that has lost its database accepts a request and never answers, so one
        # deadline covers the whole exchange.
        deadline = time.monotonic() + self._timeout
        received = bytearray()
        with closing(self._open()) as connection:
            connection.sendall(request)
            while True:
                connection.settimeout(max(deadline - time.monotonic(), 0.001))
                if not (chunk := connection.recv(1 << 18)):
                    return _parse_response(bytes(received))
                received += chunk

    def _open(self) -> _socket.socket:
        if self._host == HOST and not self._secure:
            return _open_local(self._port, self._timeout)
        import socket

        # An ASCII host is passed as bytes, which avoids loading the IDNA codec.
        host: Any = self._host.encode() if self._host.isascii() else self._host
        if not self._secure:  # never through a proxy, which would see the token
            return socket.create_connection((host, self._port), self._timeout)
        connection = self._tunnel() or socket.create_connection((host, self._port), self._timeout)
        context = _tls(os.environ.get("SSL_CERT_FILE"), os.environ.get("SSL_CERT_DIR"))
        return context.wrap_socket(connection, server_hostname=self._host)

    def _tunnel(self) -> "socket.socket | None":
        address = os.environ.get("https_proxy") or os.environ.get("HTTPS_PROXY")
        if not address:
            return None
        from jarvis_core.connections import proxy

        if proxy.is_exempt(self._host, self._port):
            return None
        return proxy.tunnel(address.strip(), self._host, self._port, self._timeout)

    def _unreachable(self, cause: str) -> UnreachableError:
        return outage(self.url, cause)

    def _failure(self, function: str, status: int, body: bytes) -> JarvisError:
        try:
            error = json.loads(body)
            code, message = str(error.get("code") or ""), str(error["message"]).rstrip()
        except (ValueError, KeyError, AttributeError):
            error, code, message = {}, "", f"HTTP {status}"
        if code == "PGRST202":
            return OutdatedError(function)
        if status in (401, 403) and not code.startswith("PT") and (status, code) != (403, "42501"):
            return NotAllowedError(
                f"The spine at {self.url} refused the token: {message}.",
                "Check that it was copied whole, or ask for a new one. Then run `jarvis connect`.",
            )
        if len(code) == 5:
            return refusal(code, message, error.get("hint"))
        if status >= 500 or status == 429:
            return self._unreachable(message.rstrip("."))
        return JarvisError(
            f"{self.url} does not answer as a Jarvis spine: {message}.",
            "Check the address (redirects are not followed), and that schema `api` is exposed.",
        )


def _parts(url: str) -> tuple[bool, str, int, str, str]:
    """Whether it is https, and its host, port, authority and path."""
    port = url.removeprefix(f"http://{HOST}:")
    if port != url and port.isascii() and port.isdecimal() and 0 < int(port) < 1 << 16:
        return False, HOST, int(port), f"{HOST}:{port}", ""  # spares a hook the import below
    from urllib.parse import urlsplit

    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.username:
        raise ValueError
    is_secure = parts.scheme == "https"
    return is_secure, parts.hostname, parts.port or (80, 443)[is_secure], parts.netloc, parts.path


def _open_local(port: int, timeout: float) -> _socket.socket:
    """Does without `socket`, which takes longer to import than the call does."""
    connection = _socket.socket()
    try:
        connection.settimeout(timeout)
        connection.connect((HOST, port))
    except OSError:
        connection.close()
        raise
    return connection


@cache  # reading the system's certificates takes longer than most calls
def _tls(*_certificate_places: str | None) -> "ssl.SSLContext":
    """The arguments are only the cache's key, so that new certificates are read."""
    import ssl

    return ssl.create_default_context()


def is_loopback(host: str) -> bool:
    parts = host.split(".")
    return host in ("localhost", "::1") or (
        len(parts) == 4 and parts[0] == "127" and all(part.isdecimal() for part in parts)
    )


def _parse_response(response: bytes) -> tuple[int, bytes]:
    head, _, body = response.partition(b"\r\n\r\n")
    status = int(head.split(maxsplit=2)[1])
    if b"\r\ntransfer-encoding:chunked" not in head.lower().replace(b" ", b""):
        return status, body
    chunks: list[bytes] = []
    position = 0
    while True:
        end = body.index(b"\r\n", position)
        size = int(body[position:end].partition(b";")[0], 16)
        if size <= 0:
            return status, b"".join(chunks)
        chunks.append(body[end + 2 : end + 2 + size])
        position = end + size + 4
