"""The server at /mcp/agent. It calls the spine as the agent whose token it is sent."""

from typing import Any

from anyio import to_thread
from mcp.server.auth.middleware.bearer_auth import AuthenticatedUser
from mcp.server.auth.provider import AccessToken
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from jarvis_agent_tools.bearer import NotOfferedError, client_of
from jarvis_agent_tools.seat import Seat, only_project
from jarvis_agent_tools.server import Server, agent_of
from jarvis_agent_tools.tools import Call
from jarvis_core.client import Client
from jarvis_core.errors import NotAllowedError
from jarvis_mcp.http import protection
from jarvis_signin.guards import refusal
from jarvis_signin.site import Site

PATH = "/mcp/agent"

_SESSION = "mcp-http"  # requests share nothing but their token, so one token is one agent
_SPINE = "jarvis.spine"
_NEEDED = (
    "This needs an agent's token in force, as `Authorization: Bearer TOKEN`. "
    "The spine's owner makes one with `jarvis token create --name NAME --role agent`."
)


def build(site: Site) -> Starlette:
    app = Server(seat_of).streamable_http_app(
        streamable_http_path=PATH,
        stateless_http=True,
        json_response=True,
        transport_security=protection.security(site),
    )
    app.user_middleware = [Middleware(AgentsOnly)]
    protection.protect(app, site)
    return app


def seat_of(call: Call, named: str) -> Seat:
    request: Any = call.request_context.request

    def connect() -> Client:
        spine: Client = request.scope[_SPINE]
        return spine

    return Seat(connect, named or only_project(connect), _SESSION, agent_of(call))


class AgentsOnly:
    """Refuses a writer's token too, which could change the rules and so should not be in a host."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refused = None
        if scope["type"] == "http":
            refused = await to_thread.run_sync(_admit, Request(scope))
        await (refused or self._app)(scope, receive, send)


def _admit(request: Request) -> Response | None:
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    token = token.strip()
    try:
        if not (scheme.lower() == "bearer" and token and token.isascii() and token.isprintable()):
            raise NotAllowedError("No token was sent.")
        spine = client_of(token)
        caller = spine.call("status")
    except NotOfferedError as error:
        return refusal(request, 503, "temporarily_unavailable", str(error))
    except NotAllowedError:
        response = refusal(request, 401, "invalid_token", _NEEDED)
        response.headers["WWW-Authenticate"] = "Bearer"
        return response
    if caller["role"] != "agent":
        said = f"This token has the role {caller['role']}. {_NEEDED}"
        return refusal(request, 403, "access_denied", said)
    subject = f"{caller['workspace']}/{caller['principal']}"  # for the rate limit
    access = AccessToken(token=token, client_id="", scopes=[], subject=subject)
    request.scope.update({"user": AuthenticatedUser(access), _SPINE: spine})
    return None
