"""The relay's own process, which `process.start` runs."""

import contextlib
import gc
import json
import os
import socket
import sys
import threading
import time

from jarvis_core.connections import pool
from jarvis_core.direct import DirectClient, public_url
from jarvis_core.errors import JarvisError
from jarvis_core.local_state import LocalAddress
from jarvis_core.relay.process import IDENTITY_VARIABLE

IDLE_SECONDS = 30 * 60
_LOOK_EVERY = 1  # seconds


class Server:
    def __init__(self, listener: socket.socket, path: str, identity: str) -> None:
        self._listener, self._identity = listener, identity
        login = json.loads(identity)
        self._address = (LocalAddress if login["variables"] is None else str)(login["address"])
        self._greeting = json.dumps({"url": public_url(self._address), "pid": os.getpid()})
        code = (m.__file__ for name, m in sys.modules.copy().items() if name.startswith("jarvis_"))
        self._files = [path, __file__, *filter(None, code)]
        self._as_started = self._stamps()
        self._calls: list[threading.Thread] = []

    def serve(self, idle_seconds: float = IDLE_SECONDS) -> None:
        """Returns when the relay is idle, outdated, or without its socket or its database."""
        with contextlib.suppress(JarvisError):  # a refusal leaves a connection too
            DirectClient(self._address, 10, is_pooled=True).call("status")
        if not self._is_of_use():
            return
        self._listener.listen(socket.SOMAXCONN)
        self._listener.settimeout(min(_LOOK_EVERY, idle_seconds))
        last_call = time.time()  # this clock goes on while the machine sleeps
        while time.time() - last_call < idle_seconds:
            try:
                line = self._listener.accept()[0]
            except TimeoutError:
                line = None
            if not self._is_of_use():
                if line:
                    line.close()
                break
            if line:
                self._calls.append(threading.Thread(target=self._answer, args=[line]))
                self._calls[-1].start()
            if self._calls:
                last_call = time.time()

    def _is_of_use(self) -> bool:
        self._calls = [call for call in self._calls if call.is_alive()]
        is_connected = bool(self._calls or pool.of(self._address).sweep())
        return is_connected and None not in self._as_started and self._stamps() == self._as_started

    def _stamps(self) -> list[tuple[int, int] | None]:
        return [_stamp(file) for file in self._files]

    def _answer(self, line: socket.socket) -> None:
        """If the caller has gone, sending the result fails, and so nothing is committed."""

        def send(message: str) -> None:
            line.sendall(message.encode() + b"\n")

        def send_result(result: str, transaction: str | None) -> None:
            send(f'{{"result": {result}, "transaction": {json.dumps(transaction)}}}')

        with contextlib.suppress(OSError, ValueError), line, line.makefile("rb") as incoming:
            send(self._greeting)
            asked = json.loads(incoming.readline())
            if asked["identity"] != self._identity:
                return
            line.settimeout(asked["request"]["patience"])  # a suspended caller must not keep locks
            client = DirectClient(self._address, **asked["caller"], is_pooled=True)
            try:
                client.run(**asked["request"], before_commit=send_result)
            except JarvisError as error:
                kind = type(error).__name__
                send(json.dumps({"error": kind, "message": error.message, "hint": error.hint}))
            else:
                send("{}")


def _stamp(path: str) -> tuple[int, int] | None:
    try:
        about = os.stat(path)  # noqa: PTH116 - making a Path takes longer, before every call
    except OSError:
        return None
    return about.st_ino, about.st_mtime_ns


if __name__ == "__main__":
    gc.freeze()
    Server(
        socket.socket(fileno=int(sys.argv[1])), sys.argv[2], os.environ[IDENTITY_VARIABLE]
    ).serve()
    os._exit(0)  # a caller whose call this cuts short makes it again
