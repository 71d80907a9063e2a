"""Runs one agent hook. It always exits 0: to an agent, 2 means "block this"."""

from __future__ import annotations

import os
import sys
from importlib import import_module

from jarvis_core.errors import TooLargeError
from jarvis_hooks.dialects.agents import DEFAULT_AGENT, DIALECTS, emit, sender
from jarvis_hooks.dialects.event import read_event

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NoReturn

# Each is a module with `respond(event, agent)`, imported only when its hook runs.
HOOKS = {
    "session-start": "jarvis_hooks.handlers.session_start",
    "user-prompt-submit": "jarvis_hooks.handlers.user_prompt",
    "pre-tool-use": "jarvis_hooks.handlers.pre_tool_use",
    "permission-request": "jarvis_hooks.handlers.permission_request",
    "post-tool-use": "jarvis_hooks.handlers.post_tool_use",
    "pre-compact": "jarvis_hooks.handlers.pre_compact",
    "session-end": "jarvis_hooks.handlers.session_end",
}


def run(arguments: list[str]) -> NoReturn:
    try:
        words = [
            word for argument in arguments for word in argument.split("=", 1) if word != "--json"
        ]
        hook, *options = words or [""]
        agent = options[1] if len(options) == 2 and options[0] == "--agent" else DEFAULT_AGENT
        if hook in HOOKS and agent in DIALECTS and options in ([], ["--agent", agent]):
            _answer(hook, agent)
        else:
            usage = f"usage: jarvis hook {'|'.join(HOOKS)} [--agent {'|'.join(DIALECTS)}]"
            print(usage, file=sys.stderr)
    finally:
        # A thread may still be waiting on the spine, and the agent is waiting on us.
        os._exit(0)


def _answer(hook: str, agent: str) -> None:
    try:
        event = read_event()
    except TooLargeError as error:
        print(f"jarvis: {error}", file=sys.stderr)
        if hook == "pre-tool-use":  # any guard might have matched
            reason = f"Jarvis cannot check this call against the team's hard rules. {error}"
            emit(DIALECTS[agent].verdict("deny", reason))
            return
        event = {}
    dialect = sender(event, agent)
    try:
        if hook in ("session-start", "user-prompt-submit"):
            import_module("jarvis_hooks.light_pathlib").load()
        answer = import_module(HOOKS[hook]).respond(event, agent)
    except Exception as error:
        from jarvis_hooks import failures

        answer = failures.announce(hook, dialect, event, error)
    if answer := answer or dialect.silence(hook):
        emit(answer)
