"""Gets other people's MCP clients and an OpenID Connect provider from npm, into JARVIS_CACHE.

Run it to fetch them ahead of the tests: `python -m ci.interop`.
"""

import os
import subprocess
import sys
from pathlib import Path

from ci.programs import node_bin
from jarvis_cli.failure import reported
from jarvis_core import settings
from jarvis_core.errors import JarvisError
from jarvis_core.files import locked

PACKAGES = (
    "@modelcontextprotocol/client@2.6.0",
    "@modelcontextprotocol/conformance@0.2.0-alpha.12",
    "@modelcontextprotocol/inspector@2.12.0",
    "@modelcontextprotocol/sdk@1.32.3",
    "oidc-provider@9.16.1",
)


def environment() -> dict[str, str]:
    """The variables under which `node` finds the packages, and a shell their commands."""
    modules = settings.cache() / "interop" / "node_modules"
    # The conformance suite crashes on Node 20.
    folders = (modules / ".bin", node_bin(oldest=22), Path(sys.executable).parent)
    variables = {
        "NODE_PATH": str(modules),
        "PATH": os.pathsep.join([*map(str, folders), os.environ["PATH"]]),
    }
    _install(modules.parent, os.environ | variables)
    return variables


def _install(folder: Path, variables: dict[str, str]) -> None:
    stamp, wanted = folder / "installed", " ".join(PACKAGES)
    with locked(folder / "lock"):
        if stamp.exists() and stamp.read_text() == wanted:
            return
        print(f"Fetching from npm: {wanted}.", file=sys.stderr)
        npm = ["npm", "install", "--ignore-scripts", "--no-audit", "--no-fund", "--save-exact"]
        done = subprocess.run(
            [*npm, "--prefix", str(folder), *PACKAGES],
            env=variables,
            capture_output=True,
            text=True,
        )
        if done.returncode:
            raise JarvisError(f"npm failed: {done.stderr.strip()}", "Then run this again.")
        stamp.write_text(wanted)


if __name__ == "__main__":
    with reported():
        print(f"MCP clients: {environment()['NODE_PATH']}")
