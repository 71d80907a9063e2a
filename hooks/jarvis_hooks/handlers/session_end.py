"""Ends an agent's presence, and records its work if it saved no handoff."""

import contextlib
import time

from jarvis_core import outbox
from jarvis_core.client import has_spine
from jarvis_core.errors import JarvisError
from jarvis_hooks.dialects.shapes import Event
from jarvis_hooks.handlers.deadline import with_spine
from jarvis_hooks.handlers.visit import Visit
from jarvis_hooks.news.mailbox import Mailbox
from jarvis_hooks.presence import sessions, work

_SECONDS = 0.9  # agents give this hook little time, and the outbox keeps what it cannot send


def respond(event: Event, agent: str) -> None:
    began = time.monotonic()
    visit = Visit.of(event, agent)
    if not (visit and visit.session and has_spine()):
        return
    checkout, name = visit.checkout, visit.session
    Mailbox(visit.project, name).clear("files")  # cancels a report that is under way
    known = [session for session in sessions.open_in(checkout) if session.name == name]
    unknown = sessions.Session(
        name, visit.project.name, [], time.time(), work.reflog_size(checkout)
    )
    sessions.close(checkout, known[0] if known else unknown)
    with contextlib.suppress(JarvisError):  # the outbox keeps it for the next start
        with_spine(max(_SECONDS - (time.monotonic() - began), 0.1), outbox.deliver)
