"""`why` and `impact`."""

from collections import defaultdict
from typing import Annotated, Literal

import typer

from jarvis_cli.here import as_target, current_project
from jarvis_cli.options import Json, Project, Target
from jarvis_cli.output import flow, place, say, show, standing, tell
from jarvis_core.client import connect
from jarvis_core.errors import UsageError
from jarvis_core.rows.code import CitingLine
from jarvis_core.rows.graph import TreeNode
from jarvis_core.rows.memories import Shown

_Way = Literal["why", "impact"]
Depth = Annotated[
    int | None, typer.Option(metavar="N", min=1, max=10**6, help="At most N links from TARGET.")
]


def why(
    target: Target, depth: Depth = None, project: Project = None, as_json: Json = False
) -> None:
    """Show what a memory rests on."""
    _walk("why", target, depth, project, as_json)


def impact(
    target: Target,
    depth: Depth = None,
    project: Project = None,
    as_json: Json = False,
    code: Annotated[
        bool, typer.Option("--code", help="List the lines of the repository that cite it.")
    ] = False,
) -> None:
    """Show what rests on a memory, and would be stale if it were reversed."""
    if code and depth:
        raise UsageError("--code lists lines, which have no depth.", "Leave out --depth.")
    if code:
        _citing_code(current_project(project, target), as_target(target), as_json)
    else:
        _walk("impact", target, depth, project, as_json)


def _citing_code(project: str, target: str, as_json: bool) -> None:
    lines = connect().call("citing_code", project=project, target=target)
    show(lines, as_json, _list_lines)


def _list_lines(lines: list[CitingLine]) -> None:
    for each in lines:
        say(f"{each['path']}:{each['line']}")
    if not lines:
        tell("No line of the repository cites it.")


def _walk(way: _Way, target: str, depth: int | None, project: str | None, as_json: bool) -> None:
    client = connect()
    address = {"project": current_project(project, target), "target": as_target(target)}
    nodes = client.call(way, **address, depth=depth)
    show(nodes, as_json, lambda _: _draw(client.call("show", **address), nodes, way))


def _draw(root: Shown, nodes: list[TreeNode], way: _Way) -> None:
    children: defaultdict[int | str, list[TreeNode]] = defaultdict(list)
    for child in nodes:
        children[child["parent"]].append(child)
    # A stack rather than recursion: a chain of premises can be thousands long.
    waiting: list[tuple[Shown | TreeNode, str, str, str]] = [(root, "", "", "")]
    while waiting:
        node, via, branch, indent = waiting.pop()
        status = standing(node)
        words = f"{via}{place(node, root['project'])}"
        words += f" · {node['title']}" if node["title"] != node.get("name") else ""
        style = "bold" if node is root else ""
        if status in ("stale", "proposed"):
            words, style = f"{words} [{status}]", "yellow"
        elif status != "active":
            fate = (node["warning"] or status).removeprefix("This was ").rstrip(".")
            words, style = f"{words} [{fate}]", "magenta"
        flow(words, style, branch, hang=indent + ("│ " if children[node["id"]] else "  "))
        for index, child in enumerate(reversed(children[node["id"]])):
            fork, trunk = ("├─ ", "│  ") if index else ("└─ ", "   ")
            via = f"{child['via']} " if way == "why" else f"({child['via']}) "
            waiting.append((child, via, indent + fork, indent + trunk))
    if not nodes:
        tell("It rests on nothing." if way == "why" else "Nothing rests on it.")
