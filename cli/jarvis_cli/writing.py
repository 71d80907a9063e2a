"""For the commands that save an agent's text: refuses credentials, and uses the outbox."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from jarvis_agent_tools import saving
from jarvis_cli.delivery import caught_up
from jarvis_cli.output import tell
from jarvis_core import limits, outbox
from jarvis_sync.exchange import sections
from jarvis_sync.reading.decoding import GUESSED, MAX_FILE_BYTES, decode

AllowSecrets = Annotated[
    bool, typer.Option("--allow-secrets", help="Save it even if it seems to hold a credential.")
]
InModule = Annotated[str | None, typer.Option(help="The module; by default, the one in use.")]
File = Annotated[Path, typer.Argument(help="The file; - reads stdin.")]

KEPT = {"queued": True}


def refuse_credentials(what: str, value: object, *, allow: bool) -> None:
    if not allow:
        remedy = "Take it out or, if it is no secret, add --allow-secrets."
        saving.refuse_credentials(what, value, remedy)


def stdin_text(limit: limits.Limit = limits.TEXT) -> str:
    return _text("stdin", limit.read(sys.stdin.buffer.read, "stdin"), allow_secrets=True)


def read_file(file: Path, *, allow_secrets: bool) -> tuple[str, str]:
    """The file's name for messages, and its text."""
    origin = "stdin" if str(file) == "-" else str(file)
    with sys.stdin.buffer if origin == "stdin" else file.open("rb") as source:
        data = source.read(MAX_FILE_BYTES + 1)
    return origin, _text(origin, data, allow_secrets=allow_secrets)


def _text(origin: str, data: bytes, *, allow_secrets: bool) -> str:
    text = sections.text_of(origin, data, allow_secrets=allow_secrets)
    if line := decode(data)[1]:
        tell(f"{origin}:{line}: warning: {GUESSED}")
    return text


def write(function: outbox.Write, **arguments: Any) -> Any:
    """Returns the spine's answer, or KEPT if the write waits in the outbox."""
    answer = outbox.write(caught_up, function, **arguments)
    if answer is None:
        tell(saving.QUEUED)
    return KEPT if answer is None else answer
