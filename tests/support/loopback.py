"""Small servers on loopback: a release page, a TLS proxy and an HTTPS_PROXY."""

import hashlib
import io
import select
import socket
import socketserver
import tarfile
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler

from jarvis_serve.download import Release
from tests.support.certificates import self_signed


@contextmanager
def in_a_thread(server):
    with server:
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, args=[0.05]).start()
        try:
            yield server
        finally:
            server.shutdown()


@contextmanager
def _serving(handler):
    with in_a_thread(socketserver.ThreadingTCPServer(("127.0.0.1", 0), handler)) as server:
        yield server.server_address[1]


class _Quiet(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass


@contextmanager
def release_page(program):
    """Offers a release of this program under any name, by a redirect as GitHub does."""
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:xz") as archive:
        member = tarfile.TarInfo("postgrest")
        member.size = len(program)
        archive.addfile(member, io.BytesIO(program.encode()))

    class Page(_Quiet):
        def do_GET(self):
            status = 200 if self.path == "/asset" else 302 if self.path.startswith("/v") else 404
            self.send_response(status)
            self.send_header("Location", "/asset")
            self.end_headers()
            self.wfile.write(packed.getvalue() * (status == 200))

    with _serving(Page) as port:
        digest = hashlib.sha256(packed.getvalue()).hexdigest()
        yield f"http://127.0.0.1:{port}", Release("v1", "test", digest)


def _splice(near, port):
    with socket.create_connection(("127.0.0.1", port)) as far, suppress(OSError):
        while True:
            for source in select.select([near, far], [], [])[0]:
                if not (chunk := source.recv(1 << 16)):
                    return
                (far if source is near else near).sendall(chunk)


@contextmanager
def tls_proxy(folder, name, behind):
    """Ends TLS for `name`, and passes on to the port that `behind()` gives.

    Yields its own port, and the file with its certificate.
    """
    file = folder / f"{name}.pem"
    context = self_signed(file, name)

    class Terminator(socketserver.BaseRequestHandler):
        def handle(self):
            with suppress(OSError), context.wrap_socket(self.request, server_side=True) as secure:
                _splice(secure, behind())

    with _serving(Terminator) as port:
        yield port, file


@contextmanager
def forward_proxy(port_behind, login=None):
    """Tunnels to one port, whatever it is asked for. Yields its port and what it was asked for."""
    asked = []

    class Tunnel(_Quiet):
        def do_CONNECT(self):
            asked.append(self.path)
            is_let_in = self.headers["Proxy-Authorization"] == login
            self.send_response(200 if is_let_in else 407)
            self.end_headers()
            if is_let_in:
                _splice(self.connection, port_behind)

    with _serving(Tunnel) as port:
        yield port, asked
