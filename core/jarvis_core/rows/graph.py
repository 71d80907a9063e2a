"""Nodes, edges and the vocabulary."""

from typing import Any, NotRequired, TypedDict

from jarvis_core.rows.memories import Card


class Node(Card):
    id: int
    depth: int | None


class TreeNode(Node):
    parent: int
    via: str  # the relation between the node and its parent


Edge = TypedDict(
    "Edge",
    {"from": int, "to": int, "relation": str, "carries_premise": bool, "retires_as": str | None},
)


class Graph(TypedDict):
    root: int | None
    nodes: list[Node]
    edges: list[Edge]
    truncated: bool


class NodeWithText(Card):
    id: int
    body: str
    body_cut: bool
    targets: dict[str, int]  # the node that each of its links leads to
    # Only for a memory.
    url: NotRequired[str | None]
    verified: NotRequired[str | None]
    verify_every: NotRequired[int | None]
    guards: NotRequired[dict[str, list[str]]]
    extra: NotRequired[dict[str, Any]]


class GraphView(TypedDict):
    root: int | None
    nodes: list[NodeWithText]
    edges: list[Edge]
    truncated: bool
    others: list[NodeWithText]  # not in the picture
    other_edges: list[Edge]


class ImportOutcomes(TypedDict):
    adopted: list[str]
    nodes: list[str]
    edges: list[str]


class Term(TypedDict):
    name: str
    description: str
    built_in: bool
    # Only for a relation.
    carries_premise: NotRequired[bool]
    retires_as: NotRequired[str | None]


class Terms(TypedDict):
    kinds: list[Term]
    relations: list[Term]


class AddedTerm(TypedDict):
    sort: str
    name: str
    added: bool
