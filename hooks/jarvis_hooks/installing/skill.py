"""Installs the one skill that teaches an agent when to use Jarvis."""

from pathlib import Path

from jarvis_core.files import write_if_changed
from jarvis_core.project import Checkout
from jarvis_hooks.installing.settings_file import remove_empty_folders

_MARK = b"<!-- Written by `jarvis init`"


def install(checkout: Checkout) -> list[Path]:
    path = _path(checkout)
    if path.is_symlink() or (path.exists() and _MARK not in path.read_bytes()):
        return []
    return [path] * write_if_changed(path, Path(__file__).with_suffix(".md").read_bytes())


def uninstall(checkout: Checkout) -> list[Path]:
    path = _path(checkout)
    if not (path.is_file() and _MARK in path.read_bytes()):
        return []
    path.unlink()
    remove_empty_folders(path.parent, checkout.root)
    return [path]


def _path(checkout: Checkout) -> Path:
    return checkout.root / ".claude" / "skills" / "jarvis" / "SKILL.md"
