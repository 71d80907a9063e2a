"""`pack`."""

import sys
from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from jarvis_cli.options import Json, Workspace, Yes
from jarvis_cli.output import count, say, show, table, tell
from jarvis_cli.publishing.after_sync import refresh_snapshot
from jarvis_core.client import Client, connect, connect_as_owner
from jarvis_core.errors import JarvisError, NotFoundError, UsageError
from jarvis_core.rows.packs import Definition, Pack
from jarvis_sync.definition_files import definitions, packs, packs_report
from jarvis_sync.definition_files.definitions import Shelf
from jarvis_sync.definition_files.definitions_check import vetted
from jarvis_sync.definition_files.definitions_sync import sync_all
from jarvis_sync.git.repository import Repository
from jarvis_sync.publishing.git_source import sync_repository

app = typer.Typer(name="pack", help="Rules, skills and workflows that several projects share.")

Which = Annotated[
    str | None,
    typer.Argument(
        metavar="PACK", help="A pack's name or folder; by default, all in this repository."
    ),
]


class _PackLine(packs_report.Line):
    pack: str | None


@app.command("list")
def list_packs(as_json: Json = False) -> None:
    """List the workspace's packs."""
    found = connect().call("packs")
    rows = (
        [p["name"], p["version"], f"@{p['project']}/{p['folder']}", _reach(p), p["description"]]
        for p in found
    )
    heads = ["Pack", "Version", "From", "For", "Description"]
    empty = "No packs. `jarvis pack add FOLDER` adds one from this repository."
    show(found, as_json, lambda _: table(heads, rows, empty))


@app.command()
def add(
    folder: Annotated[Path, typer.Argument(help="A folder of this repository, with a pack.yaml.")],
    as_json: Json = False,
    only: Annotated[
        list[str] | None,
        typer.Option(metavar="PROJECT", help="Apply it only to this project."),
    ] = None,
) -> None:
    """Apply a pack to all projects or some, now and after each push. For the database's owner."""
    repo, client, owner = Repository.here(), connect(), connect_as_owner()
    project, shelf = repo.project_file().project, Shelf(_inside(repo, folder), "")
    head = sync_repository(repo, client).commit
    manifest = shelf.inside(packs.MANIFEST)
    if head is None or not definitions.blobs_at(repo, head, [manifest]):
        raise NotFoundError(
            f"{manifest} is not on the default branch, which is all that a pack is read from.",
            "Commit and push it. Until then, `jarvis pack diff FOLDER` shows what it would do.",
        )
    with definitions.in_commit(repo, head, [shelf.folder]) as files:
        rows = vetted(client, shelf, files)
    if problems := definitions.problems(rows):
        tell("\n".join(map(str, problems)))
        raise JarvisError("The pack was not added.", "Mend the above, and push.")
    name, before = _name(rows), packs_report.stored(client, project)
    workspace = client.call("status")["workspace"]
    was_for = _limits(client).get(name)
    # Without --only, a spine that does not know the argument can still add the pack.
    limit = {"only_for": only} if only else {}
    owner.call(
        "add_pack", project=project, name=name, folder=shelf.folder, workspace=workspace, **limit
    )
    if was_for and was_for != _limits(client)[name]:
        now = ", ".join(sorted(set(only))) if only else "every project"
        tell(f"Pack {name} was for {', '.join(was_for)}, and is now for {now}.")
    _sync(repo, client, [shelf._replace(pack=name)], before, as_json)


@app.command()
def diff(which: Which = None, as_json: Json = False) -> None:
    """Show what a pack would change, as its files are in the working tree."""
    repo, client = Repository.here(), connect()
    before = packs_report.stored(client, repo.project_file().project)
    items, shelves = [], _shelves(repo, client, which, or_new=True)
    for shelf in shelves:
        rows = vetted(client, shelf, definitions.in_working_tree(repo, shelf.folder))
        shelf = shelf._replace(pack=shelf.pack or _name(rows) or shelf.folder)
        items += _compare(client, shelf, before, rows)
    _report(client, shelves, items, as_json, " (a preview: nothing was changed)")


@app.command()
def sync(which: Which = None, as_json: Json = False) -> None:
    """Apply this repository's packs as the default branch has them, and report on each item."""
    repo, client = Repository.here(), connect()
    before = packs_report.stored(client, repo.project_file().project)
    _sync(repo, client, _shelves(repo, client, which, or_new=False), before, as_json)


