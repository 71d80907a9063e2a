"""What a request must pass before it reaches a handler: Host, Origin and the rate limits."""

import logging
import math
import time

from limits import RateLimitItemPerMinute
from limits.storage import MemoryStorage
from limits.strategies import MovingWindowRateLimiter
from mcp.server.auth.middleware.bearer_auth import AuthenticatedUser
from mcp.server.transport_security import TransportSecurityMiddleware, TransportSecuritySettings
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from jarvis_core.errors import JarvisError, NotAllowedError, OutdatedError, UnreachableError
from jarvis_signin.oauth import pages

REGISTRATIONS = SIGN_INS = 20  # a minute, from one address
OAUTH_REQUESTS = 240
# Claude.ai's and ChatGPT's users share a few addresses, so one address may make as many calls as
# this many people.
PEOPLE_AT_AN_ADDRESS = 10

_MCP = ("/mcp", "/mcp/agent")

_log = logging.getLogger(__name__)


class Limiter:
    """Counts in this process, so that a flood never reaches the database."""

    def __init__(self) -> None:
        self._window = MovingWindowRateLimiter(MemoryStorage())

    def refusal(self, request: Request, per_minute: int, *key: str) -> Response | None:
        limit = RateLimitItemPerMinute(per_minute)
        if self._window.hit(limit, *key):
            return None
        wait = max(
            math.ceil(self._window.get_window_stats(limit, *key).reset_time - time.time()), 1
        )
        said = f"Too many requests: the limit is {per_minute} a minute. Retry in {wait} s."
        return refusal(request, 429, "too_many_requests", said, wait)


class Gate:
    """The outermost check. The SDK's own Host and Origin check covers /mcp alone."""

    def __init__(self, app: ASGIApp, security: TransportSecuritySettings, calls: int) -> None:
        self._app, self._calls = app, calls
        self._security, self._limiter = TransportSecurityMiddleware(security), Limiter()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        request = Request(scope)
        refused = await self._foreign(request) or self._too_many(request)
        try:
            return await (refused or self._app)(scope, receive, send)
        except (UnreachableError, NotAllowedError, OutdatedError) as error:
            # Not 401: that would make a client throw away tokens that are good.
            _log.error("%s", error)
            said = "The server cannot use its spine. Try again; if it lasts, tell whoever runs it."
            refused = refusal(request, 503, "temporarily_unavailable", said, wait=10)
        except JarvisError as error:
            refused = refusal(request, 400, "invalid_request", str(error))
        return await refused(scope, receive, send)

    async def _foreign(self, request: Request) -> Response | None:
        refused = await self._security.validate_request(request)
        if refused is None:
            return None
        if refused.status_code == 421:
            said = "This is not the server's Host. Behind a tunnel, start it with --public-url."
        else:
            said = "Pages from this Origin may not call the server. See the setting mcp_origins."
        return refusal(request, refused.status_code, "access_denied", said)

    def _too_many(self, request: Request) -> Response | None:
        address, path = request.client.host if request.client else "", request.scope["path"]
        if path in _MCP:
            kind, limit = "mcp", self._calls * PEOPLE_AT_AN_ADDRESS
        elif (request.method, path) == ("POST", "/register"):
            kind, limit = "register", REGISTRATIONS
        elif (request.method, path) == ("POST", pages.SIGN_IN):
            kind, limit = "sign-in", SIGN_INS
        else:
            kind, limit = "oauth", OAUTH_REQUESTS
        return self._limiter.refusal(request, limit, kind, address)


class CallLimit:
    """Counts calls by person, so a new token or address does not reset the count."""

    def __init__(self, app: ASGIApp, calls: int) -> None:
        self._app, self._calls, self._limiter = app, calls, Limiter()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        user, refused = scope.get("user"), None
        if isinstance(user, AuthenticatedUser):
            person = str(user.access_token.subject)
            refused = self._limiter.refusal(Request(scope), self._calls, person)
        await (refused or self._app)(scope, receive, send)


def refusal(request: Request, status: int, error: str, said: str, wait: int = 0) -> Response:
    """An error response, in the format that the callers of this path can show."""
    path = request.scope["path"]
    response: Response
    if path in _MCP:
        body = {"jsonrpc": "2.0", "id": None, "error": {"code": -32000, "message": said}}
        response = JSONResponse(body, status)
    elif path.startswith(pages.SIGN_IN) or path == "/authorize":
        response = pages.notice(said, status)
    else:
        response = JSONResponse({"error": error, "error_description": said}, status)
    if wait:
        response.headers["Retry-After"] = str(wait)
    return response
