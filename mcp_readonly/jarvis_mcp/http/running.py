"""Listens on a port, runs an app there and stops it, for `mcp --http` and for `serve`."""

import asyncio
import signal
import socket
import sys
from functools import partial

import uvicorn
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from jarvis_core.errors import JarvisError
from jarvis_signin.guards import refusal

_SECONDS_TO_FINISH = 3  # for the requests under way at a stop


def exit_on_signal() -> None:
    """Makes Ctrl-C and SIGTERM exit with status 0, through the caller's `finally` blocks.

    While uvicorn runs, it finishes the requests under way first, and then raises the signal again.
    """
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda *_: sys.exit(0))


def listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        cause = str(error.strerror).partition(" (while")[0]
        raise JarvisError(
            f"Cannot listen on {host}, port {port}: {cause}.", "Choose another --port or --host."
        ) from None
    # Without this, an answer's body waits 40 ms for the client to acknowledge its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def serve(app: ASGIApp, listener: socket.socket) -> None:
    config = uvicorn.Config(
        partial(_even_if_stopped, app),
        interface="asgi3",
        log_level="warning",
        access_log=False,  # the addresses of a sign-in carry its secrets
        server_header=False,
        timeout_graceful_shutdown=_SECONDS_TO_FINISH,
    )
    uvicorn.Server(config).run([listener])


async def _even_if_stopped(app: ASGIApp, scope: Scope, receive: Receive, send: Send) -> None:
    """As it stops, uvicorn cancels what is under way, with a traceback and a bare 500 for each."""
    if scope["type"] == "lifespan":
        return await app(scope, partial(_or_shutdown, receive), send)
    has_begun = False

    async def noting(message: Message) -> None:
        nonlocal has_begun
        has_begun = True
        await send(message)

    try:
        await app(scope, receive, noting)
    except asyncio.CancelledError:
        if not has_begun:
            said = "The server was stopped before it had answered. Try again."
            stopped = refusal(Request(scope), 503, "temporarily_unavailable", said)
            await stopped(scope, receive, send)


async def _or_shutdown(receive: Receive) -> Message:
    """After a second Ctrl-C, uvicorn cancels the lifespan instead of ending it."""
    try:
        return await receive()
    except asyncio.CancelledError:
        return {"type": "lifespan.shutdown"}
