"""Writes this release's populated backup and its names into tests/releases: `make release-fixture`."""

import getpass
import os
import socket
import zipfile
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

from ci.programs import required_postgrest
from jarvis_core import settings
from jarvis_core.local import programs
from jarvis_core.local_state import LocalState
from jarvis_core.postgrest import PostgrestClient
from tests.support import surface
from tests.support.local import state
from tests.support.populated import populate
from tests.support.world import Machine

RELEASES = Path(__file__).parents[1] / "releases"
VERSION = version("jarvis-spine")


def fill_own_spine(machine):
    """Starts the machine's local spine, and returns the repository that filled it."""
    repo = machine.repository("shop", machine.forge())
    repo.jarvis("init")
    local = LocalState(**state(machine))
    populate(repo, PostgrestClient(local.url, local.token, "", 60).call)
    return repo


def copy_replacing(backup, copy, replacements):
    with (
        zipfile.ZipFile(backup) as source,
        zipfile.ZipFile(copy, "w", zipfile.ZIP_DEFLATED) as target,
    ):
        for name in source.namelist():
            text = source.read(name).decode()
            for old, new in replacements.items():
                text = text.replace(old, new)
            target.writestr(name, text)


def main():
    os.environ |= {
        "JARVIS_CACHE": str(settings.cache()),
        "JARVIS_POSTGREST": str(required_postgrest()),
        "JARVIS_POSTGRES": str(programs.postgres_bin()),
        "GIT_COMMITTER_NAME": "Ada",
        "EMAIL": "ada@example.com",
    }
    RELEASES.mkdir(exist_ok=True)
    with TemporaryDirectory() as folder:
        machine = Machine(Path(folder) / "home")
        try:
            fill_own_spine(machine)
            machine.jarvis("db", "backup", "made")
        finally:
            machine.jarvis("down", "--delete")
        # The fixture is public, so it does not tell who made it, or where.
        private = {
            f"{getpass.getuser()}@{socket.gethostname()}": "laptop",
            str(machine.home): "/srv",
        }
        copy_replacing(machine.home / "made", RELEASES / f"{VERSION}.backup", private)
    (RELEASES / f"{VERSION}.names").write_text(surface.listing())


if __name__ == "__main__":
    main()
