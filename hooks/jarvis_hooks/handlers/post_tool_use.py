"""Gives the rules to a session that started without its hook, as Cursor's cloud agents do."""

from jarvis_hooks.dialects.shapes import Answer, Event
from jarvis_hooks.handlers.visit import Visit
from jarvis_hooks.presence import told


def respond(event: Event, agent: str) -> Answer | None:
    visit = Visit.of(event, agent)
    if not (visit and visit.session and visit.dialect.may_start_without_hook):
        return None
    if told.load(visit.checkout, visit.session) is not None:
        return None
    # Without this record the rules would come again after every tool call.
    if not told.save(visit.checkout, visit.session, {}):
        return None
    from jarvis_hooks.handlers import session_start

    return session_start.respond(event, visit.dialect.name)
