"""The event that an agent sends on standard input."""

from __future__ import annotations

import json
import os
import select
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from jarvis_core.project import Checkout
    from jarvis_hooks.dialects.shapes import Event

_WAIT_SECONDS = 0.3


def read_event() -> Event:
    """Empty if there is none: run by hand, or by an agent that never closes the pipe."""
    data = b""
    deadline = time.monotonic() + _WAIT_SECONDS
    try:
        while (
            not os.isatty(0) and select.select([0], [], [], max(deadline - time.monotonic(), 0))[0]
        ):
            if not (chunk := os.read(0, 1 << 16)):
                break
            data += chunk
            deadline = time.monotonic() + _WAIT_SECONDS  # a large edit arrives in many parts
        event: Event = json.loads(data)
    except (OSError, ValueError, RecursionError):
        return {}
    return event if isinstance(event, dict) else {}


def folders_of(event: Event) -> list[str]:
    """Where the agent is now, and then where it was started."""
    roots = event.get("workspace_roots")
    named = [event.get("cwd"), *(roots if isinstance(roots, list) else [])]
    named.append(os.environ.get("CLAUDE_PROJECT_DIR"))
    folders = [os.path.abspath(each) for each in named if isinstance(each, str) and each]
    return list(dict.fromkeys(folders)) or [os.getcwd()]


def checkout_of(event: Event) -> Checkout | None:
    # The guard hook has no time for these imports.
    from pathlib import Path

    from jarvis_core.project import Checkout

    return Checkout.of_project(Path(folders_of(event)[0]))
