"""The hook at each prompt. It asks for memories first, since that is what takes longest."""

import time

from jarvis_hooks.dialects.shapes import Answer, Event
from jarvis_hooks.handlers import pre_compact, reminding
from jarvis_hooks.handlers.visit import Visit
from jarvis_hooks.recalling import given
from jarvis_hooks.recalling.given import Given


def respond(event: Event, agent: str) -> Answer | None:
    deadline = time.monotonic() + reminding.SECONDS
    # A subagent's prompt is the main agent's text.
    if "agent_id" in event or not (visit := Visit.of(event, agent)):
        return None
    if rules := pre_compact.restart(event, agent):
        return rules
    given.end_delegate(event)  # one that was interrupted has had no event to end it
    context, dialect = Given.of(event), visit.dialect
    words = dialect.typed(event) if dialect.prompt_event else ""
    recall = reminding.at_words(visit, context, "prompt", words)
    from jarvis_hooks.handlers import prompting  # while the spine is at work

    prompting.answer(visit, context, recall, deadline)
    return None
