"""Gathers what a file says of other memories. The database works out which ones it means."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Collection, Iterator
from typing import TYPE_CHECKING

from jarvis_sync.reading import markdown
from jarvis_sync.reading.adr import Statement
from jarvis_sync.reading.keys import INBOUND, Keys
from jarvis_sync.reading.markdown import Line

if TYPE_CHECKING:
    from jarvis_core.rows.publishing import StatedLink

INDEX = "memory.md"


def gather(
    path: str, keys: Keys, relations: Collection[str], lines: list[Line], stated: list[Statement]
) -> list[StatedLink]:
    statements = [*_from_keys(keys, relations), *stated]
    typed = {(statement.line, statement.target) for statement in stated}
    statements += [
        Statement(line.number, "mentions", False, target)
        for line in lines
        for target in markdown.targets(line.text)
        if (line.number, target) not in typed and posixpath.basename(target).lower() != INDEX
    ]
    return [
        {
            "line": line,
            "relation": relation,
            "inbound": inbound,
            "target": target,
            "path": _relative(path, target),
        }
        for line, relation, inbound, target in sorted(set(statements))
    ]


def _from_keys(keys: Keys, relations: Collection[str]) -> Iterator[Statement]:
    for key in (*relations, *INBOUND):
        for line, text in keys.items(key):
            is_linked = re.search(r"\[\[|\]\(", text)
            for target in markdown.targets(text) if is_linked else [text[:1000]]:
                if target.lower() not in ("null", "~", "none", "false", "no", "n/a", "-"):
                    yield Statement(line, INBOUND.get(key, key), key in INBOUND, target)


def _relative(path: str, target: str) -> str | None:
    if target.startswith("@"):
        return None
    return posixpath.normpath(posixpath.join(posixpath.dirname(path), target)).lstrip("/")
