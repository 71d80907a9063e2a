"""Runs one agent hook. It always exits 0: to an agent, 2 means "block this"."""

import os
import sys
from importlib import import_module
from typing import NoReturn

from jarvis_hooks.dialects.agents import AGENTS, DEFAULT_AGENT, emit
from jarvis_hooks.dialects.event import read_event

# Each is a module with `respond(event, agent)`, imported only when its hook runs.
HOOKS = {
    "session-start": "jarvis_hooks.handlers.session_start",
    "user-prompt-submit": "jarvis_hooks.handlers.user_prompt",
    "pre-tool-use": "jarvis_hooks.handlers.pre_tool_use",
    "session-end": "jarvis_hooks.handlers.session_end",
}


def run(arguments: list[str]) -> NoReturn:
    try:
        words = [
            word for argument in arguments for word in argument.split("=", 1) if word != "--json"
        ]
        hook, *options = words or [""]
        agent = options[1] if len(options) == 2 and options[0] == "--agent" else DEFAULT_AGENT
        if hook not in HOOKS or agent not in AGENTS or options not in ([], ["--agent", agent]):
            usage = f"usage: jarvis hook {'|'.join(HOOKS)} [--agent {'|'.join(AGENTS)}]"
            print(usage, file=sys.stderr)
        elif answer := import_module(HOOKS[hook]).respond(read_event(), agent):
            emit(answer)
    except Exception as error:
        print(f"jarvis: the hook failed: {type(error).__name__}: {error}", file=sys.stderr)
    finally:
        # A thread may still be waiting on the spine, and the agent is waiting on us.
        os._exit(0)
