"""Gives an agent the hard rules when it starts: from the spine, or else from the snapshot."""

import _thread
import contextlib
import os
import sys
import time
from collections.abc import Callable
from typing import Any

from jarvis_core import settings
from jarvis_core.client import connect
from jarvis_core.errors import JarvisError, NotAllowedError, NotFoundError, UnreachableError
from jarvis_core.project import Checkout
from jarvis_hooks import snapshot
from jarvis_hooks.agents import context_envelope
from jarvis_hooks.event import checkout_of

_WAIT_SECONDS = 1.2  # leaves room to answer within 2 s on a busy machine
_CATCH_UP_EVERY = 15


def respond(event: dict[str, Any], agent: str) -> dict[str, Any] | None:
    checkout = checkout_of(event)
    if checkout is None:
        return None
    name = "SubagentStart" if event.get("hook_event_name") == "SubagentStart" else "SessionStart"
    try:
        project_file = checkout.project_file(or_last_good=True)
        if project_file is None:
            return None
        text, notice = _rules(project_file.project)
        if name == "SessionStart":
            _catch_up(checkout)
    except JarvisError as error:
        text = notice = _without_rules(error)
    return context_envelope(agent, name, text, notice)


def _rules(project: str) -> tuple[str, str | None]:
    """The text for the agent, and a notice if it is not the spine's current word."""
    try:
        startup = within_deadline(
            lambda: connect(revive=False).within(_WAIT_SECONDS).call("startup", project=project)
        )
    except NotFoundError:
        snapshot.discard(project)
        raise
    except JarvisError as error:
        kept = snapshot.load(project)
        if kept is None:
            raise
        cause = "cannot be reached" if isinstance(error, UnreachableError) else "gave an error"
        cause = "refused the token" if isinstance(error, NotAllowedError) else cause
        taken = time.strftime("%Y-%m-%d %H:%M UTC", time.gmtime(kept[1]))
        marker = (
            f"The Jarvis spine {cause}. This is its snapshot of {taken}; it may be out of date."
        )
        return (
            f"{marker}\n\n{kept[0]['text']}",
            "Jarvis: rules are from a snapshot; run `jarvis doctor`.",
        )
    snapshot.save(project, startup)
    return startup["text"], None


def _without_rules(error: JarvisError) -> str:
    return f"Jarvis could not load this project's hard rules. {str(error)[:1000]}"


def within_deadline(ask: Callable[[], Any]) -> Any:
    """Socket timeouts do not cover a stuck name lookup or a slow import; a thread covers all."""
    outcome: list[Any] = []
    finished = _thread.allocate_lock()
    finished.acquire()

    def work() -> None:
        try:
            outcome.append(ask())
        except Exception as error:
            outcome.append(error)
        finished.release()

    _thread.start_new_thread(work, ())
    if not finished.acquire(timeout=_WAIT_SECONDS):
        raise UnreachableError("The spine did not answer in time.", "Run `jarvis doctor`.")
    if isinstance(outcome[0], Exception):
        raise outcome[0]
    return outcome[0]


def _catch_up(checkout: Checkout) -> None:
    """Sync behind the agent's back: a merge made on the forge ran no hook on any machine."""
    stamp = checkout.state_dir / "caught-up"
    # A clone in which nobody ran `init` is only read.
    if settings.get("catch_up") == "no" or not (checkout.state_dir / "hook").exists():
        return
    with contextlib.suppress(OSError):
        if stamp.exists() and 0 <= time.time() - stamp.stat().st_mtime < _CATCH_UP_EVERY:
            return
        stamp.touch()
        os.posix_spawn(
            sys.executable,
            [sys.executable, "-P", "-m", "jarvis_cli", "hook", "catch-up", str(checkout.root)],
            os.environ,
            # The agent waits until its pipes close, so the child must not inherit them.
            file_actions=[(os.POSIX_SPAWN_OPEN, fd, os.devnull, os.O_RDWR, 0) for fd in range(3)],
            setsid=True,
        )
