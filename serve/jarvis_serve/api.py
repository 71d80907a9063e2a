"""Passes `/rpc/FUNCTION` on to PostgREST, which checks the token and gives the answer.

No other path reaches PostgREST, so its OpenAPI description at `/` is not served.
"""

import re
import time

import anyio
import httpx2
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.types import Receive, Scope, Send

from jarvis_serve.keeper import Keeper

_PATH = re.compile(r"/rpc/\w+", re.ASCII)
# These belong to one connection, or to the pages.
_NOT_PASSED = {
    *(b"connection", b"keep-alive", b"te", b"trailer", b"transfer-encoding", b"upgrade"),
    *(b"expect", b"host", b"date", b"server", b"proxy-authorization", b"cookie", b"set-cookie"),
}
_RESTART_SECONDS = 5  # how long a request waits for a PostgREST that is starting
_LONGEST_CALL = 3600  # the caller has its own deadline; this only frees what nobody waits for


class Api:
    def __init__(self, keeper: Keeper) -> None:
        self._keeper = keeper
        # No connection is used twice: a write on one that had just been closed could not be
        # told from a write that PostgREST took.
        limits = httpx2.Limits(max_connections=None, max_keepalive_connections=0)
        self._transport = httpx2.AsyncHTTPTransport(limits=limits)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        try:
            response = await self._answer(request)
        except ClientDisconnect:
            return
        await response(scope, receive, send)

    async def _answer(self, request: Request) -> Response:
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer" or not token.strip():
            return _refusal(401, "no token was sent", {"WWW-Authenticate": "Bearer"})
        if not _PATH.fullmatch(request.scope["path"]):
            return _refusal(404, "the API is at /rpc/FUNCTION")
        deadline = time.monotonic() + _RESTART_SECONDS
        while not self._keeper.lack and time.monotonic() < deadline:
            try:
                if url := self._keeper.url:
                    return await self._passed_on(request, url)
            except httpx2.ConnectError:
                pass  # nothing was sent, so it can be tried again
            except httpx2.TransportError:
                return _refusal(502, "its PostgREST ended before it had answered")
            await anyio.sleep(0.05)
        if self._keeper.lack:
            return _refusal(503, "it has no PostgREST yet; `jarvis serve` told its owner why")
        return _refusal(503, "its PostgREST or its database is down", {"Retry-After": "5"})

    async def _passed_on(self, request: Request, url: str) -> Response:
        query = request.scope["query_string"].decode("latin-1")
        has_body = "content-length" in request.headers or "transfer-encoding" in request.headers
        answer = await self._transport.handle_async_request(
            httpx2.Request(
                request.method,
                f"{url}{request.scope['path']}{'?' * bool(query)}{query}",
                headers=_end_to_end(request.headers.raw),
                # Streamed, so a body of any size costs no memory here.
                content=request.stream() if has_body else None,
                extensions={"timeout": httpx2.Timeout(_LONGEST_CALL, connect=10).as_dict()},
            )
        )
        # Read whole, so that a PostgREST that dies half-way gives an error and not half an answer.
        body = b"".join([chunk async for chunk in answer.aiter_raw()])
        response = Response(body, answer.status_code)
        response.raw_headers += [
            header for header in _end_to_end(answer.headers.raw) if header[0] != b"content-length"
        ]
        return response


def _end_to_end(headers: list[tuple[bytes, bytes]]) -> list[tuple[bytes, bytes]]:
    return [(name.lower(), value) for name, value in headers if name.lower() not in _NOT_PASSED]


def _refusal(status: int, message: str, headers: dict[str, str] | None = None) -> Response:
    """In the shape of PostgREST's errors, which clients know how to show."""
    body = {"code": None, "message": message, "details": None, "hint": None}
    return JSONResponse(body, status, headers)
