"""Copilot has no start event after compaction. This marks it, and the next hook gives the rules."""

from __future__ import annotations

import os

from jarvis_core import places
from jarvis_hooks.dialects.agents import sender
from jarvis_hooks.recalling import given

TYPE_CHECKING = False
if TYPE_CHECKING:
    from jarvis_hooks.dialects.shapes import Answer, Event


def respond(event: Event, agent: str) -> None:
    if (mark := _mark(event)) and os.path.isdir(places.in_home("recalled")):
        os.close(os.open(mark, os.O_WRONLY | os.O_CREAT, 0o600))


def restart(event: Event, agent: str) -> Answer | None:
    """The opening text, if the context was compacted. Of parallel hooks, only one gets it."""
    try:
        os.unlink(_mark(event))
    except OSError:
        return None
    from jarvis_hooks.handlers import session_start

    return session_start.respond(event | {"source": "compact"}, sender(event, agent).name)


def _mark(event: Event) -> str:
    context = given.context_of(event)
    return given.file_of(f"{context} compacted") if context else ""
