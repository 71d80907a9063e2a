"""`new`."""

import sys
from typing import Annotated

import typer

from jarvis_cli import options, writing
from jarvis_cli.options import Json
from jarvis_cli.output import say, show, tell
from jarvis_cli.sync_report import tell_warnings
from jarvis_core.client import connect
from jarvis_core.errors import JarvisError
from jarvis_sync.git.repository import Repository
from jarvis_sync.onboarding import authoring
from jarvis_sync.reading.memory_file import Vocabulary, default_tier

Targets = Annotated[list[str] | None, typer.Option(metavar="TARGET", help="May be repeated.")]


def new(
    title: Annotated[str, typer.Argument(help="The title, which also names the file.")],
    tier: options.Tier = None,
    type: options.Type = None,
    description: Annotated[
        str | None, typer.Option(help="One line; else the first sentence.")
    ] = None,
    topic: Annotated[str | None, typer.Option(help="What it is about.")] = None,
    kind: Annotated[str | None, typer.Option(help="A graph kind, such as decision.")] = None,
    status: Annotated[str | None, typer.Option(help="Such as proposed; else active.")] = None,
    module: Annotated[str | None, typer.Option(help="The module that it belongs to.")] = None,
    ref: Annotated[list[str] | None, typer.Option(help="A ticket, commit or address.")] = None,
    rests_on: Targets = None,
    supersedes: Targets = None,
    reverses: Targets = None,
    as_json: Json = False,
) -> None:
    """Write a memory file. Its body comes from stdin."""
    repo = Repository.here()
    type = type and type.strip().lower()
    if type is None and kind is None and (tier or "").lower() == "hard":
        type = "rule"
    keys = {
        "title": " ".join(title.split()),
        "description": description,
        # The tier is always written, because only a file with a tier is refused for a misspelt
        # type. Any other file would get the default type.
        "tier": tier or default_tier(type),
        "type": type,
        "kind": kind,
        "status": status,
        "topic": topic,
        "module": module,
        "refs": ref,
        "rests_on": rests_on,
        "supersedes": supersedes,
        "reverses": reverses,
    }
    body = "" if sys.stdin.isatty() else writing.stdin_text()
    vocabulary = _vocabulary() if kind else Vocabulary()
    path, warnings = authoring.create(repo, keys, body, vocabulary)
    tell_warnings(warnings)
    show({"path": path}, as_json, lambda _: say(path))
    if not as_json:
        tell("Agents see it once it is committed and on the default branch.")


def _vocabulary() -> Vocabulary:
    try:
        return Vocabulary.from_spine(connect().call("vocabulary"))
    except JarvisError as error:
        tell(f"jarvis: warning: the kind was not checked. {error}")
        return Vocabulary()
