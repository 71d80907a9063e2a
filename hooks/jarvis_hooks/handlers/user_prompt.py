"""At each prompt: keeps the agent's presence fresh, and hands it its news and memories."""

from __future__ import annotations

import contextlib
import time

from jarvis_core.client import Client
from jarvis_core.errors import JarvisError
from jarvis_core.light_typing import TYPE_CHECKING
from jarvis_hooks.dialects.agents import emit
from jarvis_hooks.dialects.shapes import Event
from jarvis_hooks.handlers import reminding
from jarvis_hooks.handlers.deadline import with_spine
from jarvis_hooks.handlers.visit import Visit
from jarvis_hooks.news import fetching
from jarvis_hooks.news.delivery import MOST_BYTES, Delivery
from jarvis_hooks.news.mailbox import Mailbox
from jarvis_hooks.offline.wire import wire_size
from jarvis_hooks.presence import sessions, work
from jarvis_hooks.recalling import given, wording
from jarvis_hooks.recalling.given import Given

if TYPE_CHECKING:
    from jarvis_hooks.news.delivery import Fetched

_RECEIPT_SECONDS = 0.1  # the least; a receipt that is late goes with the next check-in


def respond(event: Event, agent: str) -> None:
    deadline = time.monotonic() + reminding.SECONDS
    visit = Visit.of(event, agent)
    if not visit or "agent_id" in event:  # a subagent's prompt is the main agent's text
        return
    dialect, mailbox = visit.dialect, Mailbox(visit.project, visit.session or "")
    fetched = _fetch(visit, mailbox) if visit.session else None
    if not dialect.prompt_event:  # this hook cannot add to the context
        if fetched:
            fetching.leave(mailbox, fetched)
        return

    given.end_delegate(event)  # one that was interrupted has had no event to end it
    news, context, recalled = Delivery(mailbox, fetched), Given.of(event), ""
    context.add_rules(visit.project.name, news.rules)
    if wire_size(news.text) + wording.WORDS_BYTES <= MOST_BYTES:
        left = deadline - time.monotonic()
        recalled = reminding.at_words(visit, context, "prompt", dialect.typed(event), left)
    if text := "\n".join(filter(None, (news.text, recalled))):
        emit(dialect.context(dialect.prompt_event, text, None))
    news.confirm()
    if news.messages:
        with contextlib.suppress(JarvisError):
            left = max(deadline - time.monotonic(), _RECEIPT_SECONDS)
            with_spine(left, lambda client: fetching.acknowledge(client, mailbox, news.messages))


def _fetch(visit: Visit, mailbox: Mailbox) -> Fetched | None:
    checkout = visit.checkout

    def fetch(client: Client) -> Fetched:
        who = (checkout, visit.project.name, mailbox.session, visit.dialect.name)
        files = work.changed_files(checkout)
        return fetching.fetch(
            client, mailbox, checkout, lambda: sessions.check_in(client, *who, files)
        )

    try:
        return with_spine(reminding.SECONDS, fetch)
    except JarvisError:  # startup announces an outage; saying so at every prompt would be noise
        return None
