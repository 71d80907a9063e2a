"""Imports a graph from JSON Lines: our own, or the reference MCP memory server's `memory.jsonl`."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Literal, TypedDict

from jarvis_core.client import Client
from jarvis_core.errors import JarvisError
from jarvis_core.vocabulary import STATUSES
from jarvis_sync.publishing.publish import WRITE_SECONDS, Progress
from jarvis_sync.reading.credentials import find_credential
from jarvis_sync.reading.problems import nearest

if TYPE_CHECKING:
    from jarvis_core.rows.graph import ImportOutcomes
    from jarvis_core.rows.publishing import FileProblem

Record = dict[str, Any]  # one line of the file

_BATCH = 2000
_OUTCOMES = ("created", "changed", "removed", "unchanged")
_THEIR_TYPES = {"entity": "node", "relation": "edge"}
_THEIR_KEYS = {"entityType": "kind", "relationType": "relation"}
_REQUIRED = {"node": ("name", "kind"), "edge": ("from", "relation", "to"), "term": ("sort", "name")}
_OPTIONAL: dict[str, dict[str, type]] = {
    "node": {
        "title": str,
        "status": str,
        "description": str,
        "aliases": list,
        "observations": list,
    },
    "edge": {"from_kind": str, "to_kind": str},
    "term": {"description": str, "carries_premise": bool, "retires_as": str},
}
_TYPE_NAMES = {str: "text", list: "a list of texts", bool: "true or false"}


class ImportReport(TypedDict):
    adopted: list[str]
    left_out: list[FileProblem]
    nodes: dict[str, int]  # by outcome
    edges: dict[str, int]


def import_graph(
    client: Client, project: str, origin: str, data: bytes, *, adopt: bool, progress: Progress
) -> ImportReport:
    """The whole file and its vocabulary are checked before any node is written."""
    records: dict[str, list[Record]] = {"term": [], "node": [], "edge": []}
    for record in _read(origin, data):
        records[record.pop("type")].append(record)
    terms = [{"description": ""} | term for term in records["term"]]
    for type_, sort in (("node", "kind"), ("edge", "relation")):
        first_lines = {record[sort]: record["line"] for record in reversed(records[type_])}
        terms += [{"sort": sort, "name": name, "line": line} for name, line in first_lines.items()]

    def send(**arguments: object) -> ImportOutcomes:
        writer = client.within(WRITE_SECONDS)
        return writer.call("import_graph", project=project, origin=origin, **arguments)

    adopted = send(terms=terms, adopt=adopt)["adopted"]
    report: ImportReport = {"adopted": adopted, "left_out": [], "nodes": {}, "edges": {}}
    done, total = 0, len(records["node"]) + len(records["edge"])
    key: Literal["nodes", "edges"]
    for key in ("nodes", "edges"):
        rows = records[key.removesuffix("s")]
        counts: Counter[str] = Counter()
        for start in range(0, len(rows), _BATCH):
            batch = rows[start : start + _BATCH]
            for record, outcome in zip(batch, send(**{key: batch})[key], strict=True):
                counts[outcome] += 1
                if outcome not in _OUTCOMES:
                    report["left_out"].append(
                        {"path": origin, "line": record["line"], "message": outcome}
                    )
            done += len(batch)
            if total > _BATCH:
                progress(done, total)
        report[key] = {outcome: counts[outcome] for outcome in _OUTCOMES}
    return report


def _read(origin: str, data: bytes) -> Iterator[Record]:
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError:
        raise JarvisError(f"{origin} is not UTF-8.", "Save it as UTF-8.") from None
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            try:
                yield _record(line) | {"line": number}
            except (ValueError, RecursionError) as error:
                cause = (
                    f"not JSON: {error.msg}" if isinstance(error, json.JSONDecodeError) else error
                )
                raise JarvisError(
                    f"{origin}:{number}: {cause}.",
                    "Write one object a line, as `jarvis graph export` does. Nothing was imported.",
                ) from None


def _record(line: str) -> Record:
    given = json.loads(line)
    if not isinstance(given, dict):
        raise ValueError("this is not a JSON object")
    given = {_THEIR_KEYS.get(key, key): value for key, value in given.items() if value is not None}
    type_ = str(given.get("type", "edge" if "from" in given else "node"))
    type_ = _THEIR_TYPES.get(type_, type_)
    if type_ not in _REQUIRED:
        raise ValueError('"type" is not one of node, edge, term')
    if missing := [key for key in _REQUIRED[type_] if key not in given]:
        raise ValueError(f'this {type_} has no "{missing[0]}"')
    record: Record = {"type": type_}
    expected = dict.fromkeys(_REQUIRED[type_], str) | _OPTIONAL[type_] | {"removed": bool}
    for key in expected.keys() & given.keys():
        value = record[key] = given[key]
        texts = value if isinstance(value, list) else [] if isinstance(value, bool) else [value]
        if not isinstance(value, expected[key]) or not all(isinstance(t, str) for t in texts):
            raise ValueError(f'"{key}" is not {_TYPE_NAMES[expected[key]]}')
        for text in texts:
            if "\0" in text or text.encode(errors="replace").decode() != text:
                raise ValueError(f'"{key}" holds a NUL or half a character')
            if not given.get("allow_secrets") and (credential := find_credential(text)):
                raise ValueError(
                    f'"{key}" holds {credential[1]}; if not, add "allow_secrets": true'
                )
    if (status := record.get("status", "active").lower()) not in STATUSES:
        raise ValueError(f'there is no such status; did you mean "{nearest(status, STATUSES)}"')
    return record
