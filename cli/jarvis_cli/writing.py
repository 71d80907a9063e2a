"""For the commands that save an agent's text: refuses credentials, and uses the outbox."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from jarvis_cli.delivery import caught_up
from jarvis_cli.output import tell
from jarvis_core import limits, outbox
from jarvis_core.errors import JarvisError
from jarvis_sync.reading import sections
from jarvis_sync.reading.credentials import credential_in
from jarvis_sync.reading.decoding import GUESSED, MAX_FILE_BYTES, decode

AllowSecrets = Annotated[
    bool, typer.Option("--allow-secrets", help="Let a false credential match through.")
]
InModule = Annotated[str | None, typer.Option(help="The module; by default, the one in use.")]
File = Annotated[Path, typer.Argument(help="The file; - for stdin.")]

KEPT = {"queued": True}


def refuse_credentials(what: str, value: object, *, allow: bool) -> None:
    if not allow and (credential := credential_in(value)):
        raise JarvisError(
            f"The {what} holds what looks like {credential}, a credential.",
            "Take it out or, if it is no secret, add --allow-secrets. Nothing was saved.",
        )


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
        tell("The spine cannot be reached. This is kept, and is delivered once it is back.")
    return KEPT if answer is None else answer
