"""At each prompt: keeps the agent's presence fresh, and hands it its messages."""

import contextlib

from jarvis_core.errors import JarvisError
from jarvis_hooks.dialects.agents import emit
from jarvis_hooks.dialects.shapes import Event
from jarvis_hooks.handlers.deadline import with_spine
from jarvis_hooks.handlers.visit import Visit
from jarvis_hooks.presence import sessions, work


def respond(event: Event, agent: str) -> None:
    visit = Visit.of(event, agent)
    if not (visit and visit.session):
        return
    checkout, dialect = visit.checkout, visit.dialect
    project, name = visit.project.name, visit.session

    # Startup announces an outage; saying so at every prompt would only be noise.
    with contextlib.suppress(JarvisError):
        inbox = with_spine(
            1.2,
            lambda client: sessions.check_in(
                client, checkout, project, name, dialect.name, work.changed_files(checkout)
            ),
        )
        # Where this hook cannot add to the context, `jarvis message list` has the messages.
        if inbox["text"] and dialect.prompt_event:
            emit(dialect.context(dialect.prompt_event, inbox["text"], None))
            receipt = {"project": project, "session": name, "messages": inbox["messages"]}
            with_spine(0.5, lambda client: client.call("acknowledge", **receipt))
