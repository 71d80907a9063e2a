"""Puts the API, MCP with its sign-in, the health route and the pages on one port.

Each part is an app with its own middleware, so the limits of one never apply to another.
"""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

from starlette.applications import Starlette
from starlette.routing import Match, Router
from starlette.types import ASGIApp, Receive, Scope, Send

from jarvis_agent_tools import http as agent_tools
from jarvis_mcp.http import app as mcp_app
from jarvis_pages import app as pages_app
from jarvis_serve import api
from jarvis_serve.health import Health
from jarvis_serve.keeper import Keeper
from jarvis_signin.site import Site


class App:
    def __init__(self, site: Site, keeper: Keeper) -> None:
        self._site, self._api, self._health = site, api.Api(keeper), Health(keeper)
        # Each gets the paths that it has routes for. The last also gets all other paths.
        self._parts: list[Starlette] = [
            mcp_app.build(site, None),
            agent_tools.build(site),
            pages_app.build(site),
        ]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await Router(lifespan=self._lifespans)(scope, receive, send)
        else:
            await self._part_for(scope)(scope, receive, send)

    def _part_for(self, scope: Scope) -> ASGIApp:
        if scope["type"] == "http" and api.is_astray(scope):
            return api.astray(self._site.origin)
        if scope["type"] == "http" and scope["path"].startswith("/rpc/"):
            return self._api
        if scope["type"] == "http" and scope["path"] == "/health":
            return self._health
        # A part is asked about `/mcp/` too, since it answers that with a redirect.
        plain = {**scope, "path": scope["path"].removesuffix("/") or "/"}
        for part in self._parts[:-1]:
            if any(route.matches(plain)[0] != Match.NONE for route in part.routes):
                return part
        return self._parts[-1]

    @asynccontextmanager
    async def _lifespans(self, _: object) -> AsyncIterator[None]:
        async with AsyncExitStack() as stack:
            for part in self._parts:
                await stack.enter_async_context(part.router.lifespan_context(part))
            yield
