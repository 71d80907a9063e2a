"""`graph view`: the page that chat clients show, as a file."""

from pathlib import Path
from typing import Annotated, Literal, TypedDict

import typer

from jarvis_cli.here import as_target, current_project
from jarvis_cli.options import Json, Project
from jarvis_cli.output import count, progress_bar, say, show, tell
from jarvis_core.client import connect
from jarvis_core.errors import JarvisError, UsageError
from jarvis_mcp.widget import page

LONGEST_BODY = 100_000  # characters


class _Written(TypedDict):
    path: str
    nodes: int
    edges: int
    truncated: bool
    held: int  # the nodes whose text is in the file, drawn at first or not


def view(
    target: Annotated[
        str | None, typer.Argument(help="Start from this memory or node; by default, draw all.")
    ] = None,
    direction: Annotated[
        Literal["around", "why", "impact"],
        typer.Option(help="Every link of TARGET, what it rests on, or what rests on it."),
    ] = "around",
    depth: Annotated[
        int | None, typer.Option(metavar="N", min=1, max=100, help="At most N links from TARGET.")
    ] = None,
    output: Annotated[
        Path,
        typer.Option("--output", "-o", metavar="FILE", dir_okay=False, help="The file to write."),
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

    start = None if target is None else as_target(target)
    with progress_bar("Drawing") as progress:
        progress(0, None)
        graph = connect().call(
            "graph_view",
            project=home,
            target=start,
            direction=direction,
            depth=depth,
            longest_body=LONGEST_BODY,
        )
        output.write_text(page(graph, progress), encoding="utf-8")

    written: _Written = {
        "path": str(output.absolute()),
        "nodes": len(graph["nodes"]),
        "edges": len(graph["edges"]),
        "truncated": graph["truncated"],
        "held": len(graph["nodes"]) + len(graph["others"]),
    }
    show(written, as_json, _report)


def _report(written: _Written) -> None:
    drawn = f"{count(written['nodes'], 'node')} and {count(written['edges'], 'edge')}"
    tell(f"Drew {drawn}. Open this file in a browser:")
    say(written["path"])
    if more := written["held"] - written["nodes"]:
        tell(f"It also holds the text of {more} more, which its search and its links reach.")
