"""Finds or fetches the Postgres that a new local spine is made with."""

import glob
import os
import re
import shutil
import stat
import subprocess
import sys
from pathlib import Path

from jarvis_core import settings
from jarvis_core.errors import JarvisError
from jarvis_core.local import conda
from jarvis_core.migrator import OLDEST_POSTGRES

# Root's home is closed to the account that runs Postgres, and must stay so.
ROOT_STATE = Path("/var/lib/jarvis")

_FETCHED_MAJOR = 18
_USUAL_PLACES = (
    "/usr/lib/postgresql/*/bin",
    "/usr/pgsql-*/bin",
    "/opt/homebrew/opt/postgresql*/bin",
    "/usr/local/opt/postgresql*/bin",
    "/Applications/Postgres.app/Contents/Versions/*/bin",
)


def postgres_bin() -> Path:
    """A system Postgres with pgvector, else conda-forge's, else a system one without pgvector."""
    if chosen := settings.get("postgres"):
        if major_version(Path(chosen)) < OLDEST_POSTGRES:
            raise JarvisError(
                f"{chosen} holds no Postgres {OLDEST_POSTGRES} or later.",
                "Point the `postgres` setting at the folder with `initdb` in it.",
            )
        return Path(chosen).absolute()
    installed = system_bins()
    if complete := next(filter(_has_pgvector, installed), None):
        return complete
    try:
        return fetch_postgres(_FETCHED_MAJOR)
    except JarvisError as error:
        if not installed:
            raise
        print(f"{error.message}\nUsing {installed[0]}, which has no pgvector.", file=sys.stderr)
        return installed[0]


def fetch_postgres(major: int) -> Path:
    folder = settings.cache()
    if os.geteuid() == 0 and not _open_to_others(folder):
        folder = root_state() / "programs"
    return conda.install(folder / f"postgres-{major}", [f"postgresql {major}.*", "pgvector"])


def root_state() -> Path:
    if not ROOT_STATE.exists():
        ROOT_STATE.mkdir(exist_ok=True)
        ROOT_STATE.chmod(0o755)
    return ROOT_STATE


def system_bins() -> list[Path]:
    """Installed servers that are new enough, newest first."""
    folders = {Path(found) for place in _USUAL_PLACES for found in glob.glob(place)}  # noqa: PTH207
    if on_path := shutil.which("initdb"):
        folders.add(Path(on_path).resolve().parent)
    versions = {
        folder: major_version(folder)
        for folder in sorted(folders)
        if os.geteuid() != 0 or _open_to_others(folder)
    }
    usable = [folder for folder, major in versions.items() if major >= OLDEST_POSTGRES]
    return sorted(usable, key=lambda folder: -versions[folder])


def major_version(folder: Path) -> int:
    version = re.search(r"\) (\d+)", _output(folder / "postgres", "--version"))
    return int(version[1]) if version else 0


def _has_pgvector(folder: Path) -> bool:
    shared = _output(folder / "pg_config", "--sharedir").strip()
    return bool(shared) and Path(shared, "extension", "vector.control").exists()


def _open_to_others(folder: Path) -> bool:
    folder = folder.resolve()
    return all(
        path.stat().st_mode & stat.S_IXOTH for path in (folder, *folder.parents) if path.exists()
    )


def _output(program: Path, argument: str) -> str:
    try:
        return subprocess.run([program, argument], capture_output=True, text=True).stdout
    except OSError:
        return ""
