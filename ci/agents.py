"""`make agents`: runs tests/agents, in which the real coding agents talk to a scripted model.

The agents come from their makers' npm packages. They run with a cleared environment and a made-up
key, in a network namespace that has only loopback. Arguments go to pytest.
"""

import fcntl
import os
import socket
import struct
import sys
from pathlib import Path
from typing import NoReturn

from ci.programs import node_bin, npm_packages
from jarvis_cli.failure import reported
from jarvis_core import settings
from jarvis_core.errors import JarvisError
from jarvis_core.local.programs import postgres_bin

PACKAGES = (
    "@anthropic-ai/claude-code@2.1.358",
    "@github/copilot@1.0.102",
    "@google/gemini-cli@0.72.0",
    "@openai/codex@0.177.3",
)
_NODE = 22
_SIOCSIFFLAGS, _IFF_UP = 0x8914, 1


def only_loopback() -> bool:
    return [name for _, name in socket.if_nameindex()] == ["lo"]


def run_in_namespace(*command: str) -> NoReturn:
    """Fetches all that the agents and Jarvis need first, since nothing can be fetched inside."""
    if sys.platform != "linux":
        raise JarvisError("The agents run in a network namespace.", "Run this on Linux.")
    environment = {
        "PATH": os.defpath,
        "AGENT_MODULES": npm_packages(PACKAGES, oldest=_NODE)["NODE_PATH"],
        "NODE_BIN": str(node_bin(_NODE)),
        "JARVIS_CACHE": str(settings.cache()),
        "JARVIS_POSTGRES": str(postgres_bin()),
    }
    # Postgres refuses to run as root, so an ordinary user keeps their own id in the namespace.
    as_user = [] if os.geteuid() == 0 else ["--map-current-user", "--keep-caps"]
    inside = [sys.executable, "-m", "ci.agents", "--inside", *command]
    os.chdir(Path(__file__).parent.parent)
    os.execvpe("unshare", ["unshare", "--net", *as_user, *inside], environment)


def _start_inside(command: list[str]) -> NoReturn:
    with socket.socket() as handle:
        fcntl.ioctl(handle, _SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", _IFF_UP))
    # Codex's sandbox refuses to start with the capabilities that brought loopback up.
    os.execvp("setpriv", ["setpriv", "--ambient-caps=-all", "--inh-caps=-all", *command])


if __name__ == "__main__":
    with reported():
        if sys.argv[1:2] == ["--inside"]:
            _start_inside(sys.argv[2:])
        options = ("-o", "addopts=--import-mode=importlib", "--confcutdir=tests/agents")
        run_in_namespace(sys.executable, "-m", "pytest", *options, "tests/agents", *sys.argv[1:])
