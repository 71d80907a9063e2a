"""Ends an agent's presence, and records its work if it saved no handoff."""

import contextlib
import time
from typing import Any

from jarvis_core import outbox
from jarvis_core.errors import JarvisError
from jarvis_hooks.dialects.event import checkout_of
from jarvis_hooks.handlers.deadline import with_spine
from jarvis_hooks.presence import sessions, work

_SECONDS = 0.9  # Codex allows 1 s in all, Claude Code 1.5


def respond(event: dict[str, Any], agent: str) -> None:
    began = time.monotonic()
    checkout, name = checkout_of(event), sessions.name_in(event)
    project_file = checkout and checkout.project_file(or_last_good=True)
    if not (checkout and project_file and name):
        return
    known = [session for session in sessions.open_in(checkout) if session.name == name]
    unknown = sessions.Session(
        name, project_file.project, [], time.time(), work.reflog_size(checkout)
    )
    sessions.close(checkout, known[0] if known else unknown)
    with contextlib.suppress(JarvisError):  # the outbox keeps it for the next start
        with_spine(max(_SECONDS - (time.monotonic() - began), 0.1), outbox.deliver)
