"""At each prompt: keeps the agent's presence fresh, and hands it its news and memories."""

from __future__ import annotations

import contextlib
import time

from jarvis_core.client import Client
from jarvis_core.errors import JarvisError
from jarvis_core.light_typing import TYPE_CHECKING
from jarvis_hooks.dialects.agents import emit
from jarvis_hooks.dialects.shapes import Event
from jarvis_hooks.handlers import reminding, unsaved
from jarvis_hooks.handlers.deadline import with_spine
from jarvis_hooks.handlers.visit import Visit
from jarvis_hooks.news import fetching
from jarvis_hooks.news.delivery import MOST_BYTES, Delivery
from jarvis_hooks.news.mailbox import Mailbox
from jarvis_hooks.offline.wire import wire_size
from jarvis_hooks.presence import attendance
from jarvis_hooks.presence.changes import Changes
from jarvis_hooks.recalling import given, wording
from jarvis_hooks.recalling.given import Given

if TYPE_CHECKING:
    from jarvis_hooks.news.delivery import Fetched
    from jarvis_hooks.offline.projects import Project

_REMINDER_BYTES = 200
_RECEIPT_SECONDS = 0.1  # the least; a receipt that is late goes with the next check-in


def respond(event: Event, agent: str, found: list[Project], changes: Changes) -> None:
    deadline = time.monotonic() + reminding.SECONDS
    if not (visit := Visit.of(event, agent, found)):
        return
    dialect, mailbox = visit.dialect, Mailbox(visit.project, visit.session or "")
    if not dialect.prompt_event:  # this hook cannot add to the context
        if fetched := _fetch(visit, mailbox, changes, deadline):
            fetching.leave(mailbox, fetched)
        return

    given.end_delegate(event)  # one that was interrupted has had no event to end it
    context, recalled = Given.of(event), ""
    # The spine looks for memories while this waits for git and checks in.
    recall = reminding.at_words(visit, context, "prompt", dialect.typed(event))
    news = Delivery(mailbox, _fetch(visit, mailbox, changes, deadline))
    context.add_rules(visit.project.name, news.rules)
    if wire_size(news.text) + wording.WORDS_BYTES <= MOST_BYTES:
        recalled = recall()
    has_room = wire_size(news.text + recalled) + _REMINDER_BYTES <= MOST_BYTES
    reminder = unsaved.reminder(visit, deadline) if has_room else ""
    if text := "\n".join(filter(None, (news.text, recalled, reminder))):
        emit(dialect.context(dialect.prompt_event, text, None))
    news.confirm()
    if news.messages:
        with contextlib.suppress(JarvisError):
            left = max(deadline - time.monotonic(), _RECEIPT_SECONDS)
            with_spine(left, lambda client: fetching.acknowledge(client, mailbox, news.messages))


def _fetch(visit: Visit, mailbox: Mailbox, changes: Changes, deadline: float) -> Fetched | None:
    if not visit.session:
        return None
    checkout = visit.checkout

    def fetch(client: Client) -> Fetched:
        who = (checkout, visit.project.name, mailbox.session, visit.dialect.name)
        files = changes.files()
        return fetching.fetch(
            client, mailbox, checkout, lambda: attendance.check_in(client, *who, files)
        )

    try:
        return with_spine(max(deadline - time.monotonic(), reminding.SECONDS / 2), fetch)
    except JarvisError:  # startup announces an outage; saying so at every prompt would be noise
        return None
