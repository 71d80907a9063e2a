"""Installs the one skill that teaches an agent when to use Jarvis."""

from pathlib import Path

from jarvis_core.project import Checkout
from jarvis_hooks.installing.own_file import OwnFile


def install(checkout: Checkout) -> list[Path]:
    file = _file(checkout)
    return [file.path] * file.save()


def uninstall(checkout: Checkout) -> list[Path]:
    file = _file(checkout)
    return [file.path] * file.remove()


def path(checkout: Checkout) -> Path:
    return _file(checkout).path


def _file(checkout: Checkout) -> OwnFile:
    text = (Path(__file__).parent.parent / "skill.md").read_text(encoding="utf-8")
    return OwnFile(checkout, ".claude/skills/jarvis/SKILL.md", text)
