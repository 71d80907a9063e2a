"""Finds Chromium, and gets the npm packages that drive it into JARVIS_CACHE.

Run it to check both: `python -m ci.browser`.
"""

import hashlib
import os
import shutil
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
    "@modelcontextprotocol/core@2.6.0",
    "@modelcontextprotocol/ext-apps@2.2.0",
    "esbuild@0.28.2",
    "playwright-core@1.66.1",
    "zod@4.6.7",
)
# Chrome first: on Ubuntu `chromium` is a snap, which cannot read files under /tmp.
_BROWSERS = (
    "google-chrome",
    "chromium",
    "chromium-browser",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
)


def chromium() -> Path:
    chosen = os.environ.get("JARVIS_CHROMIUM")
    for name in [chosen] if chosen else _BROWSERS:
        if found := shutil.which(name):
            return Path(found)
    raise JarvisError(
        f"JARVIS_CHROMIUM is {chosen}, which is no program." if chosen else "This needs Chromium.",
        "Install it (on Debian, `apt-get install chromium`), or set JARVIS_CHROMIUM to its path.",
    )


def node_environment() -> dict[str, str]:
    """The variables under which `node` finds the packages, the browser and this `jarvis`."""
    folders = (Path(sys.executable).parent, node_bin(oldest=20), os.environ["PATH"])
    path = os.pathsep.join(map(str, folders))
    return {
        "JARVIS_CHROMIUM": str(chromium()),
        "NODE_PATH": str(_installed_packages(path)),
        "PATH": path,
    }


def _installed_packages(path: str) -> Path:
    # Named for the versions, so that a change to them installs afresh.
    versions = hashlib.sha256(" ".join(PACKAGES).encode()).hexdigest()[:12]
    folder = settings.cache() / "browser" / versions
    with locked(folder / "lock"):
        if not (folder / "installed").exists():
            print(f"Fetching from npm: {', '.join(PACKAGES)}.", file=sys.stderr)
            options = ["--ignore-scripts", "--no-audit", "--no-fund", "--no-package-lock"]
            done = subprocess.run(
                ["npm", "install", "--prefix", str(folder), *options, *PACKAGES],
                env=os.environ | {"PATH": path},
                capture_output=True,
                text=True,
            )
            if done.returncode:
                raise JarvisError(
                    f"npm install failed: {done.stderr.strip()}",
                    "Check that npm reaches its registry, then run `python -m ci.browser`.",
                )
            (folder / "installed").touch()
    return folder / "node_modules"


if __name__ == "__main__":
    with reported():
        found = node_environment()
        print(f"Chromium: {found['JARVIS_CHROMIUM']}\nPackages: {found['NODE_PATH']}")
