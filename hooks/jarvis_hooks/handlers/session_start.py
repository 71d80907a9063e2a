"""Gives an agent the hard rules when it starts, and a subagent when it does."""

from __future__ import annotations

import contextlib
import time
from collections.abc import Callable

from jarvis_core import module, outbox, settings, this_clone
from jarvis_core.client import Client, has_spine
from jarvis_core.errors import JarvisError
from jarvis_core.light_typing import TYPE_CHECKING
from jarvis_core.project import Checkout
from jarvis_core.usage import tally
from jarvis_hooks import background
from jarvis_hooks.dialects.agents import sender
from jarvis_hooks.dialects.event import checkout_of, session_of
from jarvis_hooks.dialects.shapes import Answer, Event
from jarvis_hooks.guarding import pauses
from jarvis_hooks.handlers import briefing, once
from jarvis_hooks.handlers.deadline import with_spine
from jarvis_hooks.handlers.visit import Visit
from jarvis_hooks.news import fetching
from jarvis_hooks.news.mailbox import Mailbox
from jarvis_hooks.offline import snapshot
from jarvis_hooks.offline.projects import Project
from jarvis_hooks.offline.wire import wire_size
from jarvis_hooks.presence import branches, sessions, work
from jarvis_hooks.recalling import opening
from jarvis_hooks.recalling.refresh import refresh

if TYPE_CHECKING:
    from jarvis_core.rows.startup import Section, Startup

_WAIT_SECONDS = 1.2  # leaves room to answer within 2 s on a busy machine
_SHORT_WAIT_SECONDS = 0.5
_CATCH_UP_EVERY = 15
_MOST_BYTES = 9200
_RECALL_SECONDS, _RECALL_ROWS = 0.25, 100


def respond(event: Event, agent: str) -> Answer | None:
    dialect = sender(event, agent)
    try:
        visit = Visit.of(event, agent)
        if visit is None:
            if (checkout := checkout_of(event)) and not this_clone.is_off(checkout):
                checkout.project_file(or_last_good=True)  # raises if it is there and unreadable
            return None
        text, notice = _context(visit)
        if paused := pauses.announcement(str(visit.checkout.root)):
            text, notice = f"{text}\n{paused}\n".lstrip(), notice or paused
    except (JarvisError, OSError) as error:
        from jarvis_hooks import failures

        failures.record("session-start", error)
        cause = " ".join(str(error)[:1000].split())
        text = notice = f"Jarvis could not load this project's hard rules. {cause}"
    if not text:
        return None
    if dialect.is_subagent(event):
        return dialect.delegation(event, text)
    return dialect.context("SessionStart", text, notice)


def _context(visit: Visit) -> tuple[str, str | None]:
    """The text for the agent, and a notice if that text did not come from the spine just now."""
    project, checkout, session = visit.project, visit.checkout, visit.session
    is_subagent = visit.dialect.is_subagent(visit.event)
    in_use, began = module.in_use(checkout), time.monotonic()
    is_catching_up = not is_subagent and _catch_up(checkout)
    if session:
        with contextlib.suppress(OSError, JarvisError):
            if has_spine():  # or the session's end would wait in the outbox for ever
                sessions.begin(checkout, project.name, session)

    def ask(client: Client, loaded: dict[str, str] | None = None) -> Startup:
        if session and not loaded:
            _arrive(client, visit, session)
        about = {"module": in_use, "session": session, "rules_only": is_subagent, "loaded": loaded}
        branch = branches.current(checkout)
        return client.call("startup", project=project.name, branch=branch, **about)

    def refit(loaded: dict[str, str]) -> Startup:
        return with_spine(_SHORT_WAIT_SECONDS, lambda client: ask(client, loaded))

    seconds = max(_WAIT_SECONDS - (time.monotonic() - began), _SHORT_WAIT_SECONDS)
    try:
        startup, marker, notice, is_the_spines = briefing.fetch(project, in_use, ask, seconds)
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
            _refresh_recall(project, may_detach=not is_catching_up)
        given = once.without_loaded(visit, checkout.root, startup, refit if is_the_spines else None)
        sections = [each for each in given if not (is_subagent and each["kind"] == "work")]
    by_project = {project.name: sections}
    for outer in visit.outer:
        outers = briefing.fetch(outer, None, _rules_of(outer), _SHORT_WAIT_SECONDS)
        sections = _within(outers.startup, sections)
        by_project[outer.name] = outers.startup.get("sections", [])
        marker, notice = outers.marker or marker, outers.notice or notice
    with contextlib.suppress(OSError):
        opening.begin(visit.dialect, visit.event, by_project, sections)
    text = once.still_to_say(visit, sections)
    if known and sections[0]["text"] in text:  # or a resumed session goes on from what it knew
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
    kept = [each for each in whole if each["kind"] not in ("news", "work")]
    kept.append({"kind": "opening", "text": "\n"})
    more = (
        "\nThe submodule has more than fits here; `jarvis rules` in its folder lists its rules.\n"
    )
    room = _MOST_BYTES - wire_size("".join(each["text"] for each in kept) + more)
    for section in inner:
        if (room := room - wire_size(section["text"])) < 0:
            return [*kept, {"kind": "overflow", "text": more}]
        kept.append(section)
    return kept


def _arrive(client: Client, visit: Visit, session: str) -> None:
    """Delivers the outbox and checks in.

    Failures are ignored, so that an agent with a reader's token still gets its rules.
    """
    who = (client, visit.checkout, visit.project.name, session, visit.dialect.name)
    with contextlib.suppress(JarvisError, OSError):
        outbox.deliver(client)
        # Asking git for the changed files is worth its time only if they could clash.
        if sessions.check_in(*who, None)["peers_have_files"]:
            sessions.check_in(*who, work.changed_files(visit.checkout))


def _refresh_recall(project: Project, *, may_detach: bool) -> None:
    """A small snapshot is ready before the first tool call. A large one comes in the background."""
    is_fresh = False
    with contextlib.suppress(JarvisError, OSError):
        is_fresh = with_spine(
            _RECALL_SECONDS, lambda client: refresh(client, project.name, _RECALL_ROWS)
        )
    if may_detach and not is_fresh:
        with contextlib.suppress(OSError):
            background.start("jarvis_cli", "hook", "catch-up", project.root, project.name)


def _catch_up(checkout: Checkout) -> bool:
    """Syncs in the background, because a merge made on the forge ran no hook on any machine."""
    stamp = checkout.kept("caught-up")
    with contextlib.suppress(OSError, JarvisError):
        # A clone in which nobody ran `init` is only read.
        if settings.get("catch_up") == "no" or not checkout.kept("hook").exists():
            return False
        if stamp.exists() and 0 <= time.time() - stamp.stat().st_mtime < _CATCH_UP_EVERY:
            return False
        stamp.touch()
        background.start("jarvis_cli", "hook", "catch-up", str(checkout.root))
        return True
    return False
