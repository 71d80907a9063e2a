"""A server's client of the local PostgREST, whose connections stay open between calls."""

import socket
import weakref
from contextlib import ExitStack, suppress
from http.client import HTTPException, HTTPResponse

from jarvis_core.postgrest import PostgrestClient


class KeptPostgrestClient(PostgrestClient):
    """Only for reads, since a request may be sent twice. Only for the local spine, since a router
    may drop an idle connection in silence."""

    _CONNECTION = "keep-alive"

    def __init__(self, url: str, token: str, timeout: float, viewer: str = "") -> None:
        super().__init__(url, token, "", timeout, viewer)
        self._idle: list[socket.socket] = []
        weakref.finalize(self, _close, self._idle)

    def _exchange(self, request: bytes) -> tuple[int, bytes]:
        # PostgREST closes a connection that has been idle for a while.
        with suppress(IndexError, ConnectionError):
            return self._ask(self._idle.pop(), request)
        return self._ask(socket.create_connection((self._host, self._port), self._timeout), request)

    def _ask(self, connection: socket.socket, request: bytes) -> tuple[int, bytes]:
        with ExitStack() as closing:
            closing.enter_context(connection)
            connection.sendall(request)
            with HTTPResponse(connection) as response:
                try:
                    response.begin()
                    body = response.read()
                except ConnectionError:  # a hang-up is an HTTPException too
                    raise
                except HTTPException as error:
                    raise ValueError from error
            if not response.will_close:
                closing.pop_all()
                self._idle.append(connection)
            return response.status, body


def _close(connections: list[socket.socket]) -> None:
    for connection in connections:
        connection.close()
