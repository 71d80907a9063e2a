"""Tells what became, or would become, of each item of a pack."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple, TypedDict

from jarvis_core.client import Client
from jarvis_sync.definition_files import definitions
from jarvis_sync.definition_files.definitions import Shelf

if TYPE_CHECKING:
    from jarvis_core.rows.packs import Definition


class Item(NamedTuple):
    sort: str
    name: str
    project: str = ""  # for an override; empty if the item applies to every project


class Line(TypedDict):
    sort: str
    name: str
    project: str | None
    change: str
    reason: str | None
    rejected: bool


def stored(client: Client, project: str) -> dict[str, list[Definition]]:
    """The files that the spine has of each pack in a project's repository, rules included."""
    found = {}
    for pack in client.call("definitions", project=project, in_full=True)["packs"]:
        name, rows = pack["name"], list(pack["files"])
        source = client.call("source", project=name)
        rejected = {row["path"]: row for row in source["rejected"]}
        blobs = client.call("manifest", project=name)["files"]
        for path, blob in (blobs | {path: row["blob"] for path, row in rejected.items()}).items():
            inside = path.removeprefix(f"{source['folders'][0]}/") if source["folders"] else path
            rows.append(definitions.row_of(path, blob, "rule", inside))
            if rejection := rejected.get(path):
                rows[-1] |= {"line": rejection["line"], "problem": rejection["message"]}
        found[name] = rows
    return found


def compare(
    client: Client, shelf: Shelf, before: list[Definition], after: list[Definition]
) -> list[Line]:
    """Reports each item as created, updated, unchanged, removed or skipped."""
    old, new = _items(before), _items(after)
    report = []
    rejected = [row for row in after if row["problem"]]
    for row, problem in zip(rejected, definitions.problems(rejected), strict=True):
        name = row["name"] or row["path"].removeprefix(shelf.inside(""))
        report.append(_line(Item(row["sort"], name, row["only_in"] or ""), "skipped", str(problem)))
        report[-1]["rejected"] = True
    if any(line["sort"] == "manifest" for line in report):
        return report
    bad_paths = {row["path"] for row in rejected}
    held_back = _items([row for row in before + after if row["path"] in bad_paths])
    projects = {project["name"] for project in client.call("projects")}
    only = next((p.get("only") for p in client.call("packs") if p["name"] == shelf.pack), None)
    exceptions = [
        own for own in client.call("pack_exceptions") if not only or own["project"] in only
    ]
    for item in (old.keys() | new.keys()) - held_back.keys():
        if item not in new:
            report.append(_line(item, "removed"))
        elif item.project and item.project not in projects:
            report.append(_line(item, "skipped", "there is no such project yet"))
        elif item.project and only and item.project not in only:
            report.append(_line(item, "skipped", "the pack is not for that project"))
        elif item.sort == "skill" and "SKILL.md" not in new[item]:
            report.append(_line(item, "skipped", "it has no SKILL.md"))
        else:
            change = "unchanged" if old.get(item) == new[item] else "updated"
            report.append(_line(item, change if item in old else "created"))
            report += [
                _line(item._replace(project=own["project"]), "skipped", own["reason"])
                for own in exceptions
                if (own["sort"], own["name"]) == item[:2] and item.project in ("", own["project"])
            ]
    return sorted(report, key=lambda line: (line["sort"], line["name"], line["project"] or ""))


def _items(rows: list[Definition]) -> dict[Item, Any]:
    """Maps each item to a value that changes whenever the item does."""
    items: dict[Item, Any] = {}
    for row in rows:
        sort, project = row["sort"], row["only_in"] or ""
        if sort in ("providers", "vocabulary"):
            for entry in row["content"] or ():
                name = entry.get("capability") or entry["name"]
                item = Item(entry.get("sort", "provider"), name, project)
                items[item] = {key: value for key, value in entry.items() if key != "line"}
        elif sort == "skill":
            file = row["content"]["file"] if row["content"] else row["path"]
            items.setdefault(Item(sort, row["name"], project), {})[file] = row["blob"]
        elif sort in ("rule", "workflow"):
            items[Item(sort, row["name"], project)] = row["blob"]
    return items


def _line(item: Item, change: str, reason: str | None = None) -> Line:
    return {
        "sort": item.sort,
        "name": item.name,
        "project": item.project or None,
        "change": change,
        "reason": reason,
        "rejected": False,
    }
