"""qmd, the fastest peer: installed once into JARVIS_CACHE, and run with its state in a folder."""

import os
import platform
import subprocess
import sys
from pathlib import Path

from ci.programs import node_bin
from jarvis_core import settings
from jarvis_core.errors import JarvisError
from jarvis_core.files import locked

VERSION = "2.8.3"
_SQLITE_VEC_VERSION = "0.1.9"


def command(state: Path) -> list[str | Path]:
    node = node_bin(22)
    own_folders = [f"{name}={state}" for name in ("XDG_CACHE_HOME", "QMD_CONFIG_DIR")]
    return ["env", *own_folders, node / "node", _installed(node)]


def _installed(node: Path) -> Path:
    folder = settings.cache() / f"qmd-{VERSION}"
    with locked(folder / "lock"):
        if not (folder / "installed").exists():
            _install(node, folder)
            (folder / "installed").touch()
    return folder / "node_modules/@tobilu/qmd/dist/cli/qmd.js"


def _install(node: Path, folder: Path) -> None:
    """Without the optional packages, which run language models; keyword search needs only one."""
    processor = "x64" if platform.machine() == "x86_64" else "arm64"
    packages = [
        f"@tobilu/qmd@{VERSION}",
        f"sqlite-vec-{sys.platform}-{processor}@{_SQLITE_VEC_VERSION}",
    ]
    print(f"Fetching from npm: {', '.join(packages)}.", file=sys.stderr)
    options = ["--ignore-scripts", "--omit=optional", "--no-audit", "--no-fund"]
    done = subprocess.run(
        [node / "npm", "install", "--prefix", folder, *options, *packages],
        env=os.environ | {"PATH": f"{node}{os.pathsep}{os.environ['PATH']}"},
        capture_output=True,
        text=True,
    )
    if done.returncode:
        raise JarvisError(f"npm install failed: {done.stderr.strip()}")
