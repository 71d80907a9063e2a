"""One exchange with PostgREST.

It uses h11 on a bare stream, because an HTTP client library triples what a request costs this
process. No connection is used twice: a write on one that had just been closed could not be told
from a write that PostgREST took.
"""

import asyncio
import contextlib
import ssl
from collections.abc import AsyncIterator
from functools import cache
from typing import NamedTuple
from urllib.parse import urlsplit

import h11

Headers = list[tuple[bytes, bytes]]

_SMALL_BODY = 16 << 10
_PATIENCE = 3  # seconds to wait for 100 Continue


class NotSentError(Exception):
    """PostgREST took no connection, so the request can be made again."""


class NoAnswerError(Exception):
    """PostgREST may or may not have carried the request out."""


class Answer(NamedTuple):
    status: int
    headers: Headers
    body: bytes


async def exchange(
    url: str, method: str, target: bytes, headers: Headers, body: AsyncIterator[bytes]
) -> Answer:
    """The body is passed on as it arrives, so one of any size costs no memory here."""
    base = urlsplit(url)
    tls = _tls() if base.scheme == "https" else None
    try:
        port = base.port or (443 if tls else 80)
        reader, writer = await asyncio.open_connection(base.hostname, port, ssl=tls)
    except OSError:
        raise NotSentError from None
    line = h11.Connection(h11.CLIENT)
    headers = [*headers, (b"host", base.netloc.encode()), (b"connection", b"close")]
    # PostgREST refuses a bad token and hangs up. Were a large body under way, the refusal would
    # be lost, so such a body waits until it is asked for.
    is_large = any(
        name == b"transfer-encoding" or (name == b"content-length" and int(value) > _SMALL_BODY)
        for name, value in headers
    )
    headers += [(b"expect", b"100-continue")] * is_large
    try:
        head = h11.Request(method=method, target=base.path.encode() + target, headers=headers)
        writer.write(line.send(head))
        with contextlib.suppress(TimeoutError):  # a gateway may not know of 100 Continue
            if is_large and (early := await asyncio.wait_for(_head(line, reader), _PATIENCE)):
                return await _answer(early, line, reader)
        async for chunk in body:
            if chunk:
                writer.write(line.send(h11.Data(chunk)))
                await writer.drain()
        writer.write(line.send(h11.EndOfMessage()))
        while not (response := await _head(line, reader)):
            pass
        return await _answer(response, line, reader)
    except (OSError, h11.ProtocolError):
        raise NoAnswerError from None
    finally:
        writer.close()


async def _event(line: h11.Connection, reader: asyncio.StreamReader) -> object:
    while (event := line.next_event()) is h11.NEED_DATA:
        line.receive_data(await reader.read(1 << 18))
    if event is h11.PAUSED or isinstance(event, h11.ConnectionClosed):
        raise NoAnswerError
    return event


async def _head(line: h11.Connection, reader: asyncio.StreamReader) -> h11.Response | None:
    """None for an interim one, such as 100 Continue."""
    event = await _event(line, reader)
    return event if isinstance(event, h11.Response) else None


async def _answer(head: h11.Response, line: h11.Connection, reader: asyncio.StreamReader) -> Answer:
    """Read whole, so that a PostgREST that dies half-way gives an error and not half an answer."""
    chunks = []
    while isinstance(event := await _event(line, reader), h11.Data):
        chunks.append(event.data)
    return Answer(head.status_code, list(head.headers), b"".join(chunks))


@cache
def _tls() -> ssl.SSLContext:
    return ssl.create_default_context()
