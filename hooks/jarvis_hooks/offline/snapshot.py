"""Keeps the spine's last startup answer for a project, to use while the spine is down."""

from __future__ import annotations

import contextlib
import json
from pathlib import Path

from jarvis_core import account, settings
from jarvis_core.files import write_if_changed
from jarvis_core.light_typing import TYPE_CHECKING
from jarvis_hooks.offline.guards_snapshot import guards_path

if TYPE_CHECKING:
    from jarvis_core.rows.startup import Startup


def path(project: str, module: str | None = None) -> Path:
    checksum = account.checksum(f"{account.name()} {project} {module}")
    name = "".join(letter for letter in project if letter.isalnum() or letter in "-_")[:40]
    return settings.in_home("snapshots") / f"{name}-{checksum}.json"


def save(project: str, startup: Startup, module: str | None = None) -> None:
    with contextlib.suppress(OSError):  # a read-only home must not cost the agent its rules
        account.register()
        file = path(project, module)
        if not write_if_changed(file, json.dumps(startup), mode=0o600):
            file.touch()
        write_if_changed(Path(guards_path(project)), json.dumps(startup["guards"]), mode=0o600)


def load(project: str, module: str | None = None) -> tuple[Startup, float] | None:
    """The snapshot and when the spine last confirmed it. A damaged one counts as none."""
    try:
        startup = json.loads(path(project, module).read_bytes())
        if isinstance(startup["text"], str):
            return startup, path(project, module).stat().st_mtime
    except (OSError, ValueError, KeyError, TypeError):
        pass
    return None


def discard(project: str, module: str | None = None) -> None:
    with contextlib.suppress(OSError):
        path(project, module).unlink(missing_ok=True)
        Path(guards_path(project)).unlink()
