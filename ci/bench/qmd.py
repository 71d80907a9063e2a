"""qmd, the fastest peer: installed once into JARVIS_CACHE, and run with its state in a folder."""

import platform
import sys
from pathlib import Path

from ci.programs import node_bin, npm_packages

VERSION = "2.8.3"
_SQLITE_VEC_VERSION = "0.1.9"
_OLDEST_NODE = 22


def command(state: Path) -> list[str | Path]:
    processor = "x64" if platform.machine() == "x86_64" else "arm64"
    # The optional packages run language models; keyword search needs only one of them.
    packages = (
        f"@tobilu/qmd@{VERSION}",
        f"sqlite-vec-{sys.platform}-{processor}@{_SQLITE_VEC_VERSION}",
    )
    modules = npm_packages(packages, "--omit=optional", oldest=_OLDEST_NODE)["NODE_PATH"]
    own_folders = [f"{name}={state}" for name in ("XDG_CACHE_HOME", "QMD_CONFIG_DIR")]
    script = Path(modules, "@tobilu/qmd/dist/cli/qmd.js")
    return ["env", *own_folders, node_bin(_OLDEST_NODE) / "node", script]
