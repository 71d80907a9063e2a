"""The five tools. Each checks the agent in, and hands it the messages that wait for it.

Their docstrings and parameters are what a model reads in `tools/list`: every word costs. Some
models fill in every argument, so an empty one counts as not given.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import date
from typing import Annotated, Any

from mcp.server.mcpserver.context import Context
from mcp.types import CallToolResult
from pydantic import BaseModel, BeforeValidator, Field

from jarvis_agent_tools import handoff_text, results
from jarvis_agent_tools.remedies import refusals_reworded
from jarvis_agent_tools.saving import QUEUED, STAYS_RETIRED, refuse_credentials
from jarvis_agent_tools.seat import Seat
from jarvis_core.errors import JarvisError
from jarvis_core.rows.handoffs import Handoff
from jarvis_core.rows.notes import NewNote
from jarvis_core.rows.presence import CheckIn
from jarvis_core.untrusted import clip, label
from jarvis_core.vocabulary import NoteKind
from jarvis_mcp.results import fitting

Call = Context[Any, Any]

_SHORTENED = "It is shortened. The user can read all of it with `jarvis handoff show`."
_MOST_FILES = 10
_MODULES_CHARACTERS = 1000


class Decision(BaseModel, extra="forbid"):
    text: str
    reason: str = ""


def _as_text(given: object) -> object:
    """An agent's id or a question's number may come as a number."""
    return str(given) if type(given) is int else given


def _as_list(given: object) -> list[object]:
    return list(map(_as_text, given if isinstance(given, list) else [given]))


def _as_decisions(given: object) -> object:
    return [{"text": each} if isinstance(each, str) else each for each in _as_list(given)]


Texts = Annotated[list[str] | None, BeforeValidator(_as_list)]


class Tools:
    def __init__(self, seat: Callable[[Call, str], Seat]) -> None:
        """`seat` gets the call, and the project that it names, if any."""
        self._seat = seat

    @refusals_reworded()
    def save_note(
        self,
        call: Call,
        text: str,
        key: Annotated[str, Field(description="Saving under it again updates the note")] = "",
        kind: NoteKind | None = None,
        title: str = "",
        reason: Annotated[str, Field(description="Why it is so")] = "",
        files: Annotated[Texts, Field(description="Paths from the repository's root")] = None,
        refs: Annotated[Texts, Field(description="Tickets, commits or addresses")] = None,
        branch: str = "",
        module: str = "",
        project: str = "",
    ) -> Annotated[CallToolResult, results.SavedNote]:
        """Save something that you learned, for the whole team. An agent that touches one of its
        files is handed it."""
        seat = self._seat(call, project)
        note: NewNote = {
            "text": text,
            "key": key or None,
            "kind": kind,
            "title": title or None,
            "reason": reason or None,
            "files": [seat.from_root(file) for file in files or () if file] or None,
            "refs": refs or [],
            "branch": branch or seat.branch,
            "module": module or seat.module,
        }
        refuse_credentials("note", note)
        answer = seat.write("save_notes", notes=[note])
        if answer is None:
            return results.SavedNote(change="queued", note=QUEUED).as_result()
        [saved] = answer
        seat.tell_recall(saved)
        retired = saved["retired"] and STAYS_RETIRED
        id = f"@{seat.project}/note:{saved['key']}"
        return _with_messages(seat, results.SavedNote.of(saved, id=id, note=retired))

    @refusals_reworded()
    def save_handoff(
        self,
        call: Call,
        now: Annotated[str, Field(description="Where things stand")] = "",
        next: str = "",
        running: Annotated[str, Field(description="How to run it")] = "",
        done: Texts = None,
        decisions: Annotated[list[Decision] | None, BeforeValidator(_as_decisions)] = None,
        questions: Texts = None,
        answered: Annotated[Texts, Field(description="Questions, by number or words")] = None,
        shared: Annotated[bool | None, Field(description="It starts out private")] = None,
        branch: str = "",
        module: str = "",
        project: str = "",
    ) -> Annotated[CallToolResult, results.Handoff]:
        """Save where work stopped, for the next session. A text replaces the last; a list adds.
        With nothing to save, returns the handoff."""
        seat, today = self._seat(call, project), date.today().isoformat()  # noqa: DTZ011
        place = {"module": module or seat.module, "branch": branch or seat.handoff_branch}
        given = {
            "now": now.strip(),
            "next": next.strip(),
            "running": running.strip(),
            "done": [{"date": today, "text": text} for text in _filled(done)],
            "decisions": [
                {"date": today, "text": each.text, "reason": each.reason or None}
                for each in decisions or ()
                if each.text.strip() or each.reason
            ],
            "questions": _filled(questions),
            "answered": _filled(answered),
        }
        sections = {name: value for name, value in given.items() if value}
        if not sections and shared is None:
            seat.catch_up()
            held = seat.spine().call("handoff", project=seat.project, **place)
            reply = _shown(held, place["branch"])
            if not place["module"]:
                reply.add_note(_about_modules(seat))
            return _with_messages(seat, reply)
        refuse_credentials("handoff", sections)
        saved = seat.write("save_handoff", sections=sections, shared=shared, **place)
        if saved is None:
            return results.Handoff(change="queued", note=QUEUED).as_result()
        if not sections:  # the call only chose the audience, and may have meant to read
            return _with_messages(seat, _shown(saved, place["branch"], "saved"))
        return _with_messages(seat, results.Handoff.of(saved, change="saved"))

    @refusals_reworded()
    def set_task(
        self, call: Call, task: str, project: str = ""
    ) -> Annotated[CallToolResult, results.Task]:
        """Tell other agents what you are working on, in a line. An empty task clears it."""
        refuse_credentials("task", task)
        seat = self._seat(call, project)
        present = seat.check_in()
        saved = seat.spine().call("set_task", project=seat.project, session=seat.session, task=task)
        return _with_messages(seat, results.Task.of(saved), present)

    @refusals_reworded()
    def agents(self, call: Call, project: str = "") -> Annotated[CallToolResult, results.Agents]:
        """Who is at work in the project, on which branch, task and files."""
        seat = self._seat(call, project)
        present = seat.check_in()
        found = seat.spine().call("agents", project=seat.project)
        listed = fitting(
            results.Agent.of(
                each, you=each["id"] == present["id"], files=each["files"][:_MOST_FILES]
            )
            for each in found
        )
        cut = f"{len(listed)} of {len(found)} agents." if len(listed) < len(found) else None
        return _with_messages(seat, results.Agents(agents=listed, note=cut), present)

    @refusals_reworded()
    def send_message(
        self,
        call: Call,
        text: str,
        to: Annotated[
            str,
            BeforeValidator(_as_text),
            Field(description="An id or name from `agents`; else all of them"),
        ] = "",
        project: str = "",
    ) -> Annotated[CallToolResult, results.Sent]:
        """Send a message to agents that are at work now. For one that comes later, save a note."""
        refuse_credentials("message", text)
        seat = self._seat(call, project)
        present = seat.check_in()
        sent = seat.spine().call(
            "send_message",
            project=seat.project,
            session=seat.session,
            text=text,
            recipient=None if to in ("", "all") else to,
        )
        return _with_messages(seat, results.Sent.of(sent), present)


def _with_messages(
    seat: Seat, reply: results.Reply, present: CheckIn | None = None
) -> CallToolResult:
    """The tool's work is done, so a failure here is no error. The messages go on waiting."""
    with suppress(JarvisError):
        present = present or seat.check_in()
        if ids := present["messages"]:
            reply.messages = present["text"]
            seat.spine().call(
                "acknowledge", project=seat.project, session=seat.session, messages=ids
            )
    reply.add_note(*seat.refusals())
    return reply.as_result()


def _shown(handoff: Handoff, branch: str | None, change: str = "unchanged") -> results.Handoff:
    if not (handoff["updated_at"] or handoff["unlogged"]):
        return results.Handoff(change=change, note="There is no handoff yet.")
    text, is_shortened = handoff_text.text(handoff)
    written_on = handoff.get("copied_from") or handoff.get("branch")
    notes = [_SHORTENED] if is_shortened else []
    if branch and written_on and written_on != branch:
        notes.append(f"This branch has no handoff yet. This one is from {label(written_on)}.")
    if later := handoff.get("later_branch"):
        notes.append(f"There is later work on {label(later)}. Name it as `branch` to read that.")
    if claim := handoff["claim"]:
        notes.append(f"{label(claim['by'])} is at work here until {claim['until']}.")
    return results.Handoff.of(handoff, change=change, handoff=text, note=" ".join(notes) or None)


def _about_modules(seat: Seat) -> str:
    """An agent with no hooks has no other way to learn where else work may have stopped."""
    names = [label(each["name"]) for each in seat.spine().call("modules", project=seat.project)]
    listed = clip(", ".join(names), _MODULES_CHARACTERS)
    return listed and f"Each module has a handoff of its own. Name one as `module`: {listed}."


def _filled(texts: Sequence[str] | None) -> list[str]:
    return [text for text in texts or () if text.strip()]
