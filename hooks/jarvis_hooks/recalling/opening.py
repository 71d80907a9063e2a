"""Starts the record of what a context has been given."""

from __future__ import annotations

from jarvis_core import settings
from jarvis_core.light_typing import TYPE_CHECKING
from jarvis_hooks.presence import told
from jarvis_hooks.recalling import given
from jarvis_hooks.recalling.given import Given

if TYPE_CHECKING:
    from jarvis_core.rows.startup import Section
    from jarvis_hooks.dialects.dialect import Dialect
    from jarvis_hooks.dialects.shapes import Event

_KEPT_SECONDS = 14 * 24 * 3600


def begin(
    dialect: Dialect, event: Event, rules: dict[str, list[Section]], said: list[Section]
) -> None:
    """`rules` has each project's sections, and `said` those that the agent gets."""
    is_forked = bool(said and dialect.is_subagent(event)) and dialect.has_inherited(
        event, said[0]["text"]
    )
    context = _context(dialect, event, is_forked=is_forked)
    for project, sections in rules.items():
        context.add_rules(project, [each for each in sections if each in said])
    lines = (line for each in said if each["kind"] == "work" for line in each["text"].split("\n"))
    context.add("listed", ((line,) for line in lines if line.startswith("- ")))


def _context(dialect: Dialect, event: Event, *, is_forked: bool) -> Given:
    """A context starts empty, unless it is resumed or is a copy of its parent."""
    context = given.context_of(event)
    if context is None:
        return Given()
    if event.get("source") == "resume":
        return Given(context) if dialect.keeps_prompts_on_resume else given.forget_prompts(context)
    is_unnamed = dialect.is_subagent(event) and "agent_id" not in event
    if event.get("source") == "new":
        # Copilot CLI runs the first prompt's hook at the same time, which may have written already.
        fresh = Given(context)
    else:
        fresh = given.begin(given.delegate_of(context) if is_unnamed else context)
    if is_forked:
        fresh.inherit(Given(event.get("session_id")))
    told.forget_old(settings.in_home("recalled"), _KEPT_SECONDS)
    return fresh
