"""Lets a newer client use a team's spine that its owner has not migrated yet."""

from collections.abc import Callable
from functools import wraps

from jarvis_core.errors import OutdatedError
from jarvis_core.light_typing import Any

# Arguments that release 0.1.0 lacks, and without which it gives the best answer that it has.
_NEWER = {
    "startup": {"branch"},
    "handoff": {"branch"},
    "save_handoff": {"branch"},
    "prune_handoff": {"branch"},
    "close_session": {"branch", "visited"},
    "oauth_consent": {"sealed"},
    "skills": {"starters"},
    "switch_skill": {"starters"},
    "notes": {"withdrawn"},
}


def retry_without_newer_arguments(call: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(call)
    def retrying(client: object, function: str, /, **arguments: Any) -> Any:
        try:
            return call(client, function, **arguments)
        except OutdatedError:
            older = {k: v for k, v in arguments.items() if k not in _NEWER.get(function, ())}
            if len(older) == len(arguments):
                raise
            return call(client, function, **older)

    return retrying
