"""Builds the HTTP server and runs it. No setting turns its authentication off."""

import socket

import uvicorn
from mcp.server.auth.middleware.auth_context import get_access_token
from mcp.server.auth.settings import AuthSettings
from mcp.server.transport_security import RequestBodyLimitMiddleware, TransportSecuritySettings
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp

from jarvis_core import limits, settings, tokens
from jarvis_core.client import Client
from jarvis_core.errors import JarvisError
from jarvis_mcp.server import Server
from jarvis_signin import credentials
from jarvis_signin.guards import CallLimit, Gate
from jarvis_signin.oauth.endpoints import Endpoints
from jarvis_signin.oauth.provider import SCOPE, Provider
from jarvis_signin.oauth.sign_in import SignIn
from jarvis_signin.oidc import IdentityProvider
from jarvis_signin.site import LOOPBACK, Site, listed, origin_of

LARGEST_BODY = limits.MCP_BODY.size


def build(site: Site, project: str | None) -> Starlette:
    oidc = IdentityProvider.configured()
    provider = Provider(credentials.oauth, site, oidc)
    auth = AuthSettings.model_validate(
        {
            "issuer_url": site.origin,
            "resource_server_url": site.resource,
            "required_scopes": [SCOPE],
            "validate_token_resource": True,
        }
    )
    origins = [origin_of(address, "An origin in mcp_origins") for address in listed("mcp_origins")]
    host = site.origin.partition("://")[2]
    security = TransportSecuritySettings(
        allowed_hosts=[host, *(f"{name}:*" for name in (host, *LOOPBACK))],
        allowed_origins=[site.origin, *origins],
    )
    app = Server(_viewers_reader, project, auth, provider).streamable_http_app(
        stateless_http=True, json_response=True, transport_security=security
    )
    app.routes.extend(Endpoints(provider, auth, site).routes())
    app.routes.extend(SignIn(provider, site, oidc).routes())
    # Starlette builds its redirect from the tunnel's request, so the redirect would lead to plain
    # http or to loopback.
    app.router.redirect_slashes = False
    app.add_exception_handler(404, lambda request, _: _astray(request, site))
    calls = int(settings.get("mcp_rate_limit"))
    app.user_middleware = [
        Middleware(
            CORSMiddleware,
            allow_origins=origins,
            allow_methods=["GET", "POST"],
            allow_headers=["*"],
            expose_headers=["WWW-Authenticate", "Retry-After"],
        ),
        Middleware(Gate, security, calls),
        Middleware(RequestBodyLimitMiddleware, LARGEST_BODY),
        *app.user_middleware,  # the SDK's, which checks the bearer token
        Middleware(CallLimit, calls),
    ]
    return app


def _astray(request: Request, site: Site) -> Response:
    if request.url.path == "/mcp/":
        return RedirectResponse(site.resource)
    return PlainTextResponse(f"Not found. Give your MCP client {site.resource}\n", 404)


def _viewers_reader() -> Client:
    bearer = get_access_token()
    return credentials.reader(tokens.digest(bearer.token) if bearer else None)


def listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family)
    except OSError as error:
        cause = str(error.strerror).partition(" (while")[0]
        raise JarvisError(
            f"Cannot listen on {host}, port {port}: {cause}.", "Choose another --port or --host."
        ) from None


def serve(app: ASGIApp, listener: socket.socket) -> None:
    # No access log: the addresses of a sign-in carry its secrets.
    config = uvicorn.Config(
        app, log_level="warning", access_log=False, server_header=False, timeout_graceful_shutdown=3
    )
    uvicorn.Server(config).run([listener])
