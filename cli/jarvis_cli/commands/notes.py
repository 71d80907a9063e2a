"""`note`."""

import os
from collections import Counter
from collections.abc import Sequence
from typing import Annotated, Literal

import typer

from jarvis_agent_tools import saving
from jarvis_cli import options, writing
from jarvis_cli.advice import when_in_force
from jarvis_cli.delivery import caught_up
from jarvis_cli.formats import mermaid
from jarvis_cli.here import branch_here, checkout_of, current_project, from_root, module_here
from jarvis_cli.options import Json, Project
from jarvis_cli.output import as_written_by, flow, local_time, say, show, table, tell, warn
from jarvis_cli.publishing.sync_report import tell_warnings
from jarvis_cli.writing import AllowSecrets, File, InModule
from jarvis_core import outbox
from jarvis_core.client import connect
from jarvis_core.errors import JarvisError, NotFoundError
from jarvis_core.rows.notes import NewNote, Note, NoteWithHistory, SavedNote
from jarvis_core.vocabulary import NOTE_KINDS
from jarvis_sync.exchange import note_file
from jarvis_sync.git.repository import Repository
from jarvis_sync.reading import summary
from jarvis_sync.reading.markdown import Page
from jarvis_sync.reading.memory_file import Vocabulary
from jarvis_sync.reading.problems import nearest
from jarvis_sync.writing import authoring
from jarvis_sync.writing.working_memories import shown

app = typer.Typer(name="note", help="What agents learn as they work.")

_BATCH = 500
Kind = Annotated[str | None, typer.Option(help=f"One of {', '.join(NOTE_KINDS)}.")]
Key = Annotated[str, typer.Argument(help="The note, as `jarvis note list` names it.")]
_TYPES = {
    "decision": "decision",
    "convention": "rule",
    "workdone": "outcome",
    "progress": "outcome",
}


@app.command()
def add(
    text: Annotated[str, typer.Argument(help="The note; - reads stdin.")],
    kind: Kind = None,
    key: Annotated[
        str | None, typer.Option(help="Its name. Saving under it again updates the note.")
    ] = None,
    ref: Annotated[list[str] | None, typer.Option(help="A ticket, commit or address.")] = None,
    branch: Annotated[
        str | None, typer.Option(help="The branch; by default, the current one.")
    ] = None,
    module: InModule = None,
    allow_secrets: AllowSecrets = False,
    project: Project = None,
    as_json: Json = False,
    title: Annotated[str | None, typer.Option(help="A few words that head it.")] = None,
    reason: Annotated[str | None, typer.Option(metavar="TEXT", help="Why it is so.")] = None,
    file: Annotated[
        list[str] | None,
        typer.Option(metavar="PATH", help="A file or folder that recalls it."),
    ] = None,
) -> None:
    """Save a note."""
    # The spine checks the kind too, but during an outage its refusal would come much later.
    if kind and kind.strip().lower() not in NOTE_KINDS:
        cause = f'kind "{kind}" is not one of {", ".join(NOTE_KINDS)}.'
        raise JarvisError(cause, f'Did you mean "{nearest(kind.lower(), NOTE_KINDS)}"?')
    home = current_project(project)
    note: NewNote = {
        "text": writing.stdin_text() if text == "-" else text,
        "kind": kind,
        "key": key,
        "refs": ref or [],
        "branch": branch or branch_here(home),
        "module": module or module_here(home),
        "title": title,
        "reason": reason,
        "files": file and _from_root(file, home),
    }
    writing.refuse_credentials("note", note, allow=allow_secrets)
    saved = writing.write("save_notes", project=home, notes=[note])
    if saved is writing.KEPT:
        show(saved, as_json, lambda _: None)
    else:
        one: SavedNote = saved[0]
        show(one, as_json, lambda _: say(f"Note {one['key']}: {one['change']}."))
        if one.get("retired"):
            tell(saving.STAYS_RETIRED)
        if "files" not in one and (title or reason or file):
            warn(
                "this spine is too old to keep a title, a reason or files. "
                "Save the note again once its owner has run `jarvis db migrate`."
            )
        elif file or one.get("files"):
            saving.refresh_recall(connect, home)


