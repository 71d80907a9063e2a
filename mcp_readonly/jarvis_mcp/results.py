"""The shapes of the tools' answers, from which the output schemas are made.

A field's type says how its text is made safe, so no tool can forget to.
"""

from collections.abc import Iterable, Mapping
from functools import partial
from typing import Annotated, Self, TypeVar

from mcp.types import CallToolResult, TextContent
from pydantic import AfterValidator, BaseModel, BeforeValidator, Field

from jarvis_core.untrusted import clip, inert, label, wrap

# Characters of JSON in one list. Claude Code cuts a result at 25,000 tokens.
ROOM = 40_000

Id = Annotated[str, BeforeValidator(lambda id: f"id:{id}" if isinstance(id, int) else inert(id))]
Label = Annotated[str, AfterValidator(label)]
Line = Annotated[str, AfterValidator(partial(label, length=1024))]
Prose = Annotated[str, AfterValidator(wrap)]
Excerpt = Annotated[str, AfterValidator(lambda text: wrap(clip(text, 600)))]


class Shape(BaseModel):
    """Fields at their defaults are left out."""

    @classmethod
    def of(cls, row: Mapping[str, object], /, **fields: object) -> Self:
        """From a row of the spine, with `fields` added to it or in place of its own."""
        return cls.model_validate({**row, **fields})

    def as_json(self) -> str:
        return self.model_dump_json(by_alias=True, exclude_defaults=True)

    def as_result(self) -> CallToolResult:
        # Some hosts read only the structured content and some only the text, so each has it all.
        return CallToolResult(
            content=[TextContent(text=self.as_json())],
            structured_content=self.model_dump(by_alias=True, exclude_defaults=True),
        )


Item = TypeVar("Item", bound=Shape)


def fitting(items: Iterable[Item], room: int = ROOM) -> list[Item]:
    """The first items that fit in the room."""
    kept: list[Item] = []
    for item in items:
        room -= len(item.as_json()) + 1
        if room < 0 and kept:
            break
        kept.append(item)
    return kept


class Bounded(Shape):
    truncated: bool
    note: str | None = None  # what was cut, and how to get it


class Card(Shape):
    id: Id
    title: Label
    project: str
    path: Line | None = None
    kind: Label
    status: str
    stale: bool
    warning: Line | None = None


class Hit(Card):
    url: str
    tier: str | None = None
    snippet: Excerpt
    # Only a note has these.
    refs: list[Label] = []
    branches: list[Label] = []
    at: str | None = None


class Hits(Bounded):
    results: list[Hit]


class Link(Shape):
    relation: Label
    target: Label
    inbound: bool = False


class Metadata(Bounded):
    project: str
    path: Line | None = None
    kind: Label
    tier: str | None = None
    status: str
    stale: bool
    warning: Line | None = None
    description: Excerpt | None = None
    author: Label | None = None
    at: str | None = None
    commit: Label | None = None
    links: list[Link]


class Document(Shape):
    id: Id
    title: Label
    text: Prose
    url: str
    metadata: Metadata


class Rule(Card):
    text: Prose


class Rules(Bounded):
    rules: list[Rule]


class Node(Card):
    tier: str | None = None
    name: Line | None = None
    description: Excerpt | None = None


class Edge(Shape):
    source: Id = Field(alias="from")
    to: Id
    relation: Label
    carries_premise: bool
    retires_as: str | None


class Graph(Bounded):
    root: Id | None
    nodes: list[Node]
    edges: list[Edge]


class Change(Card):
    change: str
    author: Label
    at: str
    commit: Label | None = None
    was: dict[str, Line] = {}
    retires: list[Line] = []
    diff: Prose | None = None


class Blame(Shape):
    lines: str
    author: Label
    at: str
    commit: Label | None = None


class History(Bounded):
    changes: list[Change]
    blame: list[Blame] = []


class Finding(Shape):
    check: str
    severity: str
    project: str | None = None
    subject: Line
    line: int | None = None
    detail: Excerpt
    remedy: Line


class Findings(Bounded):
    findings: list[Finding]
