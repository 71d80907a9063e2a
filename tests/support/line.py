"""A line to one of our own servers on loopback, which a test can cut, silence and mend."""

import contextlib
import socket
import threading


class Line:
    def __init__(self, port):
        self.is_up = True
        self.silent_from = None  # bytes; the connection that sends them carries nothing more
        self._silent_from = {}  # the same, for each connection
        self._to = ("127.0.0.1", port)
        self._server = socket.create_server(("127.0.0.1", 0))
        self.port = self._server.getsockname()[1]
        threading.Thread(target=self._serve, daemon=True).start()

    def close(self):
        self._server.shutdown(socket.SHUT_RDWR)
        self._server.close()

    def silence_open_connections(self, silent_from):
        self._silent_from.update(dict.fromkeys(self._silent_from, silent_from))

    def _serve(self):
        with contextlib.suppress(OSError):
            while True:
                near, _ = self._server.accept()
                threading.Thread(target=self._carry, args=[near], daemon=True).start()

    def _carry(self, near):
        with near:
            if self.is_up:
                with socket.create_connection(self._to) as far:
                    self._silent_from[near] = self.silent_from
                    back = threading.Thread(target=_pump, args=[far, near], daemon=True)
                    back.start()
                    _pump(near, far, lambda: self._silent_from[near])
                    back.join()


def _pump(source, sink, silent_from=lambda: None):
    is_silent = False
    with contextlib.suppress(OSError):
        while data := source.recv(1 << 16):
            is_silent = is_silent or bool(silent_from() and silent_from() in data)
            if not is_silent:
                sink.sendall(data)
        sink.shutdown(socket.SHUT_WR)
