"""`make install-check`: the demo, run by a Jarvis that is installed outside this checkout."""

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from ci import demo, programs
from ci.stage import Stage
from jarvis_cli.failure import reported
from jarvis_core import settings
from jarvis_core.errors import JarvisError

CHECKOUT = Path(__file__).resolve().parent.parent


def pip(*arguments: str | Path, python: Path = Path(sys.executable)) -> None:
    command = [sys.executable, "-m", "pip", "--python", str(python), "-q", *map(str, arguments)]
    if subprocess.run([*command, "--disable-pip-version-check"]).returncode:
        raise JarvisError(f"pip {arguments[0]} failed.")


def try_installed(requirement: str, folder: Path) -> None:
    programs_at = folder / "venv" / "bin"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder / "venv"], check=True)
    pip("install", "-c", CHECKOUT / "constraints.txt", requirement, python=programs_at / "python")
    scene = Stage(folder)
    scene.environment = {
        name: value for name, value in scene.environment.items() if not name.startswith("JARVIS_")
    } | {
        "PATH": f"{programs_at}{os.pathsep}{os.environ['PATH']}",
        "JARVIS_HOME": str(folder / "home"),
        "JARVIS_CACHE": str(settings.cache()),
        "JARVIS_POSTGREST": str(programs.required_postgrest()),
        "JARVIS_CATCH_UP": "no",
    }
    try:
        demo.play(scene)
        # These read files that the wheel must carry besides its Python.
        project = folder / "ada" / "shop"
        scene.run(project, "jarvis", "db", "contract", "--check")
        scene.run(project, "jarvis", "graph", "view", "--output", folder / "graph.html")
        scene.run(project, "jarvis", "doctor")
    finally:
        scene.run(folder, "jarvis", "down", "--delete")


if __name__ == "__main__":
    with reported(), TemporaryDirectory(prefix="jarvis-") as scratch:
        root = Path(scratch).resolve()
        pip("wheel", "--no-deps", "--wheel-dir", root, CHECKOUT)
        sources = {"wheel": str(next(root.glob("*.whl"))), "git": f"git+{CHECKOUT.as_uri()}"}
        for name, source in sources.items():
            (root / name).mkdir()
            try_installed(source, root / name)
        print("\nInstalled from a wheel and from a git URL, the main job runs.")
