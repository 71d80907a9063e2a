"""`make install-check`: the demo, run by a Jarvis that is installed outside this checkout."""

import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from ci import demo, programs
from ci.stage import Stage
from jarvis_cli.failure import reported
from jarvis_core import settings
from jarvis_core.errors import JarvisError
from jarvis_core.local import conda

CHECKOUT = Path(__file__).resolve().parent.parent


def pip(*arguments: str | Path, python: Path = Path(sys.executable)) -> None:
    command = [sys.executable, "-m", "pip", "--python", str(python), "-q", *map(str, arguments)]
    if subprocess.run([*command, "--disable-pip-version-check"]).returncode:
        raise JarvisError(f"pip {arguments[0]} failed.")


def try_installed(requirement: str, python: Path, folder: Path) -> None:
    programs_at = folder / "venv" / "bin"
    subprocess.run([python, "-m", "venv", "--without-pip", folder / "venv"], check=True)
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
        _catches_up(scene, project)
    finally:
        scene.run(folder, "jarvis", "down", "--delete")


def _catches_up(scene: Stage, project: Path) -> None:
    """An agent's start gives the rules, and starts a sync that finds a merge made elsewhere."""
    elsewhere = scene.clone("shop", "Forge")
    (elsewhere / "memory/merged.md").write_text("---\ntier: hard\n---\nMerged elsewhere.\n")
    scene.commit(elsewhere, "Merge a rule")
    scene.run(elsewhere, "git", "push", "origin", "main")
    scene.environment["JARVIS_CATCH_UP"] = "yes"
    deadline = time.monotonic() + 60
    while "Merged elsewhere" not in (said := scene.run(project, "jarvis", "hook", "session-start")):
        if "Never force-push" not in said or time.monotonic() > deadline:
            raise JarvisError(f"An agent's start did not catch up. It said: {said}")
        time.sleep(0.5)


if __name__ == "__main__":
    with reported(), TemporaryDirectory(prefix="jarvis-") as scratch:
        root = Path(scratch).resolve()
        pip("wheel", "--no-deps", "--wheel-dir", root, CHECKOUT)
        # Conda's Python is built for an old glibc, and lacks calls that other builds have.
        condas = conda.install(settings.cache() / "python-3.11", ["python 3.11.*"]) / "python"
        installs = {
            "wheel": (str(next(root.glob("*.whl"))), condas),
            "git": (f"git+{CHECKOUT.as_uri()}", Path(sys.executable)),
        }
        for name, (source, python) in installs.items():
            (root / name).mkdir()
            try_installed(source, python, root / name)
        print("\nFrom a wheel under conda's Python, and from a git URL, the main job runs.")
