"""The checks in front of an MCP server over HTTP: Host, Origin, size and rate."""

from mcp.server.transport_security import RequestBodyLimitMiddleware, TransportSecuritySettings
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware

from jarvis_core import limits, settings
from jarvis_signin.guards import CallLimit, Gate
from jarvis_signin.site import LOOPBACK, Site, listed, origin_of


def security(site: Site) -> TransportSecuritySettings:
    host = site.origin.partition("://")[2]
    return TransportSecuritySettings(
        allowed_hosts=[host, *(f"{name}:*" for name in (host, *LOOPBACK))],
        allowed_origins=[site.origin, *_origins()],
    )


def protect(app: Starlette, site: Site) -> None:
    """Puts the checks around the app's own middleware, which checks the bearer token."""
    # Starlette builds its redirect from the tunnel's request, so the redirect would lead to plain
    # http or to loopback.
    app.router.redirect_slashes = False
    calls = int(settings.get("mcp_rate_limit"))
    app.user_middleware = [
        Middleware(
            CORSMiddleware,
            allow_origins=_origins(),
            allow_methods=["GET", "POST"],
            allow_headers=["*"],
            expose_headers=["WWW-Authenticate", "Retry-After"],
        ),
        Middleware(Gate, security(site), calls),
        Middleware(RequestBodyLimitMiddleware, limits.MCP_BODY.size),
        *app.user_middleware,
        Middleware(CallLimit, calls),
    ]


def _origins() -> list[str]:
    return [origin_of(address, "An origin in mcp_origins") for address in listed("mcp_origins")]
