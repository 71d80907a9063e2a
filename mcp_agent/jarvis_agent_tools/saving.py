"""What the tools and the commands both do and say when they save an agent's text.

The commands import this, so it imports nothing of the MCP SDK.
"""

from collections.abc import Callable
from contextlib import suppress

from jarvis_core.client import Client
from jarvis_core.errors import JarvisError
from jarvis_hooks.recalling import refresh
from jarvis_sync.reading.credentials import credential_in

QUEUED = "The spine cannot be reached. This is kept, and is delivered once it is back."
STAYS_RETIRED = "It stays retired. Only a new text makes it advice again."


def refuse_credentials(what: str, value: object, remedy: str = "Take it out.") -> None:
    if credential := credential_in(value):
        raise JarvisError(
            f"The {what} holds what looks like {credential}, a credential.",
            f"{remedy} Nothing was saved.",
        )


def refresh_recall(connect: Callable[[], Client], project: str) -> None:
    """For a change to a note that has files, so that this machine's sessions see it at once."""
    with suppress(JarvisError, OSError):
        refresh.refresh(connect(), project)
