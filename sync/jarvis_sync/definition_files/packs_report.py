"""Tells what became, or would become, of each item of a pack."""

from typing import Any, NamedTuple

from jarvis_core.client import Client
from jarvis_sync.definition_files import definitions
from jarvis_sync.definition_files.definitions import Row, Shelf


class Item(NamedTuple):
    sort: str
    name: str
    project: str = ""  # an override's; all others are for every project


def stored(client: Client, project: str) -> dict[str, list[Row]]:
    """The files that the spine has of each pack in a project's repository, rules included."""
    found = {}
    for pack in client.call("definitions", project=project, in_full=True)["packs"]:
        name, rows = pack["name"], list(pack["files"])
        source = client.call("source", project=name)
        rules = {
            path: {"path": path, "blob": blob, "problem": None}
            for path, blob in client.call("manifest", project=name)["files"].items()
        } | {row["path"]: row | {"problem": row["message"]} for row in source["rejected"]}
        for path, row in rules.items():
            inside = path.removeprefix(f"{source['folders'][0]}/") if source["folders"] else path
            rows.append(row | {"sort": "rule", "name": inside, "only_in": None})
        found[name] = rows
    return found


def compare(client: Client, shelf: Shelf, before: list[Row], after: list[Row]) -> list[Row]:
    """Each item as created, updated, unchanged or removed; and skipped where it does not hold."""
    old, new = _items(before), _items(after)
    report, bad_paths = [], set()
    for row, problem in zip(
        [row for row in after if row["problem"]], definitions.problems(after), strict=True
    ):
        name = row["name"] or row["path"].removeprefix(shelf.inside(""))
        report.append(_line(Item(row["sort"], name, row["only_in"] or ""), "skipped", str(problem)))
        report[-1]["rejected"] = True
        bad_paths.add(row["path"])
    if any(line["sort"] == "manifest" for line in report):
        return report
    held_back = _items([row for row in before + after if row["path"] in bad_paths])
    projects = {project["name"] for project in client.call("projects")}
    exceptions = client.call("pack_exceptions")
    for item in (old.keys() | new.keys()) - held_back.keys():
        if item not in new:
            report.append(_line(item, "removed"))
        elif item.project and item.project not in projects:
            report.append(_line(item, "skipped", "there is no such project yet"))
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


def _items(rows: list[Row]) -> dict[Item, Any]:
    """Each item with something that differs whenever the item does."""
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


def _line(item: Item, change: str, reason: str | None = None) -> Row:
    about = {"project": item.project or None, "change": change, "reason": reason, "rejected": False}
    return item._asdict() | about
