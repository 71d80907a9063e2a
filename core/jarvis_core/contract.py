"""The snapshot of what the migrations build, and how a live database differs from it."""

import hashlib
import json
import re
from functools import cache
from typing import Any, NamedTuple, TypedDict

import psycopg

from jarvis_core import packaged
from jarvis_core.direct import database

_BUILT_IN_TERMS = """
    select distinct 'kind ' || name, '' from jarvis.kinds where built_in
    union
    select 'relation ' || name,
        concat(case when carries_premise then 'carries a premise' end, 'retires as ' || retires_as)
    from jarvis.relations where built_in
"""
# Each major version of Postgres prints a parsed body with other qualifiers, aliases and brackets.
_DIALECT = re.compile(r'(?:\w+|"\w+")\.|\bAS (?:\w+|"[^"]+")|[\s()"]')


class Snapshot(TypedDict):
    postgres: int  # the major version
    objects: dict[str, str]  # the definition, by name


class Drift(NamedTuple):
    object: str
    change: str  # missing, unexpected or changed
    expected: str | None
    found: str | None


def expected() -> Snapshot:
    snapshot: Snapshot = json.loads((packaged.folder("contract") / "schema.json").read_bytes())
    return snapshot


def take(database_url: str) -> Snapshot:
    with database(database_url) as connection:
        return read(connection)


def read(connection: psycopg.Connection[Any]) -> Snapshot:
    query = (packaged.folder("contract") / "catalogue.sql").read_bytes()
    # The rollback undoes the two settings, for a caller that has a transaction of its own.
    with connection.transaction(force_rollback=True):
        # With no search path, every name is printed with its schema.
        connection.execute("set transaction read only; set local search_path = ''")
        objects = {
            name: f"{definition} {_digests(body)}".strip()
            for name, definition, body in connection.execute(query)
        }
        if {"table jarvis.kinds", "table jarvis.relations"} <= objects.keys():
            objects |= dict(connection.execute(_BUILT_IN_TERMS).fetchall())
        major = connection.info.server_version // 10000
    return {"postgres": major, "objects": dict(sorted(objects.items()))}


def drift(live: Snapshot, snapshot: Snapshot) -> list[Drift]:
    def comparable(definition: str) -> str:
        if live["postgres"] == snapshot["postgres"]:
            return definition
        return _DIALECT.sub("", re.sub(r"body \w+/", "", definition))

    drifted = []
    for name in sorted(snapshot["objects"].keys() | live["objects"].keys()):
        was, now = snapshot["objects"].get(name), live["objects"].get(name)
        if was is None or now is None:
            drifted.append(Drift(name, "unexpected" if was is None else "missing", was, now))
        elif comparable(was) != comparable(now):
            drifted.append(Drift(name, "changed", was, now))
    return drifted


@cache  # `make migration` reads the same bodies many times
def _digests(body: str | None) -> str:
    """Two digests: of the exact body, and of the body without the parts that differ between
    versions of Postgres.
    """
    if body is None:
        return ""
    forms = (body, _DIALECT.sub("", body))
    return "body " + "/".join(hashlib.sha256(form.encode()).hexdigest()[:12] for form in forms)
