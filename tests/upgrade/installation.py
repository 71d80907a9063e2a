"""The released versions of Jarvis, and an installation whose code can be replaced in place."""

import io
import os
import subprocess
import sysconfig
import tarfile
import venv
from pathlib import Path

import pytest

from tests.support.surface import PACKAGES

# Every test in this folder runs against each of these.
RELEASED = {
    "0.1.0": "3296282",
}
ROOT = Path(__file__).resolve().parents[2]

_SOURCE_FOLDERS = (
    "core",
    "sync",
    "hooks",
    "signin",
    "mcp_readonly",
    "mcp_agent",
    "pages",
    "serve",
    "cli",
)
_WHERE_FROM = f"""
import {", ".join(PACKAGES)}, jarvis_core.packaged
print({", ".join(f"{package}.__file__" for package in PACKAGES)}, sep="\\n")
print(jarvis_core.packaged.folder("migrations"))
"""


def extract(version, folder):
    """The files of a release, from this repository's history."""
    commit = RELEASED[version]
    command = ["git", "-c", f"safe.directory={ROOT}", "archive", commit]
    archived = subprocess.run(command, cwd=ROOT, capture_output=True)
    if archived.returncode:
        pytest.fail(
            f"Release {version} is commit {commit}, which git cannot read in {ROOT}: "
            f"{archived.stderr.decode().strip()}. These tests need the repository's history. "
            "In a shallow clone, run `git fetch --unshallow`.",
            pytrace=False,
        )
    with tarfile.open(fileobj=io.BytesIO(archived.stdout)) as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)
        archive.extractall(folder)
    return folder


class Installation:
    """A virtual environment that borrows our dependencies, and has a Jarvis of its own."""

    def __init__(self, folder, source):
        venv.create(folder, symlinks=True)
        [self._site] = folder.glob("lib/python*/site-packages")
        self.python = folder / "bin/python"
        program = folder / "bin/jarvis"
        program.write_text(f"#!{self.python}\nfrom jarvis_cli.entry import main\nmain()\n")
        program.chmod(0o755)
        self.env = {"PATH": f"{program.parent}{os.pathsep}{os.environ['PATH']}", "PYTHONPATH": ""}
        self.install(source)

    def install(self, source):
        """As after `pipx upgrade`: the same paths run other code, and nothing else has changed."""
        # Python reads no .pth file in a folder that a .pth file names, so our own editable
        # installation stays out of sight, and a module that `source` lacks cannot be imported.
        paths = [*(source / name for name in _SOURCE_FOLDERS), sysconfig.get_path("purelib")]
        (self._site / "jarvis.pth").write_text("".join(f"{path}\n" for path in paths))
        places = self.run("-c", _WHERE_FROM).splitlines()
        assert {Path(place).is_relative_to(source) for place in places} == {True}, places

    def run(self, *arguments):
        command = [self.python, "-P", *arguments]
        done = subprocess.run(command, env=os.environ | self.env, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout
