"""Makes an agent's opening text from the spine's answer, and records what it was given."""

from __future__ import annotations

import contextlib
from collections.abc import Callable

from jarvis_core import checkouts, module, tie
from jarvis_core.client import Client, has_spine
from jarvis_core.errors import JarvisError
from jarvis_core.light_typing import TYPE_CHECKING
from jarvis_core.usage import tally
from jarvis_hooks.dialects.event import session_of
from jarvis_hooks.handlers import briefing, manner, once
from jarvis_hooks.handlers.deadline import attempt, with_spine
from jarvis_hooks.handlers.visit import Visit
from jarvis_hooks.news import fetching
from jarvis_hooks.news.mailbox import Mailbox
from jarvis_hooks.offline import snapshot
from jarvis_hooks.offline.projects import Project
from jarvis_hooks.offline.wire import wire_size
from jarvis_hooks.recalling import opening
from jarvis_hooks.recalling.index import Index

if TYPE_CHECKING:
    from jarvis_core.rows.startup import Section, Startup

_WAIT_SECONDS = 0.5  # for each further call
_MOST_BYTES = 9200
_RECALL_SECONDS, _RECALL_ROWS = 0.25, 100


def context(
    visit: Visit,
    answer: Startup | Exception,
    ask: Callable[[Client, dict[str, str]], Startup],
    *,
    is_catching_up: bool,
) -> tuple[str, str | None]:
    """The text for the agent, and a notice if that text did not come from the spine just now.

    `ask` asks the spine again, leaving out the rules in the files that the agent loads itself.
    """
    project, checkout = visit.project, visit.checkout
    is_subagent, in_use = visit.dialect.is_subagent(visit.event), module.in_use(checkout)

    if not is_subagent:
        agent = visit.dialect.name
        transcript = visit.event.get("transcript_path") if agent == "claude" else None
        checkouts.record(checkout.root, project.name, agent, transcript)

    def refit(loaded: dict[str, str]) -> Startup:
        return with_spine(_WAIT_SECONDS, lambda client: ask(client, loaded))

    try:
        startup, marker, notice, is_the_spines = briefing.of(project, in_use, answer)
    except JarvisError as error:
        _begin_news(visit, None)
        if not visit.outer:
            raise
        marker, notice = f"Jarvis could not load the submodule's own rules. {error.message}", None
        sections: list[Section] = []
        known = None
    else:
        known = startup
        if is_the_spines and not is_subagent:
            snapshot.save(project.name, startup, in_use)
            _refresh_recall(project, startup, may_detach=not is_catching_up)
        given = once.without_loaded(visit, checkout.root, startup, refit if is_the_spines else None)
        sections = [each for each in given if not (is_subagent and each["kind"] == "work")]
    by_project = {project.name: sections}
    for outer in visit.outer:
        with tie.At(outer.root):
            outers = briefing.of(outer, None, attempt(_WAIT_SECONDS, _rules_of(outer)))
        sections = _within(outers.startup, sections)
        by_project[outer.name] = outers.startup.get("sections", [])
        marker, notice = outers.marker or marker, outers.notice or notice
    with contextlib.suppress(OSError):
        opening.begin(visit.dialect, visit.event, by_project, sections)
    if visit.event.get("source") == "compact":
        sections = [each for each in sections if not each.get("offer")]
    if not is_subagent:  # a subagent does not speak to the user
        lines, problem = manner.sections(checkout, marker + "".join(s["text"] for s in sections))
        sections, notice = sections + lines, notice or problem
    version = known["known"]["version"] if known and "known" in known and not visit.outer else None
    text = once.still_to_say(visit, sections, version)
    if known and sections[0]["text"] in text:  # a resumed session keeps the rules that it knew
        _begin_news(visit, known)
    text = f"{marker}\n\n{text}" if marker and text else text
    _count(visit, by_project, text)
    return text, notice


def _begin_news(visit: Visit, startup: Startup | None) -> None:
    if visit.session and has_spine():
        fetching.begin(Mailbox(visit.project, visit.session), startup)


def _count(visit: Visit, by_project: dict[str, list[Section]], text: str) -> None:
    """Counts the rules that are in the text, each for its project, and the text for the session."""
    for project, sections in by_project.items():
        given = (each for each in sections if each["text"] in text)
        paths = filter(None, (each.get("path") or each.get("label") for each in given))
        session = session_of(visit.event) if project == visit.project.name else None
        tally.record(project, "delivered", paths, session=session, text=text)


def _rules_of(project: Project) -> Callable[[Client], Startup]:
    return lambda client: client.call("startup", project=project.name, rules_only=True)


def _within(outer: Startup, inner: list[Section]) -> list[Section]:
    """In a submodule that is a project too, the outer project's rules hold, and come first."""
    whole = outer.get("sections") or [{"kind": "rule", "text": outer["text"]}]
    kept = [each for each in whole if each["kind"] not in ("warning", "news", "work")]
    # No warning takes the room of a rule.
    rest = sorted([*inner, *(e for e in whole if "about" in e)], key=lambda each: "about" in each)
    kept.append({"kind": "opening", "text": "\n"})
    more = (
        "\nThe submodule has more than fits here; `jarvis rules` in its folder lists its rules.\n"
    )
    room = _MOST_BYTES - wire_size("".join(each["text"] for each in kept) + more)
    for section in rest:
        if (room := room - wire_size(section["text"])) < 0:
            return kept if "about" in section else [*kept, {"kind": "overflow", "text": more}]
        kept.append(section)
    return kept


def _refresh_recall(project: Project, startup: Startup, *, may_detach: bool) -> None:
    """A small snapshot is ready before the first tool call. A large one comes in the background."""
    if (stamp := startup.get("cues_stamp")) and stamp == Index(project.name).stamp:
        return
    from jarvis_hooks.recalling.refresh import refresh

    is_fresh = False
    with contextlib.suppress(JarvisError, OSError):
        is_fresh = with_spine(
            _RECALL_SECONDS, lambda client: refresh(client, project.name, _RECALL_ROWS)
        )
    if may_detach and not is_fresh:
        from jarvis_hooks import background

        with contextlib.suppress(OSError):
            background.start("jarvis_cli", "hook", "catch-up", project.root, project.name)
