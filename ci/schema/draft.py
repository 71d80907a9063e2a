"""The migration that is being written: a copied part, with hand-written SQL above and below it."""

import json
import re
import zipfile
from pathlib import Path
from typing import NamedTuple

from jarvis_core.errors import JarvisError, UsageError
from jarvis_core.migrator import Migration, migrations

BEGIN = "-- BEGIN copied from migrations/current/. `make migration` rewrites this part."
END = "-- END copied from migrations/current/."
RELEASES = Path(__file__).resolve().parents[2] / "tests" / "releases"


class Draft(NamedTuple):
    earlier: list[Migration]
    path: Path
    found_at: Path | None = None  # differs from `path` if another migration took its number
    above: str = ""
    below: str = ""

    def save(self, parts: list[str]) -> None:
        blocks = [self.above, *([BEGIN, *parts, END] if parts else []), self.below]
        text = "\n\n".join(block.strip() for block in blocks if block.strip())
        if text:
            self.path.write_text(text + "\n", encoding="utf-8")
        if self.found_at and (self.found_at != self.path or not text):
            self.found_at.unlink()


def begin(folder: Path, name: str) -> Draft:
    """The next migration. If an unreleased one has this name, its hand-written SQL is kept."""
    if not re.fullmatch(r"[a-z0-9]+(_[a-z0-9]+)*", name):
        raise UsageError(
            f'"{name}" cannot be the name of a migration.' if name else "NAME is missing.",
            "Use small letters, digits and underscores: make migration NAME=usage_counts",
        )
    known = migrations(folder)
    mine = next((each for each in reversed(known) if each.name[5:] == f"{name}.sql"), None)
    earlier = [each for each in known if each != mine]
    path = folder / f"{earlier[-1].number + 1:04}_{name}.sql"
    if mine is None:
        return Draft(earlier, path)
    clashes = any(each.number == mine.number for each in earlier)
    if not clashes and (mine.number <= last_released() or mine != known[-1]):
        raise UsageError(
            f"{mine.name} is released, or later migrations build on it.", "Choose another NAME."
        )
    return Draft(earlier, path, folder / mine.name, *hand_written(mine))


def hand_written(migration: Migration) -> tuple[str, str]:
    """The text above the copied part, and the text below it."""
    above, begun, rest = migration.text.removeprefix("\ufeff").partition(BEGIN)
    _, ended, below = rest.partition(END)
    if begun and not ended:
        raise JarvisError(f"{migration.name} has lost the line `{END}`", "Put it back.")
    return above, below


def last_released() -> int:
    """Each release leaves a backup in tests/releases/, which names its migrations."""
    manifests = (zipfile.Path(path, "manifest.json") for path in RELEASES.glob("*.backup"))
    return max(int(json.loads(each.read_bytes())["migrations"][-1][0]) for each in manifests)
