"""`search`."""

from difflib import get_close_matches
from typing import Annotated

import typer

from jarvis_cli import options, searching
from jarvis_cli.options import Json, Project
from jarvis_cli.output import tell


def search(
    context: typer.Context,
    query: Annotated[
        list[str],
        typer.Argument(
            help="Words, a question, a path or a flag. After `--`, the options below are words too."
        ),
    ],
    limit: Annotated[
        int, typer.Option(metavar="N", min=1, max=searching.MOST, help="At most N results.")
    ] = searching.LIMIT,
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
    """Find memories and notes."""
    _warn_of_misspelt_options(context, query)
    searching.find(
        query,
        limit=limit,
        branch=branch,
        semantic=semantic,
        all_projects=all_projects,
        project=project,
        as_json=as_json,
        tier=tier,
        type=type,
        topic=topic,
        module=module,
        ref=ref,
    )


def _warn_of_misspelt_options(context: typer.Context, query: list[str]) -> None:
    known = [name for each in context.command.params for name in each.opts if name[0] == "-"]
    for word in query:
        near = get_close_matches(word.partition("=")[0], known, n=1, cutoff=0.8)
        if near and word not in known:
            tell(f'jarvis: warning: searching for the word "{word}". Did you mean {near[0]}?')
