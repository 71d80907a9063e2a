"""`hook`, for `--help` only: the entry point hands hooks over before typer is imported."""

from typing import Annotated

import typer

from jarvis_hooks.dialects.agents import DIALECTS
from jarvis_hooks.dispatch import HOOKS


def hook(
    name: Annotated[str, typer.Argument(help=", ".join(HOOKS))],
    agent: Annotated[str, typer.Option(help=", ".join(DIALECTS))] = "claude",
) -> None:
    """What a coding agent runs: its event on stdin, its envelope on stdout."""
