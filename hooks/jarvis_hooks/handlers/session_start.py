"""Gives an agent the hard rules when it starts, and a subagent when it does."""

from __future__ import annotations

import _thread
import contextlib
import time
from importlib import import_module

from jarvis_core import module, outbox, settings, this_clone
from jarvis_core.client import Client, has_spine
from jarvis_core.errors import JarvisError
from jarvis_core.light_typing import TYPE_CHECKING
from jarvis_core.project import Checkout
from jarvis_hooks.dialects.agents import sender
from jarvis_hooks.dialects.event import checkout_of
from jarvis_hooks.dialects.shapes import Answer, Event
from jarvis_hooks.guarding import pauses
from jarvis_hooks.handlers.deadline import attempt
from jarvis_hooks.handlers.visit import Visit
from jarvis_hooks.presence import attendance, branches, sessions, work

if TYPE_CHECKING:
    from jarvis_core.rows.startup import Startup

_WAIT_SECONDS = 1.2  # leaves room to answer within 2 s on a busy machine
_SHORT_WAIT_SECONDS = 0.5
_CATCH_UP_EVERY = 15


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
        about = {"module": in_use, "session": session, "rules_only": is_subagent, "loaded": loaded}
        branch = branches.current(checkout)
        return client.call("startup", project=project.name, branch=branch, **about)

    def ask_first(client: Client) -> Startup:
        if session:
            _arrive(client, visit, session)
        # The rest of the hook takes about as long to import as the spine does to answer.
        _thread.start_new_thread(import_module, ("jarvis_hooks.handlers.starting",))
        return ask(client)

    seconds = max(_WAIT_SECONDS - (time.monotonic() - began), _SHORT_WAIT_SECONDS)
    answer = attempt(seconds, ask_first)
    from jarvis_hooks.handlers import starting

    return starting.context(visit, answer, ask, is_catching_up=is_catching_up)


def _arrive(client: Client, visit: Visit, session: str) -> None:
    """Delivers the outbox and checks in.

    Failures are ignored, so that an agent with a reader's token still gets its rules.
    """
    who = (client, visit.checkout, visit.project.name, session, visit.dialect.name)
    with contextlib.suppress(JarvisError, OSError):
        outbox.deliver(client)
        # Asking git for the changed files is worth its time only if they could clash.
        if attendance.check_in(*who, None)["peers_have_files"]:
            attendance.check_in(*who, work.changed_files(visit.checkout))


def _catch_up(checkout: Checkout) -> bool:
    """Syncs in the background, because a merge made on the forge ran no hook on any machine."""
    stamp = checkout.kept("caught-up")
    with contextlib.suppress(OSError, JarvisError):
        # A clone in which nobody ran `init` is only read.
        if settings.get("catch_up") == "no" or not checkout.kept("hook").exists():
            return False
        if stamp.exists() and 0 <= time.time() - stamp.stat().st_mtime < _CATCH_UP_EVERY:
            return False
        from jarvis_hooks import background

        stamp.touch()
        background.start("jarvis_cli", "hook", "catch-up", str(checkout.root))
        return True
    return False
