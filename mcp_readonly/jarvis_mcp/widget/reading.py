"""What the reading panel shows of a memory: its text and its properties, as HTML."""

from collections.abc import Mapping
from typing import Any, TypedDict
from urllib.parse import quote

from jarvis_core.rows.memories import Shown

LONGEST_SHOWN = 200_000  # characters


class Reading(TypedDict):
    html: str
    properties: list[tuple[str, str]]
    cut: bool


def of_shown(shown: Shown) -> Reading:
    """From a result of `api.show`."""
    targets = {
        link["target"]: path if path.startswith("@") else f"@{shown['project']}/{path}"
        for link in shown["links"]
        if (path := link.get("path"))
    }
    body = shown["body"]
    return _reading(shown, body[:LONGEST_SHOWN], targets, cut=len(body) > LONGEST_SHOWN)


def of_node(node: Mapping[str, Any]) -> Reading:
    """From a node of `api.graph_view`."""
    targets = {target: f"id:{id}" for target, id in node.get("targets", {}).items()}
    return _reading(node, node["body"], targets, cut=node.get("body_cut", False))


def _reading(memory: Mapping[str, Any], body: str, targets: dict[str, str], cut: bool) -> Reading:
    from jarvis_sync import rendering  # here, because most MCP servers never need the parser

    def address_of(target: str) -> str | None:
        return f"#node={quote(targets[target], safe='@:/')}" if target in targets else None

    return {
        "html": rendering.render(body, address_of, title=memory.get("title", ""), top_level=3),
        "properties": rendering.properties(memory, address_of),
        "cut": cut,
    }
