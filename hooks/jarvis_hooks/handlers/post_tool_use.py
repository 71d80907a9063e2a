"""After a tool call: hands the agent its news, and the memories for its files or its failure.

Most calls have nothing to say, and must be as quick as the guard. So only those that have something
import the rest.
"""

from __future__ import annotations

import os

from jarvis_hooks.dialects.agents import READING_TOOLS, TOOLS, emit, sender
from jarvis_hooks.dialects.event import call_of, folders_of, session_of
from jarvis_hooks.guarding.tool_call import actions_of
from jarvis_hooks.handlers import pre_compact
from jarvis_hooks.news.after_tool import WaitingNews
from jarvis_hooks.offline import projects
from jarvis_hooks.recalling import failing, given, touches
from jarvis_hooks.recalling.given import Given

TYPE_CHECKING = False
if TYPE_CHECKING:
    from jarvis_hooks.dialects.dialect import Dialect
    from jarvis_hooks.dialects.shapes import Answer, Event
    from jarvis_hooks.offline.projects import Project

_MEMORY_ENDINGS = (".md", ".mdc", "rules")  # the last, as in `.cursorrules`


def respond(event: Event, agent: str) -> Answer | None:
    dialect = sender(event, agent)
    if dialect.may_start_without_hook and (rules := _missed_start(event, agent)):
        return rules
    folders = [os.path.realpath(each) for each in folders_of(event)]
    if not (own := projects.enter(folders)):
        return None
    if dialect.delegating_tool and dialect.tool_call(event)[0] == dialect.delegating_tool:
        given.end_delegate(event)

    context, matched, text = Given.of(event), None, ""
    is_subagent = "agent_id" in event or "parent_agent_id" in event or context.is_delegated
    if not is_subagent and (rules := pre_compact.restart(event, agent)):
        return rules
    news = WaitingNews(event, own[0], is_subagent=is_subagent)
    context.add_rules(own[0].name, news.rules)  # or recall would hand them over as well
    _record_own_notes(dialect, event, own[0], context)
    files, read, whole, failure = _what_happened(dialect, event, folders[0], own[0])
    _count_reads(event, read, own)
    if files:
        from jarvis_hooks.recalling import at_files

        matched = at_files.first_matched(files, whole, own, context)
    if matched or failure:
        from jarvis_hooks.handlers import reminding

        text = reminding.after_tool(event, agent, context, matched, failure)

    news.tell(lambda told: emit(dialect.context(dialect.tool_event(event), told, None)), text)
    return None


def _what_happened(
    dialect: Dialect, event: Event, folder: str, project: Project
) -> tuple[list[str], list[str], list[str], str]:
    """The files touched, those only read, the documents seen whole, and a failure's output."""
    tool, asked = dialect.tool_call(event)
    kind = "read" if str(tool) in READING_TOOLS else TOOLS.get(str(tool))
    if kind not in ("shell", "powershell"):
        files = touches.of(actions_of(kind, asked, folder)) if "error" not in event else []
        whole = [] if touches.is_of_a_range(asked) else _documents(files)
        return files, files if kind == "read" else [], whole, ""
    run = dialect.command_run(event)
    actions = actions_of(kind, asked, run.folder or folder)
    files = touches.of(actions)
    line = str(asked.get("command") if isinstance(asked, dict) else "")
    # Claude Code's shell keeps its folder, and the event names the one that the line ended in.
    while not files and "cd " in line and folder.startswith(f"{project.root}/"):
        folder = os.path.dirname(folder)
        files = touches.of(actions := actions_of(kind, asked, folder))
    written = {os.path.realpath(path) for path, _ in actions.files} if files else set()
    read = [each for each in files if each not in written]
    whole = touches.shown_whole(_documents(files), actions, run.output)
    return files, read, whole, run.output if failing.has_failed(line, actions, run) else ""


def _record_own_notes(dialect: Dialect, event: Event, project: Project, context: Given) -> None:
    asked = dialect.tool_call(event)[1]
    if isinstance(asked, dict) and "note add" in str(asked.get("command")):
        from jarvis_hooks.recalling import own_notes

        own_notes.record(
            project.name, own_notes.keys_in(dialect.command_run(event).output), context
        )


def _documents(files: list[str]) -> list[str]:
    return [each for each in files if each.lower().endswith(_MEMORY_ENDINGS)]


def _count_reads(event: Event, files: list[str], own: list[Project]) -> None:
    """Only the spine knows which of the files are memories, and it drops the others."""
    if not (documents := _documents(files)):
        return
    from jarvis_core.usage import tally
    from jarvis_hooks.recalling import at_files

    for project, paths in at_files.by_project(documents, own).items():
        tally.record(project.name, "read", paths, session=session_of(event), event=call_of(event))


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