@app.command("list")
def list_notes(
    ref: options.Ref = None,
    kind: Kind = None,
    branch: Annotated[str | None, typer.Option(help="Only this branch's.")] = None,
    module: options.Module = None,
    limit: options.Limit = None,
    project: Project = None,
    as_json: Json = False,
    withdrawn: Annotated[
        bool, typer.Option("--withdrawn", help="Also those that are no longer advice.")
    ] = False,
) -> None:
    """List notes, newest first."""
    filters = {"ref": ref, "kind": kind, "branch": branch, "module": module, "max_results": limit}
    notes = caught_up().call(
        "notes", project=current_project(project), withdrawn=withdrawn, **filters
    )
    rows = ([n["key"], n["kind"], _day(n), _refs(n), _text(n)] for n in notes)
    show(
        notes, as_json, lambda _: table(["Key", "Kind", "Date", "Refs", "Note"], rows, "No notes.")
    )


@app.command("show")
def show_note(key: Key, project: Project = None, as_json: Json = False) -> None:
    """Print a note with its earlier versions, and any story imported under its key."""
    note = _by_key("note", current_project(project), key)
    versions: list[NoteWithHistory] = [{**note, **version} for version in note["history"]]
    story = [imported] if (imported := note.get("story")) else []
    show(note, as_json, lambda _: _story([*story, *versions]))


@app.command()
def retire(key: Key, project: Project = None, as_json: Json = False) -> None:
    """Take a wrong note out of search and listings. Its history is kept."""
    note = _by_key("retire_note", current_project(project), key)
    show(note, as_json, lambda _: say(f"Note {note['key']}: retired."))
    if note.get("files"):
        saving.refresh_recall(connect, note["project"])
    if (memory := note.get("promoted_to")) and memory["status"] == "active":
        tell(f"It became {memory['path']}, which is still in force. Retire that in its file.")
    if story := note.get("story"):
        tell(f"The story imported under this key is a note of its own: {story['key']}.")


@app.command()
def timeline(
    module: InModule = None,
    ref: options.Ref = None,
    form: Annotated[
        Literal["text", "mermaid", "drawio"],
        typer.Option("--format", help="Plain text, or a diagram."),
    ] = "text",
    project: Project = None,
    as_json: Json = False,
) -> None:
    """List every version of a module's notes, oldest first."""
    home = current_project(project)
    module = module or module_here(home)
    events = caught_up().call("timeline", project=home, module=module, ref=ref)
    if form == "drawio":
        from jarvis_cli.formats import drawio

        if not events:
            tell("No notes.")
        diagram = drawio.story(" · ".join(filter(None, [home, module, ref])), events)
        show({"drawio": diagram}, as_json, lambda _: say(diagram))
    elif form == "mermaid":
        chart = mermaid.story(
            [
                (_day(event), f"{_kind(event)}: {event.get('title') or event['text']}")
                for event in events
            ]
        )
        show({"mermaid": chart}, as_json, lambda _: say(chart))
    else:
        show(events, as_json, _story)


@app.command()
def promote(
    key: Key,
    title: Annotated[
        str | None, typer.Option(help="The title; by default, the note's or its first sentence.")
    ] = None,
    tier: options.Tier = None,
    as_json: Json = False,
) -> None:
    """Write a note as a memory file, ready for review."""
    repo = Repository.here()
    note = _by_key("note", repo.project_file().project, key)
    if retired := note.get("retired"):
        raise JarvisError(retired["warning"], "Save a corrected text under its key first.")
    opening = summary.description(Page(note["text"])).rstrip(".")
    keys = {
        "title": title
        or note.get("title")
        or (opening if 0 < len(opening) <= 100 else note["key"]),
        "tier": tier,
        "type": "rule" if (tier or "").lower() == "hard" else _TYPES.get(note["kind"], "context"),
        "module": note["module"],
        "refs": note["refs"],
        "paths": [f"/{each}".replace("[", "[[]") for each in note.get("files", [])],
        "from_note": note["key"],
    }
    body = note["text"] + (f"\n\nWhy: {reason}" if (reason := note.get("reason")) else "")
    path, warnings = authoring.create(repo, keys, body, Vocabulary())
    tell_warnings(warnings)
    written = shown(repo, path)
    show({"path": written}, as_json, lambda _: say(written))
    if not as_json:
        tell(when_in_force(path))


