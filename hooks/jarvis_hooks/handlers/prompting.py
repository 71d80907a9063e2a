"""At each prompt: keeps the agent's presence fresh, and hands it its news and memories."""

from __future__ import annotations

import contextlib
import time
from collections.abc import Callable

from jarvis_core.client import Client
from jarvis_core.errors import JarvisError
from jarvis_core.light_typing import TYPE_CHECKING
from jarvis_hooks.dialects.agents import emit
from jarvis_hooks.handlers import reminding, uncommitted, unsaved
from jarvis_hooks.handlers.deadline import with_spine
from jarvis_hooks.handlers.visit import Visit
from jarvis_hooks.news import fetching
from jarvis_hooks.news.delivery import MOST_BYTES, Delivery
from jarvis_hooks.news.mailbox import Mailbox
from jarvis_hooks.offline.wire import wire_size
from jarvis_hooks.presence import attendance
from jarvis_hooks.recalling import wording
from jarvis_hooks.recalling.given import Given

if TYPE_CHECKING:
    from jarvis_hooks.news.delivery import Fetched

_REMINDER_BYTES = 200
_RECEIPT_SECONDS = 0.1  # the least; a receipt that is late goes with the next check-in


def answer(visit: Visit, context: Given, recall: Callable[[], str], deadline: float) -> None:
    """`recall` waits for the prompt's memories, and records them as given."""
    dialect, mailbox = visit.dialect, Mailbox(visit.project, visit.session or "")
    fetched = _fetch(visit, mailbox, deadline)
    if dialect.prompt_event:
        news = Delivery(mailbox, fetched)
        context.add_rules(visit.project.name, news.rules)
        recalled = recall() if wire_size(news.text) + wording.WORDS_BYTES <= MOST_BYTES else ""
        has_room = wire_size(news.text + recalled) + _REMINDER_BYTES <= MOST_BYTES
        reminder = unsaved.reminder(visit, deadline) if has_room else ""
        if text := "\n".join(filter(None, (news.text, recalled, reminder))):
            emit(dialect.context(dialect.prompt_event, text, None))
        news.confirm()
        _acknowledge(mailbox, news.messages, deadline)
    elif fetched:  # this hook cannot add to the context
        fetching.leave(mailbox, fetched)
    if fetched:
        uncommitted.report(mailbox, visit.checkout, dialect.name)


def _acknowledge(mailbox: Mailbox, messages: list[int], deadline: float) -> None:
    if messages:
        with contextlib.suppress(JarvisError):
            left = max(deadline - time.monotonic(), _RECEIPT_SECONDS)
            with_spine(left, lambda client: fetching.acknowledge(client, mailbox, messages))


def _fetch(visit: Visit, mailbox: Mailbox, deadline: float) -> Fetched | None:
    if not visit.session:
        return None
    checkout = visit.checkout

    def fetch(client: Client) -> Fetched:
        who = (checkout, visit.project.name, mailbox.session, visit.dialect.name)
        files = mailbox.read("files")
        return fetching.fetch(
            client, mailbox, checkout, lambda: attendance.check_in(client, *who, files)
        )

    try:
        return with_spine(max(deadline - time.monotonic(), reminding.SECONDS / 2), fetch)
    except JarvisError:  # startup announces an outage; saying so at every prompt would be noise
        return None
