"""Starts `jarvis serve` and `jarvis mcp --http`."""

import json
import secrets
import socket
import subprocess
import sys
from contextlib import contextmanager
from urllib.parse import urlsplit

import httpx2
import psutil


class Served:
    def __init__(self, process, log, about):
        self.process, self.log, self.about = process, log, about
        self.url = about["listening"]
        self.http = httpx2.Client(base_url=self.url, timeout=60, trust_env=False, verify=False)

    def call(self, function, token, **arguments):
        headers = {"Authorization": f"Bearer {token}"}
        return self.http.post(f"/rpc/{function}", json=arguments, headers=headers)

    def postgrest(self):
        """Its own, and not the local spine's, which it may have started too."""
        children = psutil.Process(self.process.pid).children()
        return next(each for each in children if each.name() == "postgrest" and each.children())


@contextmanager
def unfinished_call(url, token, path="/rpc/status"):
    """A call that the server has begun to read, and whose body never comes. Yields its answer."""
    address = urlsplit(url)
    head = f"Host: {address.netloc}\r\nAuthorization: Bearer {token}\r\nContent-Length: 100"
    with (
        socket.create_connection((address.hostname, address.port), 60) as line,
        line.makefile() as answer,
    ):
        line.sendall(f"POST {path} HTTP/1.1\r\n{head}\r\nExpect: 100-continue\r\n\r\n".encode())
        assert "100 Continue" in answer.readline()
        yield answer


def jarvis_pinned_to(release):
    """The command, in a process where this release is the pinned one. No setting can do that."""
    script = f"""
import os, sys
from jarvis_cli.entry import main
from jarvis_serve import download
from jarvis_serve.download import Release
download.for_this_machine = lambda: {release!r}
os.environ["PATH"] = os.path.dirname(sys.executable)  # hides the machine's own PostgREST
sys.exit(main())
"""
    return sys.executable, "-c", script


@contextmanager
def served(machine, *arguments, cwd=None, program=("jarvis",), **settings):
    command = [*program, "serve", "--port", "0", *arguments]
    with started(machine, command, settings, cwd) as (process, log, about):
        server = Served(process, log, about)
        with server.http:
            yield server


@contextmanager
def started(machine, command, settings, cwd=None):
    """Runs a server, and yields its process, its log and the JSON that it printed."""
    env = machine.env | {f"JARVIS_{name.upper()}": str(value) for name, value in settings.items()}
    log = machine.home / f"server-{secrets.token_hex(3)}.log"
    with (
        log.open("w") as errors,
        subprocess.Popen(
            [*command, "--json"],
            cwd=cwd or machine.home,
            env=env,
            stdout=subprocess.PIPE,
            stderr=errors,
            text=True,
        ) as process,
    ):
        try:
            printed = ""
            while not printed.endswith("}\n"):
                line = process.stdout.readline()
                assert line, log.read_text()
                printed += line
            yield process, log, json.loads(printed)
        finally:
            process.terminate()
    assert "Traceback" not in log.read_text(), log.read_text()
