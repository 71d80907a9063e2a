"""Names what lies in a source and looks like memory, but is not read."""

from __future__ import annotations

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from jarvis_sync.publishing.plan import storable
from jarvis_sync.reading import agent_files
from jarvis_sync.reading.memory_file import is_memory
from jarvis_sync.reading.problems import Problem

if TYPE_CHECKING:
    from jarvis_core.rows.publishing import Finish, LeftOut, Source

OTHER_FORMATS = {
    ".rst": "reStructuredText",
    ".adoc": "AsciiDoc",
    ".asciidoc": "AsciiDoc",
    ".org": "Org",
    ".mdx": "MDX",
    ".markdown": "named .markdown",
}
A_LINK = "a symbolic link, which is not followed"
A_BROKEN_LINK = "a symbolic link whose target is missing"
A_LINK_OUT = "a symbolic link that leads out of the repository"
_NAMED_ONE_BY_ONE = 3  # more than this, of one cause in one source, are one finding
_NO_CONTENT = re.compile(r"(?i)index|readme|_?toc|nav|(?:.*[-_])?template")


class Omission(NamedTuple):
    path: str
    source: str
    cause: str  # completes "it is"
    remedy: str
    remedy_for_many: str


def in_another_format(path: str, source: str, way_out: str) -> Omission | None:
    """None if the file is not a document, such as a record's diagram or a table of contents."""
    stem, ending = posixpath.splitext(posixpath.basename(path))
    name = OTHER_FORMATS.get(ending.lower())
    is_meant = path == source or (ending.lower() == ".txt" and agent_files.recognise(path))
    if not (is_meant or (name and not _NO_CONTENT.fullmatch(stem) and not stem.startswith("."))):
        return None
    cause = f"{name or 'not named .md'}, and only .md and .mdc files are read"
    remedy = f"Save as Markdown what agents should know, or {way_out}."
    return Omission(path, source, cause, remedy, remedy)


def may_lead_to_memory(link: str) -> bool:
    """Whether a link is named like a memory, or like a folder."""
    return is_memory(link) or not posixpath.splitext(link)[1]


def findings(omissions: Iterable[Omission]) -> list[LeftOut]:
    groups: defaultdict[tuple[str, str], list[Omission]] = defaultdict(list)
    for each in sorted(omissions):
        groups[each.source, each.cause].append(each)
    rows = []
    for (source, cause), alike in groups.items():
        if len(alike) <= _NAMED_ONE_BY_ONE:
            rows += [(each.path, f"left out: it is {cause}.", each.remedy) for each in alike]
        else:
            detail = f"{len(alike):,} files are left out, such as {alike[0].path}: each is {cause}."
            rows.append((source, detail, alike[0].remedy_for_many))
    return [
        {"path": storable(path), "detail": storable(detail), "remedy": storable(remedy)}
        for path, detail, remedy in sorted(rows)
    ]


def as_warnings(rows: Iterable[LeftOut]) -> list[Problem]:
    return [Problem(row["path"], 1, f"{row['detail']} {row['remedy']}") for row in rows]


def to_record(rows: list[LeftOut], source: Source) -> Finish:
    """The rows as part of a publish. Empty if the spine has them, or is too old to keep them."""
    is_news = rows != (source.get("left_out", rows) or [])
    return {"left_out": rows} if is_news else {}
