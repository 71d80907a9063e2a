"""Puts the API, MCP with its sign-in, the health route and the pages on one port.

Each part is an app with its own middleware, so the limits of one never apply to another.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial

from starlette.applications import Starlette
from starlette.routing import Match, Router
from starlette.types import ASGIApp, Message, Receive, Scope, Send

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
            await Router(lifespan=self._lifespans)(scope, partial(_or_shutdown, receive), send)
        else:
            await _answer_even_if_stopped(self._part_for(scope), scope, receive, send)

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


async def _answer_even_if_stopped(
    part: ASGIApp, scope: Scope, receive: Receive, send: Send
) -> None:
    """As it stops, uvicorn cancels what is under way, with a traceback and a bare 500 for each."""
    has_begun = False

    async def noting(message: Message) -> None:
        nonlocal has_begun
        has_begun = True
        await send(message)

    try:
        await part(scope, receive, noting)
    except asyncio.CancelledError:
        if not has_begun:
            stopped = api.refusal(503, "`jarvis serve` was stopped before it had answered")
            await stopped(scope, receive, send)


async def _or_shutdown(receive: Receive) -> Message:
    """After a second Ctrl-C, uvicorn cancels the lifespan instead of ending it."""
    try:
        return await receive()
    except asyncio.CancelledError:
        return {"type": "lifespan.shutdown"}
