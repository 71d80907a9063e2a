"""`handoff`."""

from collections.abc import Mapping
from datetime import date
from itertools import zip_longest
from pathlib import Path
from typing import Annotated, TypedDict

import typer

from jarvis_cli import writing
from jarvis_cli.delivery import caught_up
from jarvis_cli.here import current_project, handoff_branch_here, module_here, session_here
from jarvis_cli.options import Json, Project
from jarvis_cli.output import as_written_by, count, local_time, say, show, tell
from jarvis_cli.writing import AllowSecrets, File, InModule
from jarvis_core import periods, settings
from jarvis_core.errors import UsageError
from jarvis_core.project import Checkout
from jarvis_core.rows.handoffs import Handoff, SavedHandoff
from jarvis_sync.exchange import handoff_file

app = typer.Typer(name="handoff", help="Where work stopped, for the next agent.")

Person = Annotated[str | None, typer.Option(help="Someone whose handoff is shared.")]
Branch = Annotated[str | None, typer.Option(help="The branch; by default, the current one.")]


class _Place(TypedDict):
    project: str
    module: str | None
    branch: str | None


def _place(project: str | None, module: str | None, branch: str | None) -> _Place:
    home = current_project(project)
    return {
        "project": home,
        "module": module or module_here(home),
        "branch": branch or handoff_branch_here(home),
    }


@app.command()
def save(
    now: Annotated[
        str | None, typer.Option(metavar="TEXT", help="Where things stand; replaces the last.")
    ] = None,
    next: Annotated[
        str | None, typer.Option(metavar="TEXT", help="What to do next; replaces the last.")
    ] = None,
    running: Annotated[
        str | None, typer.Option(metavar="TEXT", help="How to run it; replaces the last.")
    ] = None,
    done: Annotated[
        list[str] | None, typer.Option(metavar="TEXT", help="Add what was done.")
    ] = None,
    decision: Annotated[
        list[str] | None, typer.Option(metavar="TEXT", help="Add a decision.")
    ] = None,
    reason: Annotated[
        list[str] | None, typer.Option(metavar="TEXT", help="Why, once for each --decision.")
    ] = None,
    question: Annotated[
        list[str] | None, typer.Option(metavar="TEXT", help="Add an open question.")
    ] = None,
    answered: Annotated[
        list[str] | None,
        typer.Option(metavar="QUESTION", help="Close a question, by number or by its words."),
    ] = None,
    shared: Annotated[
        bool | None, typer.Option("--shared/--private", help="Who reads it. It starts out private.")
    ] = None,
    module: InModule = None,
    allow_secrets: AllowSecrets = False,
    project: Project = None,
    as_json: Json = False,
    branch: Branch = None,
) -> None:
    """Change the given sections of your handoff. The others stay as they are."""
    if reason and len(reason) != len(decision or ()):
        raise UsageError(
            "--reason and --decision do not pair up.", "Give each decision one, or none."
        )
    today = date.today().isoformat()  # noqa: DTZ011 - the person's own day
    decisions = zip_longest(decision or (), reason or ())
    given = {
        "now": now,
        "next": next,
        "running": running,
        "done": [{"date": today, "text": text} for text in done or ()] or None,
        "decisions": [{"date": today, "text": t, "reason": r} for t, r in decisions] or None,
        "questions": question,
        "answered": answered,
    }
    sections = {key: value for key, value in given.items() if value is not None}
    if not sections and shared is None:
        raise UsageError("Nothing to save.", "Add --now, --next, --done or another section.")
    writing.refuse_credentials("handoff", sections, allow=allow_secrets)
    _save(sections, shared, _place(project, module, branch), as_json)


@app.command("import")
def import_handoff(
    file: File,
    module: InModule = None,
    allow_secrets: AllowSecrets = False,
    project: Project = None,
    as_json: Json = False,
    branch: Branch = None,
) -> None:
    """Save the sections of a Markdown file, such as an export or a `_memoria.md`."""
    sections, unknown = handoff_file.parse(*writing.read_file(file, allow_secrets=allow_secrets))
    if unknown:
        tell(f"Kept under Now, as no section has such a name: {', '.join(unknown)}.")
    _save(sections, None, _place(project, module, branch), as_json)


def _save(
    sections: Mapping[str, object], shared: bool | None, place: _Place, as_json: bool
) -> None:
    saved = writing.write("save_handoff", **place, sections=sections, shared=shared)
    show(saved, as_json, lambda _: None if saved is writing.KEPT else _saved(saved, shared))


