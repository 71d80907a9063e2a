"""After a tool call: hands the agent its news.

Most calls have nothing to say, and must be as quick as the guard. So only those that have something
import the rest.
"""

from __future__ import annotations

from jarvis_hooks.dialects.agents import emit, sender
from jarvis_hooks.dialects.event import folders_of
from jarvis_hooks.news import after_tool
from jarvis_hooks.offline import projects

TYPE_CHECKING = False
if TYPE_CHECKING:
    from jarvis_hooks.dialects.shapes import Answer, Event


def respond(event: Event, agent: str) -> Answer | None:
    dialect = sender(event, agent)
    if dialect.may_start_without_hook and (rules := _missed_start(event, agent)):
        return rules
    if not (own := next(filter(None, map(projects.around, folders_of(event))), None)):
        return None

    def say(text: str) -> None:
        emit(dialect.context("PostToolUse", text, None))

    is_subagent = "agent_id" in event or "parent_agent_id" in event
    after_tool.tell(event, own[0], say, "", is_subagent=is_subagent)
    return None


def _missed_start(event: Event, agent: str) -> Answer | None:
    """Gives the rules to a session that started without its hook, as Cursor's cloud agents do."""
    from jarvis_hooks.handlers.visit import Visit
    from jarvis_hooks.presence import told

    visit = Visit.of(event, agent)
    if not (visit and visit.session) or told.load(visit.checkout, visit.session) is not None:
        return None
    # Without this record the rules would come again after every tool call.
    if not told.save(visit.checkout, visit.session, {}):
        return None
    from jarvis_hooks.handlers import session_start

    return session_start.respond(event, visit.dialect.name)
