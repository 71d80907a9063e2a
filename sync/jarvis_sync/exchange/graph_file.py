"""Imports a graph from JSON Lines: our own, or the reference MCP memory server's `memory.jsonl`."""

from __future__ import annotations

import io
import json
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from tempfile import TemporaryFile
from typing import IO, TYPE_CHECKING, Any, Literal, TypedDict
from unicodedata import normalize

from jarvis_core.client import Client
from jarvis_core.errors import JarvisError
from jarvis_core.vocabulary import STATUSES, as_term
from jarvis_sync.exchange import graph_lines
from jarvis_sync.publishing.publish import BATCH_CHARACTERS, WRITE_SECONDS, Progress
from jarvis_sync.reading.credentials import find_credential
from jarvis_sync.reading.keys import FLAGS
from jarvis_sync.reading.problems import nearest, quoted
from jarvis_sync.reading.status import read_status

if TYPE_CHECKING:
    from jarvis_core.rows.graph import ImportOutcomes
    from jarvis_core.rows.publishing import FileProblem

Record = dict[str, Any]  # one line of the file

_BATCH = 2000
_MOST_UNKNOWN_KEYS = 100  # that are reported, since each line could bring new ones
_OUTCOMES = ("created", "changed", "removed", "unchanged")
_THEIR_TYPES = {"entity": "node", "relation": "edge"}
_THEIR_KEYS = {"entity_type": "kind", "relation_type": "relation"}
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
    warnings: list[FileProblem]
    nodes: dict[str, int]  # by outcome
    edges: dict[str, int]


class _Spool:
    """Checked records, kept on disk until the whole file is known to be sound."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self.count = 0

    def add(self, record: Record) -> None:
        self._file.write(json.dumps(record, ensure_ascii=False).encode() + b"\n")
        self.count += 1

    def batches(self) -> Iterator[list[Record]]:
        self._file.seek(0)
        while lines := self._file.readlines(BATCH_CHARACTERS):
            for start in range(0, len(lines), _BATCH):
                yield [json.loads(line) for line in lines[start : start + _BATCH]]


def import_graph(
    client: Client,
    project: str,
    origin: str,
    data: bytes | IO[bytes],
    *,
    adopt: bool,
    progress: Progress,
) -> ImportReport:
    """The whole file and its vocabulary are checked before any node is written."""

    def send(**arguments: object) -> ImportOutcomes:
        writer = client.within(WRITE_SECONDS)
        return writer.call("import_graph", project=project, origin=origin, **arguments)

    with TemporaryFile() as node_file, TemporaryFile() as edge_file:
        nodes, edges = _Spool(node_file), _Spool(edge_file)
        source = io.BytesIO(data) if isinstance(data, bytes) else data
        unknown: dict[tuple[str, str], int] = {}
        terms = _sort_out(_read(origin, source, unknown), nodes, edges)
        adopted = send(terms=terms, adopt=adopt)["adopted"]
        report: ImportReport = {
            "adopted": adopted,
            "left_out": [],
            "warnings": [
                {"path": origin, "line": line, "message": _ignored(type_, key)}
                for (type_, key), line in unknown.items()
            ],
            "nodes": {},
            "edges": {},
        }
        done, total = 0, nodes.count + edges.count
        spools: dict[Literal["nodes", "edges"], _Spool] = {"nodes": nodes, "edges": edges}
        for key, spool in spools.items():
            counts: Counter[str] = Counter()
            for batch in spool.batches():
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


def _sort_out(records: Iterator[Record], nodes: _Spool, edges: _Spool) -> list[Record]:
    """Fills the spools, and returns the terms that the file declares or uses."""
    declared: list[Record] = []
    first_lines: dict[str, dict[str, int]] = {"kind": {}, "relation": {}}
    for record in records:
        if (type_ := record.pop("type")) == "term":
            declared.append({"description": ""} | record)
        else:
            spool, sort = (nodes, "kind") if type_ == "node" else (edges, "relation")
            spool.add(record)
            first_lines[sort].setdefault(record[sort], record["line"])
    return declared + [
        {"sort": sort, "name": name, "line": line}
        for sort, lines in first_lines.items()
        for name, line in lines.items()
    ]


def _read(origin: str, source: IO[bytes], unknown: dict[tuple[str, str], int]) -> Iterator[Record]:
    """Fills `unknown` with the first line of each key that a type of record does not have."""
    for number, line in graph_lines.numbered(origin, source):
        try:
            record, others = _record(line)
        except (ValueError, RecursionError) as error:
            cause = f"not JSON: {error.msg}" if isinstance(error, json.JSONDecodeError) else error
            raise JarvisError(
                f"{origin}:{number}: {cause}.",
                "Write one object a line, as `jarvis graph export` does. Nothing was imported.",
            ) from None
        for key in others:
            if len(unknown) < _MOST_UNKNOWN_KEYS:
                unknown.setdefault((record["type"], key), number)
        yield record | {"line": number}


def _ignored(type_: str, key: str) -> str:
    meant = nearest(key, [*_REQUIRED[type_], *_OPTIONAL[type_], "removed"], likeness=0.7)
    said = f"{quoted(key)} is no key of {type_}s, so it is ignored here and below."
    return f'{said} Did you mean "{meant}"?' if meant else said


def _record(line: str) -> tuple[Record, list[str]]:
    """The record, and the keys that were not read."""
    given = json.loads(line)
    if not isinstance(given, dict):
        raise ValueError("this is not a JSON object")
    given = {_key(key): value for key, value in given.items() if value is not None}
    written = _word(str(given.get("type", "edge" if "from" in given else "node")))
    type_ = _THEIR_TYPES.get(written, written)
    if type_ not in _REQUIRED:
        raise ValueError('"type" is not one of node, edge, term')
    if missing := [key for key in _REQUIRED[type_] if key not in given]:
        raise ValueError(f'this {type_} has no "{missing[0]}"')
    record: Record = {"type": type_} | ({"by_name": True} if written == "entity" else {})
    expected = dict.fromkeys(_REQUIRED[type_], str) | _OPTIONAL[type_] | {"removed": bool}
    for key in expected.keys() & given.keys():
        value = record[key] = _as(expected[key], given[key])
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
    if "status" in record:
        record["status"] = _status(record["status"])
    return record, [key for key in given if key not in (*expected, "type", "allow_secrets")]


def _status(text: str) -> str:
    if status := read_status(text):
        return status
    raise ValueError(f'there is no such status; did you mean "{nearest(text.lower(), STATUSES)}"')


def _word(text: str) -> str:
    return as_term(normalize("NFKC", text))


@lru_cache(maxsize=256)
def _key(written: str) -> str:
    return _THEIR_KEYS.get(key := _word(written), key)


def _as(expected: type, value: object) -> Any:
    """As in frontmatter: one text is a list of one, a number is text, and "true" is true."""
    if expected is bool:
        return FLAGS.get(_word(str(value)), value)
    if expected is list:
        return [_as(str, each) for each in (value if isinstance(value, list) else [value])]
    return str(value) if type(value) in (int, float) else value
