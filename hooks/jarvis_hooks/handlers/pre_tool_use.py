"""Stops a tool call that a hard rule guards against. Any other call is left to the agent's own
permissions."""

from __future__ import annotations

from jarvis_core import limits, tie
from jarvis_hooks.dialects.agents import TOOLS, sender
from jarvis_hooks.dialects.event import call_of, folders_of, session_of
from jarvis_hooks.guarding.command_line_actions import Actions
from jarvis_hooks.guarding.guards import Guards
from jarvis_hooks.guarding.objection import Objection
from jarvis_hooks.guarding.tool_call import actions_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from jarvis_hooks.dialects.shapes import Answer, Event
    from jarvis_hooks.offline.projects import Project

_CANNOT_ASK = " This agent cannot put the question, so leave it to the person you work for."
_LONG = 10_000  # characters; a shorter command is judged in time, and is spared the import


class _LateError(BaseException):
    """Not an Exception, which a reader of the command might catch."""


def respond(event: Event, agent: str) -> Answer | None:
    dialect = sender(event, agent)
    tool, given = dialect.tool_call(event)
    if tool and tool == dialect.delegating_tool:
        from jarvis_hooks.handlers import session_start

        return session_start.respond(event, agent)
    homes = folders_of(event)
    guards = Guards()
    objection = _objection(guards, str(tool), given, homes)
    if objection is None:
        return None
    reason = objection.reason
    if project := guards.projects.get(objection.root):
        _count(project, objection.guard["path"], reason, event)
    if objection.decision == "ask" and not dialect.can_ask():
        return dialect.verdict("deny", reason + _CANNOT_ASK)
    return dialect.verdict(objection.decision, reason)


def _count(project: Project, rule: str, reason: str, event: Event) -> None:
    from jarvis_core.usage import tally

    about = {"session": session_of(event), "event": call_of(event)}
    with tie.At(project.root):
        tally.record(project.name, "guarded", [rule], text=reason, **about)


def _objection(guards: Guards, tool: str, given: object, homes: list[str]) -> Objection | None:
    def judge() -> Objection | None:
        return guards.objection(actions_of(TOOLS.get(tool), given, homes[0]), homes)

    def give_up(*_: object) -> None:
        raise _LateError

    texts = given.values() if isinstance(given, dict) else [given]
    if not any(isinstance(text, str) and len(text) > _LONG for text in texts):
        return judge()

    import signal

    before = signal.signal(signal.SIGALRM, give_up)
    # It rings again, since Python swallows an error that is raised inside a `__del__`.
    signal.setitimer(signal.ITIMER_REAL, limits.GUARD_SECONDS, 0.5)
    try:
        return judge()
    except (_LateError, MemoryError):
        signal.alarm(0)
        unread = Actions()
        unread.is_whole = False
        return guards.objection(unread, homes)
    finally:
        signal.alarm(0)
        signal.signal(signal.SIGALRM, before)
