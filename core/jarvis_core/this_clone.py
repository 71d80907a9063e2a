"""What one person has chosen for their own clone, and the team does not see."""

import os
from collections.abc import Iterable
from pathlib import Path

from jarvis_core import places, settings
from jarvis_core.files import write_if_changed
from jarvis_core.project import Checkout

OWN_FOLDER = ".jarvis-private"  # the person's own memory files, which git ignores
OFF = "Jarvis is off in this clone: agents get no rules and no guards, and git publishes nothing."


def is_private(checkout: Checkout) -> bool:
    return checkout.kept("private").exists()


def is_off(checkout: Checkout) -> bool:
    return checkout.kept("off").exists()


def way_back_on(*, private: bool) -> str:
    return ("`jarvis init --private`" if private else "`jarvis init`") + " turns it on again."


def set_private(checkout: Checkout, *, on: bool) -> None:
    _mark(checkout.kept("private"), on)
    if on:
        _mark(checkout.kept("has-own-folder"), on)


def set_off(checkout: Checkout, *, on: bool) -> None:
    _mark(checkout.kept("off"), on)


def set_withholding(checkout: Checkout, *, on: bool) -> None:
    _mark(checkout.kept("withholding"), on)


def is_withholding(checkout: Checkout) -> bool:
    """Whether the person told `connect` to keep their private files from the team's spine."""
    return checkout.kept("withholding").exists() and settings.is_remote()


def own_folder(checkout: Checkout) -> Path | None:
    """The one in the main worktree, and only where `init --private` has made it."""
    if not checkout.kept("has-own-folder").exists():
        return None
    git_dir = checkout.git_dir
    return (git_dir.parent if git_dir.name == ".git" else checkout.root) / OWN_FOLDER


def offered(checkout: Checkout) -> set[str]:
    """Every source that `init` has seen listed here, or has offered."""
    return set(os.fsdecode(places.read(str(checkout.kept("offered")))).splitlines())


def add_offered(checkout: Checkout, sources: Iterable[str]) -> None:
    lines = sorted(offered(checkout).union(sources))
    write_if_changed(checkout.kept("offered"), os.fsencode("".join(f"{each}\n" for each in lines)))


def _mark(path: Path, on: bool) -> None:
    if on:
        write_if_changed(path, "")
    else:
        path.unlink(missing_ok=True)
