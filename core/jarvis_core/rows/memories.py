"""Memories as they are listed, shown, found and checked."""

from typing import Any, NotRequired, TypedDict

from jarvis_core.rows.notes import PromotedTo, Retirement


class Card(TypedDict):
    """What every listing says of a memory, a draft, a note or a graph node."""

    project: str
    kind: str
    title: str
    description: str
    status: str
    stale: bool
    warning: NotRequired[str | None]
    # A node that no file states has these two, and none of the keys after them.
    name: NotRequired[str]
    observations: NotRequired[list[str]]
    path: NotRequired[str]
    tier: NotRequired[str]
    type: NotRequired[str]
    topic: NotRequired[str]
    module: NotRequired[str | None]
    refs: NotRequired[list[str]]
    paths: NotRequired[list[str]]  # the globs of its scope
    source: NotRequired[str]


class Listed(Card):
    id: NotRequired[int]  # a draft has none
    draft: NotRequired[str]  # the draft's branch


class Rule(Card):
    id: int


class RuleWithBody(Rule):
    body: str


class Found(Card):
    """A card from `search` or `show`, which find notes too."""

    author: NotRequired[str]
    at: NotRequired[str]
    # Only for a note.
    note: NotRequired[bool]
    key: NotRequired[str]
    teammate: NotRequired[bool]
    branches: NotRequired[list[str]]
    story_of: NotRequired[str | None]
    promoted_to: NotRequired[PromotedTo | None]
    retired: NotRequired[Retirement | None]
    # Only from the `mcp_` functions: where the file is published from.
    remote: NotRequired[str | None]
    branch: NotRequired[str | None]


class Hit(Found):
    id: NotRequired[int | str]  # text for a note; a draft has none
    draft: NotRequired[str]
    score: float
    imported: NotRequired[bool]  # a node from `graph import`, which has no file
    snippet: str


class Link(TypedDict):
    relation: str
    target: str
    line: NotRequired[int]
    # A past version has neither of these.
    inbound: NotRequired[bool]
    path: NotRequired[str | None]  # None if the target does not exist


class Shown(Found):
    id: int | str
    body: str
    links: list[Link]
    commit: NotRequired[str | None]
    url: NotRequired[str | None]
    verified: NotRequired[str | None]
    verify_every: NotRequired[int | None]
    guards: NotRequired[dict[str, list[str]]]
    extra: NotRequired[dict[str, Any]]  # the frontmatter that Jarvis does not read


class Exported(TypedDict):
    id: int
    path: str
    body: str
    folder: str | None
    source: int
    keys: dict[str, Any]  # the frontmatter


class Finding(TypedDict):
    check: str
    severity: str
    project: str | None
    subject: str
    line: int | None
    detail: str
    remedy: str
    new: NotRequired[bool]  # in a preview: whether the previewed change causes it


class MemoryText(TypedDict):
    id: int
    title: str
    description: str
    body: str
    digest: str


class Unembedded(TypedDict):
    total: int
    memories: list[MemoryText]


class SavedEmbeddings(TypedDict):
    saved: int
