"""The agents that Jarvis knows, and which of them sent an event."""

from __future__ import annotations

import json
import sys

from jarvis_hooks.dialects.claude import Claude
from jarvis_hooks.dialects.codex import Codex
from jarvis_hooks.dialects.copilot import Copilot
from jarvis_hooks.dialects.cursor import Cursor
from jarvis_hooks.dialects.dialect import Agent, Dialect
from jarvis_hooks.dialects.gemini import Gemini

TYPE_CHECKING = False
if TYPE_CHECKING:
    from jarvis_hooks.dialects.shapes import Answer, Event

DIALECTS: dict[str, Dialect] = {
    each.name: each for each in (Claude(), Codex(), Gemini(), Copilot(), Cursor())
}
AGENTS: dict[str, Agent] = {name: dialect.hooks for name, dialect in DIALECTS.items()}
DEFAULT_AGENT = "claude"
# Agents run each other's hooks, so a tool is known by its name whoever calls it.
TOOLS = {tool: kind for dialect in DIALECTS.values() for tool, kind in dialect.tools.items()}
READING_TOOLS = {tool for dialect in DIALECTS.values() for tool in dialect.reading_tools}


def sender(event: Event, agent: str) -> Dialect:
    """`agent` is the one that the hook was registered for."""
    guests = DIALECTS.values() if agent == DEFAULT_AGENT else ()
    return next((each for each in guests if each.runs_claudes_hook(event)), DIALECTS[agent])


def context_envelope(agent: str, event: str, text: str, notice: str | None) -> Answer:
    return DIALECTS[agent].context(event, text, notice)


def emit(answer: Answer) -> None:
    """The one place where a hook's text leaves for the agent."""
    text = json.dumps(_visible(answer), ensure_ascii=False)
    sys.stdout.buffer.write(text.encode(errors="replace") + b"\n")
    sys.stdout.flush()


def _visible(value: object) -> object:
    from jarvis_core import invisible  # the hooks around a tool call seldom say anything

    if isinstance(value, dict):
        return {key: _visible(item) for key, item in value.items()}
    return invisible.removed(value) if isinstance(value, str) else value