@app.command("import")
def import_notes(
    file: File,
    kind: Kind = None,
    module: InModule = None,
    allow_secrets: AllowSecrets = False,
    project: Project = None,
    as_json: Json = False,
) -> None:
    """Save a note for each heading of a Markdown file, or each story of a JSON list."""
    home = current_project(project)
    origin, text = writing.read_file(file, allow_secrets=allow_secrets)
    defaults = {"kind": kind, "module": module or module_here(home)}
    notes = [
        defaults
        | {"story_of": None}
        | {key: value for key, value in note.items() if value is not None}
        for note in note_file.parse(origin, text, defaults["module"], warn=warn)
    ]
    # One large request could time out at every attempt, which would look like an outage.
    batches = [notes[start : start + _BATCH] for start in range(0, len(notes), _BATCH)]
    outcomes: list[SavedNote] = []
    for number, batch in enumerate(batches, 1):
        saved = writing.write("save_notes", project=home, notes=batch)
        if saved is writing.KEPT:
            for later in batches[number:]:
                outbox.keep("save_notes", project=home, notes=later)
            show(saved, as_json, lambda _: None)
            return
        outcomes += saved
    if any(note.get("files") for note in outcomes):
        saving.refresh_recall(connect, home)
    changes = Counter(note["change"] for note in outcomes)
    counts = {change: changes[change] for change in ("added", "updated", "unchanged")}
    show(counts, as_json, lambda _: say(", ".join(f"{n} {c}" for c, n in changes.items()) + "."))


def _by_key(function: Literal["note", "retire_note"], project: str, key: str) -> NoteWithHistory:
    """Also takes `note:KEY`, as `search` shows it."""
    client = caught_up()
    try:
        return client.call(function, project=project, key=key)
    except NotFoundError:
        if not key.startswith("note:"):
            raise
    return client.call(function, project=project, key=key.removeprefix("note:"))


def _from_root(typed: list[str], project: str) -> list[str]:
    if not (checkout := checkout_of(project)):
        return typed
    files = [from_root(each, checkout.root) for each in typed if each]
    for each in files:
        if "*" not in each and not os.path.lexists(checkout.root / each):
            warn(f"there is no {each} in this checkout. The note names it anyway.")
    return files


def _story(events: Sequence[Note]) -> None:
    if not events:
        tell("No notes.")
    for event in events:
        facts = [
            local_time(event["at"]),
            event["kind"],
            event["key"],
            event["author"],
            _refs(event),
        ]
        say(" · ".join(filter(None, facts)), "dim")
        flow(_text(event, in_full=True), lead="  ")


def _text(note: Note, *, in_full: bool = False) -> str:
    title, reason, files = note.get("title"), note.get("reason"), note.get("files")
    lines = [note["text"]]
    if title and not note["text"].startswith(title):
        lines = [title, *lines] if in_full else [f"{title}: {note['text']}"]
    if in_full and reason:
        lines.append(f"Why: {reason}")
    if in_full and files:
        lines.append(f"Files: {', '.join(files)}")
    text = as_written_by(note["author"], "\n".join(lines), is_teammate=note.get("teammate"))
    fate = note.get("retired") or note.get("promoted_to")
    return f"{fate['warning']}\n{text}" if fate and fate["warning"] else text


def _kind(note: Note) -> str:
    whose = f" from a teammate, {note['author']}" if note.get("teammate") else ""
    return f"{note['kind']}{whose}"


def _day(note: Note) -> str:
    return local_time(note["at"], "%Y-%m-%d")


def _refs(note: Note) -> str:
    return " ".join(
        ref[:7] if len(ref) in (40, 64) and ref.isalnum() else ref for ref in note["refs"]
    )
