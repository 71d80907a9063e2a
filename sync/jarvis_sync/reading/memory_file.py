"""Which files are memories, and the functions that read them."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, NamedTuple

from jarvis_sync.reading import agent_files
from jarvis_sync.reading.problems import Problem, RejectedError

if TYPE_CHECKING:
    from jarvis_core.rows.graph import Terms
    from jarvis_core.rows.publishing import Document

MAX_PATH_BYTES = 1024


class Vocabulary(NamedTuple):
    """The spine's kinds and relations. Without the spine, any kind passes."""

    kinds: tuple[str, ...] = ()
    relations: tuple[str, ...] = ()

    @classmethod
    def from_spine(cls, answer: Terms) -> Vocabulary:
        kinds, relations = answer["kinds"], answer["relations"]
        return cls(tuple(row["name"] for row in kinds), tuple(row["name"] for row in relations))


class Reading(NamedTuple):
    document: Document
    warnings: list[Problem]


def is_memory(path: str) -> bool:
    name = path.rpartition("/")[2]
    # An index, an editor's lock file and a macOS resource fork are not memories.
    return (
        (name.lower().endswith((".md", ".mdc")) or name in agent_files.INSTRUCTION_FILES)
        and name != "MEMORY.md"
        and not name.startswith((".#", "._"))
    )


def is_storable(path: str) -> bool:
    """Whether Postgres can index a path. One that is not UTF-8 comes from git with surrogates."""
    is_utf8 = path.isascii() or not re.search("[\udc80-\udcff]", path)
    return is_utf8 and len(path.encode()) <= MAX_PATH_BYTES


def read(
    path: str, data: bytes, vocabulary: Vocabulary, folder: str = "", *, governs: str | None = None
) -> Reading:
    """Raises RejectedError. `folder` is the name of a plain folder that `path` is relative to.

    `governs` is the folder that an instruction file holds in, if that is not its own.
    """
    from jarvis_sync.reading import document  # here, because most syncs have no file to read

    _check_path(path)
    return Reading(*document.read(path, data, folder, *vocabulary, governs=governs))


def skim(path: str, data: bytes, vocabulary: Vocabulary) -> Document:
    """Reads only the frontmatter, which is enough to tell whether a file is a hard rule."""
    from jarvis_sync.reading import document

    _check_path(path)
    return document.read(path, data, "", *vocabulary, with_body=False)[0]


def _check_path(path: str) -> None:
    if re.search("[\udc80-\udcff\x00-\x1f]", path):
        raise RejectedError(1, "the file's name is not UTF-8 text on one line. Rename it.")
    if len(path.encode()) > MAX_PATH_BYTES:
        raise RejectedError(1, f"the path is over {MAX_PATH_BYTES} bytes long. Shorten it.")
