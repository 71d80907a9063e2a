"""`graph view`: the page that chat clients show, as a file."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated, Literal, TypedDict

import typer

from jarvis_cli.options import Json, Project, as_target, current_project
from jarvis_cli.output import count, progress_bar, say, show, tell
from jarvis_core.client import Client, connect
from jarvis_core.errors import JarvisError, NotFoundError, UsageError
from jarvis_core.rows.graph import Node
from jarvis_mcp.widget import page

# Characters of each body. With 200 nodes, this keeps the file to a few megabytes.
LONGEST_BODY = 12_000


class _Written(TypedDict):
    path: str
    nodes: int
    edges: int
    truncated: bool


def view(
    target: Annotated[
        str | None, typer.Argument(help="Start from this memory or node; by default, show all.")
    ] = None,
    direction: Annotated[
        Literal["around", "why", "impact"],
        typer.Option(help="Every link of TARGET, what it rests on, or what rests on it."),
    ] = "around",
    depth: Annotated[
        int | None, typer.Option(min=1, max=100, help="At most this many links from TARGET.")
    ] = None,
    output: Annotated[
        Path, typer.Option("--output", "-o", dir_okay=False, help="The file to write.")
    ] = Path("jarvis-graph.html"),
    project: Project = None,
    as_json: Json = False,
) -> None:
    """Draw the graph as one HTML file, which needs no server and no network."""
    if target is None and (direction != "around" or depth is not None):
        raise UsageError("--direction and --depth need a TARGET.", "Name one, or leave them out.")
    home = current_project(project, target)
    if not output.parent.is_dir():
        raise JarvisError(f"There is no folder {output.parent}.", "Make it, or change --output.")

    client = connect()
    start = None if target is None else as_target(target)
    graph = client.call("graph", project=home, target=start, direction=direction, depth=depth)
    nodes = _with_bodies(client, graph["nodes"])
    output.write_text(page({**graph, "nodes": nodes}), encoding="utf-8")

    written: _Written = {
        "path": str(output.absolute()),
        "nodes": len(graph["nodes"]),
        "edges": len(graph["edges"]),
        "truncated": graph["truncated"],
    }
    show(written, as_json, _report)


def _with_bodies(client: Client, nodes: list[Node]) -> list[dict[str, object]]:
    drawn = []
    with progress_bar("Reading memories") as report:
        for done, node in enumerate(nodes, 1):
            drawn.append(dict(node))
            # A memory that was deleted a moment ago is drawn with only its description.
            with suppress(NotFoundError):
                memory = client.call("show", project=node["project"], target=f"id:{node['id']}")
                body = memory["body"]
                drawn[-1] |= {"body": body[:LONGEST_BODY], "body_cut": len(body) > LONGEST_BODY}
            report(done, len(nodes))
    return drawn


def _report(written: _Written) -> None:
    drawn = f"{count(written['nodes'], 'node')} and {count(written['edges'], 'edge')}"
    tell(f"Drew {drawn}. Open this file in a browser:")
    say(written["path"])
    if written["truncated"]:
        tell("Some nodes did not fit. To see others, name a TARGET or a smaller --depth.")
