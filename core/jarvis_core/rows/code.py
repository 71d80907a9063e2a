"""What sync learns from git about the code."""

from typing import Literal, TypedDict

Sense = Literal["plain", "past", "foreign", "example", "self"]
Form = Literal["text", "past", "link", "anchor"]


class CitingLine(TypedDict):
    path: str
    line: int


class Citation(TypedDict):
    """A row of `jarvis.code_citations`."""

    line: int
    series: str | None
    number: int | None
    cited_path: str | None
    sense: Sense


class Mention(TypedDict):
    """A row of `jarvis.code_mentions`."""

    line: int
    form: Form
    written: str
    path: str
    digest: str | None
    is_there: bool
    was_there: bool | None
    moved_to: str | None
    changed_in: str | None
    changed_on: str | None


class MemoryMentions(TypedDict):
    path: str
    blob: str | None  # None for a memory that is gone
    mentions: list[Mention]


class CodeFacts(TypedDict):
    series: list[str]
    memories: list[MemoryMentions]


class Scan(TypedDict):
    """Which commit the stored facts describe, and how it was scanned."""

    head: str
    version: int
    selection: list[list[str]]  # the sources, and the exclusions
    series: list[str]
    cited_at: str | None  # the commit of the citations, which a partial clone may leave behind
    shallow: bool  # some history was lacking


class Code(TypedDict):
    """A scan's result, as the last call of a sync carries it."""

    scan: Scan
    all_files: bool
    files: dict[str, list[Citation]]
    all_memories: bool
    memories: list[MemoryMentions]
