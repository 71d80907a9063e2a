"""Mermaid diagrams, in which an author's text stays text."""

from __future__ import annotations

import re
from itertools import groupby
from typing import TYPE_CHECKING

from jarvis_core.vocabulary import RETIRED

if TYPE_CHECKING:
    from jarvis_core.rows.graph import Graph

_STYLES = (
    "classDef retired stroke-dasharray:4 3,color:#888,fill:#eee,stroke:#888",
    "classDef stale stroke-width:3px,color:#000,fill:#ffe9b3,stroke:#c77700",
)


def text(words: str) -> str:
    """Every sign that Mermaid, HTML or Markdown could act on becomes an entity code."""
    return re.sub(r"[^\w ,./-]|_", lambda sign: f"#{ord(sign[0])};", " ".join(words.split()))


def flowchart(graph: Graph) -> str:
    lines = []
    for node in graph["nodes"]:
        is_retired = node["status"] in RETIRED
        style = ":::retired" if is_retired else ":::stale" if node["stale"] else ""
        standing = "stale" if node["stale"] else node["status"]
        note = "" if standing == "active" else f" ({standing})"
        lines.append(f'n{node["id"]}["{text(node["title"][:120])}{note}"]{style}')
    for edge in graph["edges"]:
        arrow = "==>" if edge["retires_as"] else "-->" if edge["carries_premise"] else "-.->"
        lines.append(f'n{edge["from"]} {arrow}|"{edge["relation"]}"| n{edge["to"]}')
    return "\n  ".join(["flowchart BT", *lines, *_STYLES])


def story(events: list[tuple[str, str]]) -> str:
    """Events in order, grouped by day. Mermaid's own timeline has no way to quote a colon."""
    lines: list[str] = []
    for day, same_day in groupby(enumerate(events), lambda numbered: numbered[1][0]):
        steps = [f'  e{number}["{text(words[:160])}"]' for number, (_, words) in same_day]
        lines += [f'subgraph d{len(lines)}["{day}"]', *steps, "end"]
    lines += [f"e{number - 1} --> e{number}" for number in range(1, len(events))]
    return "\n  ".join(["flowchart TB", *lines])
