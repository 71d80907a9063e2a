"""`search`."""

from difflib import get_close_matches
from typing import Annotated

import typer

from jarvis_cli import options
from jarvis_cli.commands.memories import place, words_of
from jarvis_cli.options import Json, Project, branch_here, current_project, module_here
from jarvis_cli.output import count, flow, say, show, standing, tell
from jarvis_core.client import Client, connect
from jarvis_core.rows.memories import Hit


def search(
    context: typer.Context,
    query: Annotated[list[str], typer.Argument(help="Words, a question, a path or a flag.")],
    limit: Annotated[int, typer.Option(min=1, max=1000, help="How many results at most.")] = 10,
    tier: options.Tier = None,
    type: options.Type = None,
    topic: options.Topic = None,
    module: options.Module = None,
    ref: options.Ref = None,
    branch: options.Branch = None,
    semantic: Annotated[
        bool, typer.Option("--semantic", help="By meaning too, once `jarvis embed` has run.")
    ] = False,
    all_projects: options.AllProjects = False,
    project: Project = None,
    as_json: Json = False,
) -> None:
    """Find memories and notes. After `--`, this command's own options are words too."""
    _warn_of_misspelt_options(context, query)
    home = None if all_projects else current_project(project)
    filters = {"tier": tier, "type": type, "topic": topic, "module": module, "ref": ref}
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


def _warn_of_misspelt_options(context: typer.Context, query: list[str]) -> None:
    known = [name for each in context.command.params for name in each.opts if name[0] == "-"]
    for word in query:
        near = get_close_matches(word.partition("=")[0], known, n=1, cutoff=0.8)
        if near and word not in known:
            tell(f'jarvis: warning: searching for the word "{word}". Did you mean {near[0]}?')


def _meaning(client: Client, words: str, home: str | None) -> dict[str, object]:
    from jarvis_core import semantic

    arguments = semantic.query_arguments(client, words)
    if waiting := semantic.unembedded(client, home):
        tell(
            f"jarvis: warning: {count(waiting, 'memory', 'memories')} can be found by words only. "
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
