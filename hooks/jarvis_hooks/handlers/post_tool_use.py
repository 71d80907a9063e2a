"""After a tool call: hands the agent its news, and the memories for its files or its failure.

Most calls have nothing to say, and must be as quick as the guard. So only those that have something
import the rest.
"""

from __future__ import annotations

import os

from jarvis_hooks.dialects.agents import READING_TOOLS, TOOLS, emit, sender
from jarvis_hooks.dialects.event import folders_of
from jarvis_hooks.guarding.tool_call import actions_of
from jarvis_hooks.news import after_tool
from jarvis_hooks.offline import projects
from jarvis_hooks.recalling import at_files, failing, given, touches
from jarvis_hooks.recalling.given import Given

TYPE_CHECKING = False
if TYPE_CHECKING:
    from jarvis_hooks.dialects.dialect import Dialect
    from jarvis_hooks.dialects.shapes import Answer, Event
    from jarvis_hooks.offline.projects import Project


def respond(event: Event, agent: str) -> Answer | None:
    dialect = sender(event, agent)
    if dialect.may_start_without_hook and (rules := _missed_start(event, agent)):
        return rules
    folders = [os.path.realpath(each) for each in folders_of(event)]
    if not (own := next(filter(None, map(projects.around, folders)), None)):
        return None
    if dialect.delegating_tool and dialect.tool_call(event)[0] == dialect.delegating_tool:
        given.end_delegate(event)

    context, text = Given.of(event), ""
    files, failure = _what_happened(dialect, event, folders[0], own[0])
    if (matched := at_files.first_matched(files, own, context)) or failure:
        from jarvis_hooks.handlers import reminding

        text = reminding.after_tool(event, agent, context, matched, failure)

    def say(text: str) -> None:
        emit(dialect.context(dialect.tool_event(event), text, None))

    is_subagent = "agent_id" in event or "parent_agent_id" in event or context.is_delegated
    if told_rules := after_tool.tell(event, own[0], say, text, is_subagent=is_subagent):
        context.add_rules(own[0].name, told_rules)
    return None


def _what_happened(
    dialect: Dialect, event: Event, folder: str, project: Project
) -> tuple[list[str], str]:
    """The files that the call touched, and its output if it is a command that failed."""
    tool, asked = dialect.tool_call(event)
    kind = "read" if str(tool) in READING_TOOLS else TOOLS.get(str(tool))
    if kind not in ("shell", "powershell"):
        return touches.of(actions_of(kind, asked, folder)) if "error" not in event else [], ""
    run = dialect.command_run(event)
    actions = actions_of(kind, asked, run.folder or folder)
    files = touches.of(actions)
    line = str(asked.get("command") if isinstance(asked, dict) else "")
    # Claude Code's shell keeps its folder, and the event names the one that the line ended in.
    while not files and "cd " in line and folder.startswith(f"{project.root}/"):
        files = touches.of(actions_of(kind, asked, folder := os.path.dirname(folder)))
    return files, run.output if failing.has_failed(line, actions, run) else ""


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
