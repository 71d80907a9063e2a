"""Gives an agent the hard rules when it starts: from the spine, or else from the snapshot."""

import contextlib
import os
import sys
import time
from typing import Any

from jarvis_core import module, outbox, settings
from jarvis_core.client import Client
from jarvis_core.errors import JarvisError, NotAllowedError, NotFoundError, UnreachableError
from jarvis_core.project import Checkout
from jarvis_hooks.dialects.agents import context_envelope
from jarvis_hooks.dialects.event import checkout_of
from jarvis_hooks.handlers.deadline import with_spine
from jarvis_hooks.offline import snapshot
from jarvis_hooks.presence import sessions, work

_WAIT_SECONDS = 1.2  # leaves room to answer within 2 s on a busy machine
_CATCH_UP_EVERY = 15


def respond(event: dict[str, Any], agent: str) -> dict[str, Any] | None:
    checkout = checkout_of(event)
    if checkout is None:
        return None
    is_subagent = event.get("hook_event_name") == "SubagentStart"
    try:
        project_file = checkout.project_file(or_last_good=True)
        if project_file is None:
            return None
        if not is_subagent:
            _catch_up(checkout)
        session = None if is_subagent else sessions.name_in(event)
        text, notice = _context(checkout, project_file.project, agent, session, is_subagent)
    except (JarvisError, OSError) as error:
        text = notice = f"Jarvis could not load this project's hard rules. {str(error)[:1000]}"
    return context_envelope(agent, "SubagentStart" if is_subagent else "SessionStart", text, notice)


def _context(
    checkout: Checkout, project: str, agent: str, session: str | None, is_subagent: bool
) -> tuple[str, str | None]:
    """The text for the agent, and a notice if it is not the spine's current word."""
    in_use = module.in_use(checkout)
    began = time.monotonic()
    if session:
        with contextlib.suppress(OSError):
            sessions.begin(checkout, project, session)

    def ask(client: Client) -> Any:
        if session:
            _arrive(client, checkout, project, agent, session)
        return client.call(
            "startup", project=project, module=in_use, session=session, rules_only=is_subagent
        )

    try:
        startup = with_spine(max(_WAIT_SECONDS - (time.monotonic() - began), 0.5), ask)
    except NotFoundError:
        snapshot.discard(project, in_use)
        raise
    except JarvisError as error:
        kept = snapshot.load(project, in_use) or snapshot.load(project)
        if kept is None:
            raise
        cause = "cannot be reached" if isinstance(error, UnreachableError) else "gave an error"
        cause = "refused the token" if isinstance(error, NotAllowedError) else cause
        taken = time.strftime("%Y-%m-%d %H:%M UTC", time.gmtime(kept[1]))
        marker = f"The Jarvis spine {cause}. This is its snapshot of {taken}; it may be outdated."
        notice = "Jarvis: rules are from a snapshot; run `jarvis doctor`."
        return f"{marker}\n\n{kept[0]['text']}", notice
    if not is_subagent:
        snapshot.save(project, startup, in_use)
    return startup["text"], None


def _arrive(client: Client, checkout: Checkout, project: str, agent: str, session: str) -> None:
    """None of this may cost the agent its rules: a reader's token, for one, can write nothing."""
    with contextlib.suppress(JarvisError, OSError):
        outbox.deliver(client)
        # Asking git for the changed files is worth its time only if they could clash.
        if sessions.check_in(client, checkout, project, session, agent, None)["peers_have_files"]:
            files = work.changed_files(checkout)
            sessions.check_in(client, checkout, project, session, agent, files)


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
