"""`diff`."""

from typing import Annotated, Literal

import typer

from jarvis_cli.formats import markdown_text
from jarvis_cli.here import current_project
from jarvis_cli.options import Json, Project
from jarvis_cli.output import flow, say, show
from jarvis_cli.reviewing import diff_summary, previewing
from jarvis_cli.reviewing.diff_summary import Part
from jarvis_core import places
from jarvis_core.errors import UsageError
from jarvis_hooks.offline import default_branch
from jarvis_sync.git.repository import Repository


def diff(
    base: Annotated[
        str | None,
        typer.Option(
            metavar="COMMIT", help="What it is merged into; by default, the default branch."
        ),
    ] = None,
    ref: Annotated[str, typer.Option(metavar="COMMIT", help="The branch to merge.")] = "HEAD",
    layout: Annotated[
        Literal["text", "markdown"],
        typer.Option("--format", help="Plain text, or Markdown for a pull request."),
    ] = "text",
    project: Project = None,
    as_json: Json = False,
) -> None:
    """Say what merging a branch changes for agents: rules, guards, findings, governed code."""
    repo, home = Repository.here(), current_project(project)
    found = previewing.difference(repo, home, base or _default_branch(repo), ref)
    result = {
        "changes": found.changes,
        "settings": found.settings,
        "findings": found.findings,
        "governing": found.governing,
    }
    parts = diff_summary.parts(found, home)
    if layout == "markdown":
        show(result, as_json, lambda _: _as_markdown(parts, found.notices))
    else:
        show(result, as_json, lambda _: _as_text(parts))


def _default_branch(repo: Repository) -> str:
    git_folders = places.git_folders(str(repo.root))
    found = git_folders and default_branch.of(str(repo.root), git_folders)
    if not found or found["ref"] == "HEAD":
        raise UsageError("This clone has no default branch.", "Fetch it, or name one with --base.")
    return found["commit"]


def _as_text(parts: list[Part]) -> None:
    if not parts:
        say(diff_summary.NOTHING)
    for index, part in enumerate(parts):
        say("\n" * bool(index) + part.heading, "bold red" if part.is_urgent else "bold")
        for item in part.items:
            flow(" ".join(f"{item.place} · {item.text}".split()), lead="  ", hang="      ")
            for detail in item.details:
                flow(" ".join(detail.split()), "dim", lead="    - ")
        if part.left_out:
            say(f"  … and {part.left_out:,} more: --json lists all.", "dim")


def _as_markdown(parts: list[Part], notices: list[str]) -> None:
    say("## What this changes for agents")
    for remark in notices if parts else [*notices, diff_summary.NOTHING]:
        say(f"\n{markdown_text.prose(remark)}")
    for part in parts:
        say(f"\n### {part.heading}\n")
        for item in part.items:
            say(f"- {markdown_text.code(item.place)} · {markdown_text.prose(item.text)}")
            for detail in item.details:
                say(f"  - {markdown_text.prose(detail)}")
        if part.left_out:
            say(f"- … and {part.left_out:,} more: `jarvis diff --json` lists all.")
