"""Runs a command without typer, if its command line is one of the everyday forms.

Any other command line is handed to typer, so all help and every usage error come from there.
"""

import io
import sys
from collections.abc import Callable
from typing import Any

from jarvis_cli.failure import reported


def run(arguments: list[str], command: Callable[..., None], options: dict[str, Any] | None) -> None:
    """`options` is what the command line means, or None if it is no everyday form."""
    if options is None:
        from jarvis_cli import command_line

        command_line.run(arguments)
        return
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    with reported():
        command(**options)
