"""A client's own https site, on loopback."""

import json
import secrets
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.mcp_readonly.serving import REDIRECT
from tests.support.certificates import self_signed
from tests.support.loopback import in_a_thread


class ClientSite(ThreadingHTTPServer):
    def __init__(self, folder, host):
        super().__init__(("127.0.0.1", 0), Pages)
        self.certificate = folder / "site.pem"
        self.socket = self_signed(self.certificate, host).wrap_socket(self.socket, server_side=True)
        self.origin = f"https://{host}:{self.server_port}"
        self.pages, self.asked = {}, []

    def serve(self, body, status=200, headers=None, address=None):
        """With no body, the page never answers."""
        address = address or self.new_address()
        self.pages[address.removeprefix(self.origin)] = (status, headers or {}, body)
        return address

    def new_address(self):
        return f"{self.origin}/{secrets.token_hex(4)}/client.json"

    def describe(self, address=None, headers=None, **fields):
        address = address or self.new_address()
        document = {"client_id": address, "client_name": "Desk", "redirect_uris": [REDIRECT]}
        return self.serve(json.dumps(document | fields).encode(), 200, headers, address)

    def visits(self, address):
        return sum(self.origin + path == address for path, _ in self.asked)


class Pages(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append((self.path, self.headers["Host"]))
        status, headers, body = self.server.pages.get(self.path, (404, {}, b""))
        if body is None:
            self.rfile.read()
            return
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(body)}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


def client_site(folder, host="127.0.0.1"):
    return in_a_thread(ClientSite(folder, host))
