"""`hook`, for `--help` only: the entry point hands hooks over before typer is imported."""

from typing import Annotated

import typer

from jarvis_cli.options import Json
from jarvis_hooks.dialects.agents import DIALECTS
from jarvis_hooks.dispatch import HOOKS


def hook(
    name: Annotated[str, typer.Argument(help=f"One of {', '.join(HOOKS)}.")],
    agent: Annotated[str, typer.Option(help=f"One of {', '.join(DIALECTS)}.")] = "claude",
    as_json: Json = False,
) -> None:
    """Answer a coding agent's event on stdin. It always prints JSON or nothing, and exits 0."""
