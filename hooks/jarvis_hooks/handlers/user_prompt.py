"""At each prompt: keeps the agent's presence fresh, and hands it its news."""

from __future__ import annotations

import contextlib
from typing import TYPE_CHECKING

from jarvis_core.client import Client
from jarvis_core.errors import JarvisError
from jarvis_hooks.dialects.agents import emit
from jarvis_hooks.dialects.shapes import Event
from jarvis_hooks.handlers.deadline import with_spine
from jarvis_hooks.handlers.visit import Visit
from jarvis_hooks.news import fetching
from jarvis_hooks.news.delivery import Delivery
from jarvis_hooks.news.mailbox import Mailbox
from jarvis_hooks.presence import sessions, work

if TYPE_CHECKING:
    from jarvis_hooks.news.delivery import Fetched


def respond(event: Event, agent: str) -> None:
    visit = Visit.of(event, agent)
    if not (visit and visit.session):
        return
    checkout, dialect = visit.checkout, visit.dialect
    mailbox = Mailbox(visit.project, visit.session)

    def fetch(client: Client) -> Fetched:
        who = (checkout, visit.project.name, mailbox.session, dialect.name)
        files = work.changed_files(checkout)
        return fetching.fetch(
            client, mailbox, checkout, lambda: sessions.check_in(client, *who, files)
        )

    # Startup announces an outage; saying so at every prompt would only be noise.
    with contextlib.suppress(JarvisError):
        fetched = with_spine(1.2, fetch)
        if not dialect.prompt_event:  # this hook cannot add to the context
            fetching.leave(mailbox, fetched)
            return
        news = Delivery(mailbox, fetched)
        if news.text:
            emit(dialect.context(dialect.prompt_event, news.text, None))
        news.confirm()
        if news.messages:
            with_spine(0.5, lambda client: fetching.acknowledge(client, mailbox, news.messages))
