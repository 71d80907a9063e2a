"""Finds the stored results that a changed function leaves out of date.

Postgres does not rebuild an index or a generated column when a function behind it is replaced.
"""

import re
from typing import NamedTuple

from ci.schema.current import Connection


class Stored(NamedTuple):
    name: str
    function: str
    rebuild: str | None  # None where no single statement does it


_KEPT_BY_TRIGGERS = [
    Stored("the search index", "jarvis.postings_of", "call jarvis.rebuild_postings();"),
    Stored("the search index", "jarvis.as_searchable", "call jarvis.rebuild_postings();"),
    Stored("the search index", "jarvis.bucket_of", "call jarvis.rebuild_postings();"),
    Stored("jarvis.names", "jarvis.names_of", None),
    Stored("the keys in jarvis.names and jarvis.links", "jarvis.name_key", None),
    Stored("jarvis.lines", "jarvis.lines_of", None),
]
# Postgres computes a generated column again only if the update sets a column that it reads.
_KEPT_BY_POSTGRES = """
    select objid::regclass::text, refobjid::regproc::text,
        format('reindex index %s;', objid::regclass)
    from pg_depend inner join pg_index on objid = indexrelid
    where classid = 'pg_class'::regclass and refclassid = 'pg_proc'::regclass
    union
    select format('%s.%s', adrelid::regclass, stored.attname), calls.refobjid::regproc::text,
        format('update %s set %2$I = %2$I where true;', adrelid::regclass, min(input.attname))
    from pg_attrdef as formula
    inner join pg_attribute as stored on (stored.attrelid, stored.attnum) = (adrelid, adnum)
    inner join pg_depend as calls on calls.objid = formula.oid
    inner join pg_depend as reads on reads.objid = formula.oid and reads.deptype = 'n'
    inner join pg_attribute as input
        on (input.attrelid, input.attnum) = (reads.refobjid, reads.refobjsubid)
    where stored.attgenerated <> '' and calls.refclassid = 'pg_proc'::regclass
    group by adrelid, stored.attname, calls.refobjid
    order by 1
"""
_BODIES = """
    select oid::regproc::text, coalesce(pg_get_function_sqlbody(oid), prosrc)
    from pg_proc where pronamespace = to_regnamespace('jarvis')
"""


def bodies(connection: Connection) -> dict[str, str]:
    """The body of each function, without the lines that hold only a comment."""
    return {
        name.replace('"', ""): re.sub(r"(?m)^\s*--.*\n", "", body)
        for name, body in connection.execute(_BODIES)
    }


def kept(connection: Connection) -> list[Stored]:
    return [*map(Stored._make, connection.execute(_KEPT_BY_POSTGRES)), *_KEPT_BY_TRIGGERS]


def outdated(stored: list[Stored], before: dict[str, str], after: dict[str, str]) -> list[Stored]:
    """The stored results whose function changed, or calls a changed function at any depth."""
    calls = {
        name: set(re.findall(r"(jarvis\.\w+)\(", body.replace('"', "")))
        for name, body in after.items()
    }
    affected = {name for name, body in after.items() if before.get(name) != body}
    while callers := {name for name in calls if calls[name] & affected} - affected:
        affected |= callers
    return list({each.name: each for each in stored if each.function in affected}.values())
