"""What `jarvis search` does."""

from __future__ import annotations

from typing import TYPE_CHECKING

from jarvis_cli.here import branch_here, current_project, module_here
from jarvis_cli.output import count, flow, place, say, show, standing, tell, warn, words_of
from jarvis_core.client import Client, connect

if TYPE_CHECKING:
    from jarvis_core.rows.memories import Hit

LIMIT, MOST = 10, 1000  # results


def find(
    query: list[str],
    *,
    limit: int = LIMIT,
    branch: str | None = None,
    semantic: bool = False,
    all_projects: bool = False,
    project: str | None = None,
    as_json: bool = False,
    **filters: str | None,
) -> None:
    home = None if all_projects else current_project(project)
    client, words = connect(), " ".join(query)
    hits = client.call(
        "search",
        query=words,
        project=home,
        max_results=limit,
        branch=branch,
        all_projects=all_projects,
        module_in_use=home and module_here(home),
        working_branch=home and branch_here(home),
        **filters,
        **(_meaning(client, words, home) if semantic else {}),
    )
    show(hits, as_json, lambda _: _results(hits, home))


def _meaning(client: Client, words: str, home: str | None) -> dict[str, object]:
    from jarvis_core import semantic

    arguments = semantic.query_arguments(client, words)
    if waiting := semantic.unembedded(client, home):
        warn(
            f"{count(waiting, 'memory', 'memories')} can be found by words only. "
            "`jarvis embed` catches up."
        )
    return arguments


def _results(hits: list[Hit], home: str | None) -> None:
    if not hits:
        tell("Nothing found.")
    for index, hit in enumerate(hits):
        if index:
            say()
        flow(words_of(hit, hit["title"]), "bold")
        draft = [f"draft on {hit['draft']}"] if hit.get("draft") else []
        facts = [hit["kind"]] if hit.get("note") else [hit["tier"], standing(hit)]
        flow(" · ".join([place(hit, home), *facts, *draft]), "dim", "  ")
        if warning := hit.get("warning"):
            flow(warning, "yellow", "  ")
        for line in _quotes(hit):
            flow(words_of(hit, line), lead="  ", hang="    ")


def _quotes(hit: Hit) -> list[str]:
    """The snippet's lines, without any that repeat the title. If none is left, the description."""
    lines = hit["snippet"].splitlines() or [""]
    fresh = [line for line in lines if line.lstrip("# ").strip() not in ("", hit["title"])]
    return fresh or [each for each in [hit.get("description")] if each and each != hit["title"]]
