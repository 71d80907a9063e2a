"""Finds Chromium, and gets the npm packages that drive it into JARVIS_CACHE.

Run it to check both: `python -m ci.browser`.
"""

import os
import shutil
from pathlib import Path

from ci.programs import npm_packages
from jarvis_cli.failure import reported
from jarvis_core.errors import JarvisError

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
    return {"JARVIS_CHROMIUM": str(chromium()), **npm_packages(PACKAGES, oldest=20)}


if __name__ == "__main__":
    with reported():
        found = node_environment()
        print(f"Chromium: {found['JARVIS_CHROMIUM']}\nPackages: {found['NODE_PATH']}")
