"""`search`."""

from typing import Annotated, Any

import typer

from jarvis_cli import options
from jarvis_cli.commands.memories import place
from jarvis_cli.options import Json, Project, current_project
from jarvis_cli.output import say, show, standing, tell
from jarvis_core.client import connect


def search(
    query: Annotated[list[str], typer.Argument(help="Words, or a question.")],
    limit: Annotated[int, typer.Option(min=1, max=1000, help="How many results at most.")] = 10,
    tier: options.Tier = None,
    type: options.Type = None,
    topic: options.Topic = None,
    module: options.Module = None,
    ref: options.Ref = None,
    branch: options.Branch = None,
    all_projects: options.AllProjects = False,
    project: Project = None,
    as_json: Json = False,
) -> None:
    """Find memories by their words."""
    home = None if all_projects else current_project(project)
    filters = {"tier": tier, "type": type, "topic": topic, "module": module, "ref": ref}
    hits = connect().call(
        "search",
        query=" ".join(query),
        project=home,
        max_results=limit,
        branch=branch,
        all_projects=all_projects,
        **filters,
    )
    show(hits, as_json, lambda _: _results(hits, home))


def _results(hits: list[dict[str, Any]], home: str | None) -> None:
    if not hits:
        tell("Nothing found.")
    for index, hit in enumerate(hits):
        say("\n" * bool(index) + hit["title"], "bold")
        draft = [f"draft on {hit['draft']}"] if hit.get("draft") else []
        say("  " + " · ".join([place(hit, home), hit["tier"], standing(hit), *draft]), "dim")
        if hit.get("warning"):
            say(f"  {hit['warning']}", "yellow")
        for line in hit["snippet"].splitlines():
            say(f"  {line}")
