"""The MCP server with its sign-in, as an ASGI app. No setting turns its authentication off."""

from mcp.server.auth.middleware.auth_context import get_access_token
from mcp.server.auth.settings import AuthSettings
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response

from jarvis_core import limits, tokens
from jarvis_core.client import Client
from jarvis_mcp.http import protection
from jarvis_mcp.server import Server
from jarvis_signin import credentials
from jarvis_signin.oauth.endpoints import Endpoints
from jarvis_signin.oauth.provider import SCOPE, Provider
from jarvis_signin.oauth.sign_in import SignIn
from jarvis_signin.oidc import IdentityProvider
from jarvis_signin.site import Site

LARGEST_BODY = limits.MCP_BODY.size  # unused here; 0.1.0 offered the name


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
    app = Server(_viewers_reader, project, auth, provider).streamable_http_app(
        stateless_http=True, json_response=True, transport_security=protection.security(site)
    )
    app.routes.extend(Endpoints(provider, auth, site).routes())
    app.routes.extend(SignIn(provider, site, oidc).routes())
    app.add_exception_handler(404, lambda request, _: _astray(request, site))
    protection.protect(app, site)
    return app


def _astray(request: Request, site: Site) -> Response:
    if request.url.path == "/mcp/":
        return RedirectResponse(site.resource)
    return PlainTextResponse(f"Not found. Give your MCP client {site.resource}\n", 404)


def _viewers_reader() -> Client:
    bearer = get_access_token()
    return credentials.reader(tokens.digest(bearer.token) if bearer else None)