@app.command()
def remove(
    name: Annotated[str, typer.Argument(help="The pack's name.")],
    yes: Yes = False,
    workspace: Workspace = "default",
    as_json: Json = False,
) -> None:
    """Take a pack out of every project. For the database's owner."""
    if not (yes or sys.stdin.isatty()):
        raise UsageError(f'This takes "{name}" out of every project.', "Add --yes to go ahead.")
    if not yes:
        typer.confirm(f'Take "{name}" out of every project?', abort=True, err=True)
    answer = connect_as_owner().call("remove_pack", name=name, workspace=workspace)
    show(answer, as_json, lambda _: say(f"Pack {name} is removed. Its files stay in git."))


def _reach(pack: Pack) -> str:
    return ", ".join(pack.get("only") or ["all"])


def _limits(client: Client) -> dict[str | None, list[str] | None]:
    """For each pack, the projects that it is limited to, if it is."""
    return {pack["name"]: pack.get("only") for pack in client.call("packs")}


def _inside(repo: Repository, folder: Path) -> str:
    folder = (folder.parent if folder.name == packs.MANIFEST else folder).resolve()
    if not folder.is_relative_to(repo.root):
        raise UsageError(
            f"{folder} is outside this repository.",
            "Run this in the repository that holds the pack, after `jarvis init` there.",
        )
    return folder.relative_to(repo.root).as_posix()


def _shelves(repo: Repository, client: Client, which: str | None, *, or_new: bool) -> list[Shelf]:
    state = client.call("definitions", project=repo.project_file().project)
    hosted = [shelf for shelf, _ in definitions.shelves(state) if shelf.pack]
    if which is not None:
        folder = _inside(repo, Path(which))
        hosted = [shelf for shelf in hosted if which == shelf.pack or folder == shelf.folder]
        if not hosted and or_new and (repo.root / folder / packs.MANIFEST).is_file():
            return [Shelf(folder, "")]
    if not hosted:
        raise NotFoundError(
            f"No pack {f'{which!r} ' if which else ''}has been added from this repository.",
            "`jarvis pack list` says where each is from. A new one is a folder with a pack.yaml, "
            "for `jarvis pack diff FOLDER` and `jarvis pack add FOLDER`.",
        )
    return hosted


def _name(rows: list[Definition]) -> str | None:
    manifest = next(row for row in rows if row["sort"] == "manifest")
    return manifest["content"]["name"] if manifest["content"] else None


def _sync(
    repo: Repository,
    client: Client,
    shelves: list[Shelf],
    before: dict[str, list[Definition]],
    as_json: bool,
) -> None:
    project = repo.project_file().project
    sync_all(repo, client)
    refresh_snapshot(client, project)
    after = packs_report.stored(client, project)
    items = [
        item
        for shelf in shelves
        for item in _compare(client, shelf, before, after[str(shelf.pack)])
    ]
    _report(client, shelves, items, as_json)


def _compare(
    client: Client, shelf: Shelf, before: dict[str, list[Definition]], rows: list[Definition]
) -> list[_PackLine]:
    items = packs_report.compare(client, shelf, before.get(str(shelf.pack), []), rows)
    return [{"pack": shelf.pack, **item} for item in items]


def _report(
    client: Client, shelves: list[Shelf], items: list[_PackLine], as_json: bool, ending: str = ""
) -> None:
    limits = _limits(client)
    reaches = [limits.get(shelf.pack) for shelf in shelves]
    projects = [
        name
        for name in (project["name"] for project in client.call("projects"))
        if name not in limits and any(only is None or name in only for only in reaches)
    ]
    changes = Counter(item["change"] for item in items)
    words = ("created", "updated", "removed", "unchanged", "skipped")

    def projects_of(item: _PackLine) -> str:
        return item["project"] or ", ".join(limits.get(item["pack"]) or ["all"])

    def render(_: object) -> None:
        rows = (
            [i["change"], i["pack"], i["sort"], i["name"], projects_of(i), i["reason"]]
            for i in items
        )
        table(["Change", "Pack", "Sort", "Name", "Project", "Why"], rows)
        summary = ", ".join(f"{changes[word]:,} {word}" for word in words if changes[word])
        say(f"{count(len(projects), 'project')}: {summary or 'the pack is empty'}{ending}.")

    outcome = {word: changes[word] for word in words} | {"projects": projects, "items": items}
    show(outcome, as_json, render)
    raise typer.Exit(1 if any(item["rejected"] for item in items) else 0)
