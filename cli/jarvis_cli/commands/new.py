"""`new`."""

import sys
from pathlib import PurePosixPath
from typing import Annotated

import typer

from jarvis_cli import options, writing
from jarvis_cli.advice import how_to_try, when_in_force
from jarvis_cli.here import as_target
from jarvis_cli.options import Json
from jarvis_cli.output import say, show, tell, warn
from jarvis_cli.publishing.sync_report import tell_warnings
from jarvis_core.client import connect
from jarvis_core.errors import JarvisError, NotFoundError, UsageError
from jarvis_sync.git.repository import Repository
from jarvis_sync.reading import adr
from jarvis_sync.reading.classification import default_tier
from jarvis_sync.reading.memory_file import Vocabulary
from jarvis_sync.reading.problems import nearest
from jarvis_sync.writing import authoring
from jarvis_sync.writing.working_memories import WorkingMemories, shown

Targets = Annotated[
    list[str] | None, typer.Option(metavar="TARGET", help="A memory that this one replaces.")
]
Refused = Annotated[list[str] | None, typer.Option(metavar="GLOB", help="Refuse it to agents.")]
Asked = Annotated[list[str] | None, typer.Option(metavar="GLOB", help="Make agents ask first.")]


def new(
    title: Annotated[str, typer.Argument(help="The title, which also names the file.")],
    tier: options.Tier = None,
    type: Annotated[
        str | None,
        typer.Option(help="One of decision, rule, pointer, boundary, outcome and context."),
    ] = None,
    description: Annotated[
        str | None, typer.Option(metavar="TEXT", help="One line; by default, the first sentence.")
    ] = None,
    topic: Annotated[str | None, typer.Option(help="What it is about.")] = None,
    kind: Annotated[str | None, typer.Option(help="A graph kind, such as decision.")] = None,
    status: Annotated[
        str | None, typer.Option(help="Such as proposed; by default, active.")
    ] = None,
    module: Annotated[str | None, typer.Option(help="The module that it belongs to.")] = None,
    ref: Annotated[list[str] | None, typer.Option(help="A ticket, commit or address.")] = None,
    rests_on: Annotated[
        list[str] | None, typer.Option(metavar="TARGET", help="A premise of this memory.")
    ] = None,
    supersedes: Targets = None,
    reverses: Annotated[
        list[str] | None, typer.Option(metavar="TARGET", help="A decision that this one undoes.")
    ] = None,
    as_json: Json = False,
    deny_command: Refused = None,
    deny_path: Refused = None,
    ask_command: Asked = None,
    ask_path: Asked = None,
    on_branch: Annotated[
        list[str] | None,
        typer.Option(metavar="GLOB", help="The guards hold only on these branches."),
    ] = None,
) -> None:
    """Write a memory file. Its body comes from stdin, and a guard makes it a hard rule."""
    memories = WorkingMemories(Repository.here())
    guards = {
        "deny_commands": deny_command,
        "deny_paths": deny_path,
        "ask_commands": ask_command,
        "ask_paths": ask_path,
    }
    is_guarded = any(guards.values())
    tier, type = (word and word.strip().lower() for word in (tier, type))
    if is_guarded and tier in ("medium", "soft"):
        raise UsageError("Only a hard rule's guards are enforced.", f"Leave out --tier {tier}.")
    if on_branch and not is_guarded:
        raise UsageError(
            "--on-branch narrows a rule's guards, and this one has none.",
            'Add one, such as --deny-command "git push*".',
        )
    tier = tier or ("hard" if is_guarded else None)
    supersedes, reverses = (
        [_existing(memories, target) for target in each or ()] for each in (supersedes, reverses)
    )
    replaced = {
        path: document
        for path in map(memories.named, supersedes + reverses)
        if path
        and (document := memories.document(path))
        and (document["adr_number"] or adr.in_folder(path))
    }
    if type is None and kind is None:
        type = "rule" if tier == "hard" else "decision" if replaced else None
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
        **guards,
        "on_branches": on_branch,
    }
    body = "" if sys.stdin.isatty() else writing.stdin_text()
    file = authoring.compose(memories, keys, body, _vocabulary() if kind else Vocabulary())
    file.write(memories.repo)
    tell_warnings(file.warnings)
    for target in rests_on or ():
        _warn_if_unknown(memories, target)
    written = shown(memories.repo, file.path)
    show({"path": written}, as_json, lambda _: say(written))
    if as_json:
        return
    for path, document in replaced.items():
        if document["status"] == "active":
            own = WorkingMemories(memories.repo).document(file.path)
            when = "Now" if own and own["status"] == "active" else "Once this is accepted,"
            tell(f"{when} change the status of {path}, and name this record there.")
    if is_guarded:
        tell(how_to_try(written, guards))
    tell(when_in_force(file.path))


def _existing(memories: WorkingMemories, target: str) -> str:
    """The target, in a form that a file can hold. Refuses one that names nothing to retire."""
    target = as_target(target.strip())
    if memories.named(target):
        return target
    # The spine also knows plain folders, imported nodes and files that this branch lacks.
    project = memories.project_file.project
    try:
        found = connect().call("show", project=project, target=target)
    except JarvisError as error:
        stems = (PurePosixPath(path).stem for path in memories.paths)
        meant = nearest(target, stems, likeness=0.5)
        unasked = "" if isinstance(error, NotFoundError) else f" {error.message}"
        raise JarvisError(
            f'No memory of this project is called "{target}".{unasked}',
            (f'Did you mean "{meant}"? ' if meant else "") + "Nothing was written.",
        ) from None
    if found["project"] != project or found.get("note"):
        raise JarvisError(
            f'"{target}" is not a memory of this project, so no file here can retire it.',
            "Nothing was written.",
        )
    return found.get("path") or found["name"]


def _warn_if_unknown(memories: WorkingMemories, target: str) -> None:
    """A premise is not refused, since it may be written next."""
    try:
        if not memories.named(target):
            connect().call("show", project=memories.project_file.project, target=target)
    except NotFoundError:
        tell(f'jarvis: warning: no memory is called "{target}" yet, so this rests on nothing.')
    except JarvisError as error:
        warn(f"--rests-on {target} was not checked. {error}")


def _vocabulary() -> Vocabulary:
    try:
        return Vocabulary.from_spine(connect().call("vocabulary"))
    except JarvisError as error:
        warn(f"the kind was not checked. {error}")
        return Vocabulary()
