"""`recall`."""

import os
from pathlib import Path
from typing import Annotated

import typer

from jarvis_cli.here import current_project, from_root, project_here
from jarvis_cli.options import Json, Project
from jarvis_cli.output import count, flow, say, show, tell, warn, words_of
from jarvis_core import settings
from jarvis_core.client import connect
from jarvis_core.errors import OutdatedError, UnreachableError, UsageError
from jarvis_core.project import Checkout
from jarvis_core.rows.cues import Recalled
from jarvis_hooks.recalling import by_file, by_words, matching, refresh, wording
from jarvis_hooks.recalling.given import Given, name_of
from jarvis_hooks.recalling.index import Index

_REASONS = {
    "prompt": "matches the prompt",
    "failure": "matches the error",
    "path": "its paths cover the file",
    "cited": "the file cites it",
}


def recall(
    prompt: Annotated[list[str] | None, typer.Argument(help="What a person asks an agent.")] = None,
    file: Annotated[
        list[str] | None,
        typer.Option(metavar="PATH", help="A file that it touches."),
    ] = None,
    failure: Annotated[
        str | None, typer.Option(metavar="TEXT", help="What a failed command printed.")
    ] = None,
    project: Project = None,
    as_json: Json = False,
) -> None:
    """Show what an agent would be handed at a prompt, a file or a failure, and why."""
    if not prompt and not file and failure is None:
        raise UsageError("There is nothing to recall for.", "Give a prompt, --file or --failure.")
    home, given = current_project(project), Given()
    checkout = Checkout.of_project(Path.cwd()) if home == project_here() else None
    level, origin = settings.lookup("recall", checkout and checkout.kept("config.json"))
    occasions: dict[by_words.Occasion, str] = {
        "prompt": " ".join(prompt or ()),
        "failure": failure or "",
    }
    if level == "no" or (level == "files" and any(occasions.values())):
        what = "nothing" if level == "no" else "nothing at a prompt or a failure"
        tell(f'jarvis: agents are handed {what}, since recall is "{level}" in {origin}.')

    parts = _at_files(home, checkout, file, given) if file and level != "no" else []
    for because, words in occasions.items():
        if words.strip() and level == "yes":
            found = by_words.ask(connect(), home, checkout, given, because, words)
            parts.append(by_words.hand_over(found, home, given))
    memories = [memory for part in parts for memory in part.memories]
    show(memories, as_json, lambda _: _explain(parts, home))


def _at_files(
    project: str, checkout: Checkout | None, files: list[str], given: Given
) -> list[wording.Handed]:
    """As if the agent touched one file after the other."""
    try:
        refresh.refresh(connect(), project)
    except UnreachableError as error:
        if not Index(project).stamp:
            raise
        warn(f"this is from the snapshot. {error}")
    root, index, parts = checkout.root if checkout else Path.cwd(), Index(project), []
    if not index.stamp:
        raise OutdatedError("file_cues")
    for path in (_from_root(each, root) for each in files):
        given.add("known", [(name_of(project, path),)])
        matches = matching.of_file(index, str(root), path, lambda _: True)
        given.add("related", ((each.name,) for each in matches))
        parts.append(by_file.hand_over(matches, index, str(root), project, given))
    return parts


def _from_root(typed: str, root: Path) -> str:
    path = from_root(typed, root)
    if os.path.isdir(root / path):  # noqa: PTH112 - `is_dir` raises on a name that is too long
        raise UsageError(f"{typed} is a folder.", "Name a file in it.")
    return path


def _explain(parts: list[wording.Handed], home: str) -> None:
    memories = [memory for part in parts for memory in part.memories]
    if not memories:
        tell("Nothing would be handed over.")
        return
    for memory in memories:
        _describe(memory, home)
    for memory in {each["path"]: each for part in parts for each in part.left_out}.values():
        if all(memory["path"] != each["path"] for each in memories):
            flow(f"No room for {memory['title']} ({wording.target(memory, home)})", "dim")
    size = sum(len(part.text.encode(errors="replace")) for part in parts)
    say(f"{count(len(memories), 'memory', 'memories')} in {count(size, 'byte')}.")


def _describe(memory: Recalled, home: str) -> None:
    flow(words_of(memory, memory["title"]), "bold")
    flow(f"{wording.target(memory, home)} · {_REASONS[memory['because']]}", "dim", "  ")
    if cautions := wording.cautions(memory).strip():
        flow(cautions, "yellow", "  ")
    if body := memory.get("body"):
        for line in wording.below_title(memory, body).splitlines():
            say(f"  {words_of(memory, line)}".rstrip())
    elif memory["sentence"] not in memory["title"]:
        flow(words_of(memory, memory["sentence"]), lead="  ")
    say()
