"""The event that an agent sends on standard input."""

from __future__ import annotations

import json
import os
import select

from jarvis_core import limits
from jarvis_core.errors import TooLargeError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from jarvis_core.project import Checkout
    from jarvis_hooks.dialects.shapes import Event

_WAIT_SECONDS = 0.3
_WAIT_FOR_THE_REST = 2  # a large edit arrives in many parts, and a busy agent may pause between two


def read_event() -> Event:
    """Empty if there is none: run by hand, or by an agent that never closes the pipe."""
    try:
        event: Event = json.loads(limits.EVENT.read(_arriving, "This event"))
    except (OSError, ValueError, RecursionError):
        return {}
    except MemoryError:
        raise TooLargeError("This event does not fit in memory.", limits.EVENT.remedy) from None
    return event if isinstance(event, dict) else {}


def _arriving(most: int) -> bytes:
    parts, wait = [], _WAIT_SECONDS
    while most and not os.isatty(0) and select.select([0], [], [], wait)[0]:
        if not (part := os.read(0, min(most, 1 << 16))):
            break
        parts.append(part)
        most -= len(part)
        wait = _WAIT_SECONDS if part.rstrip()[-1:] in b"}" else _WAIT_FOR_THE_REST
    return b"".join(parts)


def folders_of(event: Event) -> list[str]:
    """Where the agent is now, and then where it was started."""
    roots = event.get("workspace_roots")
    named = [event.get("cwd"), *(roots if isinstance(roots, list) else [])]
    named.append(os.environ.get("CLAUDE_PROJECT_DIR"))
    folders = [os.path.abspath(each) for each in named if isinstance(each, str) and each]
    return list(dict.fromkeys(folders)) or [os.getcwd()]


def session_of(event: Event) -> str | None:
    """The session that an event belongs to. For a subagent's event, that of its parent."""
    return _session_name(event.get("parent_agent_id")) or own_session_of(event)


def own_session_of(event: Event) -> str | None:
    return _session_name(event.get("session_id") or event.get("conversation_id"))


def _session_name(name: object) -> str | None:
    return name[:200] if isinstance(name, str) and name.isprintable() else None


def call_of(event: Event) -> str | None:
    """What tells this tool call from any other, and is the same for each copy of a hook."""
    return str(event.get("tool_use_id") or event.get("timestamp") or "")[:200] or None


def checkout_of(event: Event) -> Checkout | None:
    # The guard hook has no time for these imports.
    from pathlib import Path

    from jarvis_core.project import Checkout

    return Checkout.of_project(Path(folders_of(event)[0]))
