"""Gathers what a file says of other memories. The database works out which ones it means."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Collection, Iterator
from typing import TYPE_CHECKING

from jarvis_sync.reading import inline
from jarvis_sync.reading.keys import INBOUND, Keys
from jarvis_sync.reading.loose_yaml import Mapping, Value
from jarvis_sync.reading.markdown import Page
from jarvis_sync.reading.succession import Statement

if TYPE_CHECKING:
    from jarvis_core.rows.publishing import StatedLink

INDEX = "memory.md"

# How the templates of enhancement proposals spell supersession.
_RECORD_KEYS = {"replaces": ("supersedes", False), "replaced_by": ("supersedes", True)}
_NO_TARGET = ("null", "~", "none", "false", "no", "n/a", "-", "tbd")
_WRAPPED_LINES = 5  # how far below its first line a statement's link may be


def stated_links(
    path: str,
    keys: Keys,
    relations: Collection[str],
    page: Page,
    stated: list[Statement],
    *,
    is_record: bool = False,
) -> list[StatedLink]:
    meanings = {key: (INBOUND.get(key, key), key in INBOUND) for key in (*relations, *INBOUND)}
    statements = [*_from_keys(keys, _RECORD_KEYS | meanings if is_record else meanings), *stated]
    typed = {
        (statement.line + below, statement.target)
        for statement in statements
        for below in range(_WRAPPED_LINES if statement.line >= page.first_line else 1)
    }
    in_text = list(page.links())
    # A description often repeats the text's first lines, links and all.
    linked = {target for _, target in in_text}
    in_properties = [
        (field.line, target)
        for field in keys.fields
        if not isinstance(field.value, str) or "[" in field.value
        for target in _linked_in(field.value)
        if target not in linked
    ]
    statements += [
        Statement(line, "mentions", False, target)
        for line, target in (*in_properties, *in_text)
        if (line, target) not in typed and posixpath.basename(target).lower() != INDEX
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


def _from_keys(keys: Keys, meanings: dict[str, tuple[str, bool]]) -> Iterator[Statement]:
    for key, (relation, inbound) in meanings.items():
        for line, text in keys.items(key):
            is_linked = re.search(r"\[\[|\]\(", text)
            for target in _linked_in(text) if is_linked else [text[:1000]]:
                if target.lower() not in _NO_TARGET:
                    yield Statement(line, relation, inbound, target)


def _linked_in(value: Value) -> Iterator[str]:
    match value:
        case str():
            yield from (target for _, target in inline.links(value))
        case Mapping():
            for field in value.fields:
                yield from _linked_in(field.value)
        case [[str() as name]]:  # an unquoted `[[name]]` is a list in a list to YAML
            yield from _linked_in(f"[[{name}]]")
        case _:
            for item in value:
                yield from _linked_in(item)


def _relative(path: str, target: str) -> str | None:
    if target.startswith("@"):
        return None
    return posixpath.normpath(posixpath.join(posixpath.dirname(path), target)).lstrip("/")
