"""The event that an agent sends on standard input."""

import json
import os
import select
import time
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from jarvis_core.project import Checkout

_WAIT_SECONDS = 0.3


def read_event() -> dict[str, Any]:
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
        event = json.loads(data)
    except (OSError, ValueError, RecursionError):
        return {}
    return event if isinstance(event, dict) else {}


def checkout_of(event: dict[str, Any]) -> "Checkout | None":
    # The guard hook has no time for these imports.
    from pathlib import Path

    from jarvis_core.project import Checkout

    roots = event.get("workspace_roots")
    folder = event.get("cwd") or (roots[0] if isinstance(roots, list) and roots else None)
    if not isinstance(folder, str):
        folder = os.environ.get("CLAUDE_PROJECT_DIR", ".")
    return Checkout.around(Path(folder))