def _saved(handoff: SavedHandoff, shared: bool | None) -> None:
    say("Saved the handoff.")
    if original := handoff.get("copied_from"):
        audience = "shared" if handoff["shared"] else "private"
        tell(f"This branch's handoff began as a copy of that of {original}, and is {audience}.")
    if shared is False and (others := handoff.get("shared_branches")):
        tell(f"Still shared: {', '.join(others)}. `--private --branch NAME` hides one.")


@app.command("show")
def show_handoff(
    person: Person = None,
    history: Annotated[
        bool, typer.Option("--history", help="Also what was replaced, answered or folded.")
    ] = False,
    module: InModule = None,
    project: Project = None,
    as_json: Json = False,
    branch: Branch = None,
) -> None:
    """Print your handoff or, if you have none, the newest shared one."""
    place = _place(project, module, branch)
    handoff = caught_up().call("handoff", **place, person=person, history=history)
    show(handoff, as_json, lambda _: _page(handoff, place["branch"]))


def _page(handoff: Handoff, branch: str | None) -> None:
    written_on = handoff.get("copied_from") or handoff.get("branch")
    if branch and written_on not in (None, branch):
        say(f"Branch {branch} has no handoff yet. This one is from {written_on}.\n", "yellow")
    if handoff["updated_at"]:
        say(_marked(handoff, handoff_file.render(handoff, escape=False)))
        audience = "shared" if handoff["shared"] else "private"
        saved = f"Saved {local_time(handoff['updated_at'])} by {handoff['person']}"
        where = f" on {written_on}" if written_on else ""
        say(f"\n{saved}{where}, {audience}.", "dim")
    elif not handoff["unlogged"]:
        tell("There is no handoff yet. `jarvis handoff save --now TEXT` starts one.")
    for work in handoff["unlogged"]:
        say(f"\nUnlogged work of a session that ended {local_time(work['at'])}:", "yellow")
        for commit in work["commits"]:
            say(f"  {commit['commit'][:7]} {_marked(handoff, commit['subject'])}")
        say(f"  files: {', '.join(work['files']) or 'none'}")
    if later := handoff.get("later_branch"):
        say(f"\nThere is later work on {later}. `--branch {later}` shows its handoff.", "yellow")
    if claim := handoff["claim"]:
        say(f"\n{claim['by']} is at work here until {local_time(claim['until'])}.", "yellow")
    for index, item in enumerate(handoff.get("history", ())):
        text = _marked(handoff, item["text"])
        say("\nEarlier:\n" * (not index) + f"  {item['date']} {item['section']}: {text}")


def _marked(handoff: Handoff, text: str) -> str:
    return as_written_by(str(handoff["person"]), text, is_teammate=handoff.get("teammate"))


@app.command("export")
def export_handoff(
    person: Person = None,
    module: InModule = None,
    project: Project = None,
    as_json: Json = False,
    branch: Branch = None,
) -> None:
    """Print the handoff as Markdown that `handoff import` reads."""
    handoff = caught_up().call("handoff", **_place(project, module, branch), person=person)
    show(handoff, as_json, lambda _: say(handoff_file.render(handoff)))


@app.command()
def prune(
    module: InModule = None,
    project: Project = None,
    as_json: Json = False,
    branch: Branch = None,
) -> None:
    """Fold done items older than two weeks. Decisions stay."""
    handoff = caught_up().call("prune_handoff", **_place(project, module, branch))
    show(handoff, as_json, lambda _: say(f"Folded {count(handoff['pruned'], 'item')}."))


@app.command()
def claim(
    duration: Annotated[
        str,
        typer.Option("--for", metavar="PERIOD", help="How long, such as 30m or 1d; at most 7d."),
    ] = "2h",
    release: Annotated[bool, typer.Option("--release", help="Give the claim up.")] = False,
    force: Annotated[bool, typer.Option("--force", help="Take it from someone else.")] = False,
    module: InModule = None,
    project: Project = None,
    as_json: Json = False,
) -> None:
    """Tell other agents that you are at work here. Exits 1 if someone else is."""
    lasts = periods.parse(duration, also={"m": periods.MINUTE}, longest=7 * periods.DAY)
    if not lasts:
        raise UsageError(f'A claim cannot last "{duration}".', "Write 30m, 2h or up to 7d.")
    home, checkout = current_project(project), Checkout.of_project(Path.cwd())
    worktree = f"{settings.machine_id()}:{checkout.root if checkout else ''}"
    held = caught_up().call(
        "claim",
        project=home,
        module=module or module_here(home),
        holder=session_here(home) or worktree,
        seconds=0 if release else int(lasts.total_seconds()),
        force=force,
    )
    words = "Released." if release else f"Claimed until {local_time(held['until'])}."
    show(held, as_json, lambda _: say(words))
