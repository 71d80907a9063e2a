"""`graph import` and `graph export`."""

import sys
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from jarvis_cli.commands import graph_view
from jarvis_cli.formats import mermaid
from jarvis_cli.here import current_project
from jarvis_cli.options import Json, Project
from jarvis_cli.output import json_text, progress_bar, say, show, tell
from jarvis_cli.publishing.sync_report import tell_warnings
from jarvis_core.client import connect
from jarvis_sync.exchange import graph_file
from jarvis_sync.publishing.publish import WRITE_SECONDS
from jarvis_sync.reading.problems import Problem

app = typer.Typer(name="graph", help="Import, export and view the graph.")
app.command()(graph_view.view)

_KEY_ORDER = ("type", "sort", "name", "kind", "from", "relation", "to")


@app.command("import")
def import_graph(
    file: Annotated[
        Path, typer.Argument(help="From `graph export`, or an MCP memory.jsonl; - reads stdin.")
    ],
    adopt: Annotated[
        bool, typer.Option("--adopt", help="Add unknown kinds and relations to the vocabulary.")
    ] = False,
    project: Project = None,
    as_json: Json = False,
) -> None:
    """Add nodes and edges that no memory file states."""
    is_stdin = str(file) == "-"
    origin = "stdin" if is_stdin else file.name
    with (
        sys.stdin.buffer if is_stdin else file.open("rb") as data,
        progress_bar("Importing") as progress,
    ):
        report = graph_file.import_graph(
            connect(), current_project(project), origin, data, adopt=adopt, progress=progress
        )
    tell_warnings([Problem(**row) for row in report["warnings"]])
    for row in report["left_out"]:
        tell(str(Problem(row["path"], row["line"], f"left out: {row['message']}.")))
    show(report, as_json, _summary)


@app.command("export")
def export_graph(
    form: Annotated[
        Literal["jsonl", "mermaid"], typer.Option("--format", help="JSON Lines, or a flowchart.")
    ] = "jsonl",
    project: Project = None,
    as_json: Json = False,
) -> None:
    """Print the project's graph, as JSON Lines that `graph import` reads, or as Mermaid."""
    client, home = connect().within(WRITE_SECONDS), current_project(project)
    if form == "mermaid":
        graph = client.call("graph", project=home)
        if graph["truncated"]:
            tell(f"Only the {len(graph['nodes'])} most telling nodes are drawn.")
        show({"mermaid": mermaid.flowchart(graph)}, as_json, lambda made: say(made["mermaid"]))
    else:
        show(client.call("export_graph", project=home), as_json, _lines)


def _lines(records: list[dict[str, Any]]) -> None:
    for record in records:
        print(json_text({key: record[key] for key in _KEY_ORDER if key in record} | record))


def _summary(report: graph_file.ImportReport) -> None:
    for key in ("nodes", "edges"):
        counts = ", ".join(f"{n:,} {outcome}" for outcome, n in report[key].items() if n)
        say(f"{key.capitalize()}: {counts or 'none'}.")
    if report["left_out"]:
        say(f"Left out: {len(report['left_out']):,}.")
    if report["adopted"]:
        say(f"Added to the vocabulary: {', '.join(report['adopted'])}.")
