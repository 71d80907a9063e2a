"""What one person has chosen for their own clone, and the team does not see."""

import os
from collections.abc import Iterable
from pathlib import Path

from jarvis_core import account, places, settings
from jarvis_core.files import write_if_changed
from jarvis_core.project import Checkout

OWN_FOLDER = ".jarvis-private"  # the person's own memory files, which git ignores
WITHHELD = "Your private files are not synced. `jarvis connect --with-private` sends them."
OFF = "Jarvis is off in this clone: agents get no rules and no guards, and git publishes nothing."


def is_private(checkout: Checkout) -> bool:
    return checkout.kept("private").exists()


def is_off(checkout: Checkout) -> bool:
    return checkout.kept("off").exists()


def way_back_on(*, private: bool) -> str:
    return ("`jarvis init --private`" if private else "`jarvis init`") + " turns it on again."


def set_private(checkout: Checkout, *, on: bool) -> None:
    _mark(checkout.kept("private"), on)
    if on and not checkout.kept("has-own-folder").exists():
        _entrust_own_folder(checkout)


def set_off(checkout: Checkout, *, on: bool) -> None:
    _mark(checkout.kept("off"), on)


def set_withholding(checkout: Checkout, *, on: bool) -> None:
    """The person's answer for the spine that is in use."""
    _mark(checkout.kept("withholding"), on)
    if not on and own_folder(checkout):
        _entrust_own_folder(checkout)


def is_withholding(checkout: Checkout) -> bool:
    """Whether the person's private files are kept from the team's spine.

    They are if the person said so, or if the machine has moved there and nobody was asked.
    """
    if not settings.is_remote():
        return False
    if checkout.kept("withholding").exists():
        return True
    entrusted = places.read(str(checkout.kept("has-own-folder"))).decode()
    return entrusted not in ("", account.checksum(account.spine_name()))


def _entrust_own_folder(checkout: Checkout) -> None:
    write_if_changed(checkout.kept("has-own-folder"), account.checksum(account.spine_name()))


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
