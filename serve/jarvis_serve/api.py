"""Passes `/rpc/FUNCTION` on to PostgREST, which checks the token and gives the answer.

No other path reaches PostgREST, so its OpenAPI description at `/` is not served.
"""

import asyncio
import re
import time

from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.types import Receive, Scope, Send

from jarvis_serve import upstream
from jarvis_serve.keeper import Keeper

_PATH = re.compile(r"/rpc/\w+", re.ASCII)
_BELOW_A_PATH = re.compile(r"/.*/rpc/\w+", re.ASCII)
# These belong to one connection, or to the pages.
_NOT_PASSED = {
    *(b"connection", b"keep-alive", b"te", b"trailer", b"upgrade"),
    *(b"expect", b"host", b"date", b"server", b"proxy-authorization", b"cookie", b"set-cookie"),
}
_FRAMING = {b"content-length", b"transfer-encoding"}
_RESTART_SECONDS = 5  # how long a request waits for a PostgREST that is starting
_LONGEST_CALL = 3600  # seconds; it only ends a call whose caller has given up


class Api:
    def __init__(self, keeper: Keeper) -> None:
        self._keeper = keeper

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        try:
            response = await self._answer(request)
        except ClientDisconnect:
            return
        except asyncio.CancelledError:
            response = _refusal(503, "`jarvis serve` was stopped before it had answered")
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
                    return await _passed_on(request, url)
            except upstream.NotSentError:
                pass
            except (upstream.NoAnswerError, TimeoutError):
                return _refusal(502, "its PostgREST ended before it had answered")
            await asyncio.sleep(0.05)
        if self._keeper.lack:
            return _refusal(503, "it has no PostgREST yet; `jarvis serve` told its owner why")
        return _refusal(503, "its PostgREST or its database is down", {"Retry-After": "5"})


async def _passed_on(request: Request, url: str) -> Response:
    query = request.scope["query_string"]
    target = request.scope["path"].encode() + b"?" * bool(query) + query
    headers = [header for header in request.headers.raw if header[0] not in _NOT_PASSED]
    async with asyncio.timeout(_LONGEST_CALL):
        answer = await upstream.exchange(url, request.method, target, headers, request.stream())
    response = Response(answer.body, answer.status)
    response.raw_headers += [
        (name, value) for name, value in answer.headers if name not in _NOT_PASSED | _FRAMING
    ]
    return response


def is_astray(scope: Scope) -> bool:
    """Whether this is an API call below a path, as after `jarvis connect https://HOST/mcp`."""
    return scope["method"] == "POST" and bool(_BELOW_A_PATH.fullmatch(scope["path"]))


def astray(origin: str) -> Response:
    """With the code PT400, a client shows the message and the hint as they are."""
    message = "This spine's address has no path."
    return _refusal(400, message, code="PT400", hint=f"Connect to {origin} instead.")


def _refusal(
    status: int,
    message: str,
    headers: dict[str, str] | None = None,
    code: str | None = None,
    hint: str | None = None,
) -> Response:
    """In the shape of PostgREST's errors, which clients know how to show."""
    body = {"code": code, "message": message, "details": None, "hint": hint}
    return JSONResponse(body, status, headers)
