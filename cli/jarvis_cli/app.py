"""Puts the commands together, in the order and the groups of `jarvis --help`."""

import io
import sys
from collections.abc import Callable
from typing import Annotated

import typer

from jarvis_cli import help_pages
from jarvis_cli.commands import (
    branches,
    check,
    connection,
    db,
    doctor,
    embed,
    export,
    fleet,
    graph,
    guard,
    handoff,
    history,
    mcp,
    memories,
    modules,
    new,
    notes,
    packs,
    projects,
    providers,
    search,
    setup,
    skills,
    spine,
    sync,
    tokens,
    trees,
    vocab,
    workflows,
)
from jarvis_cli.failure import reported
from jarvis_hooks.dialects.agents import DIALECTS
from jarvis_hooks.dispatch import HOOKS

app = typer.Typer(
    name="jarvis",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    cls=help_pages.Group,
    context_settings={"help_option_names": ["--help", "-h"], "max_content_width": 100},
)


def hook(
    name: Annotated[str, typer.Argument(help=", ".join(HOOKS))],
    agent: Annotated[str, typer.Option(help=", ".join(DIALECTS))] = "claude",
) -> None:
    """What a coding agent runs: its event on stdin, its envelope on stdout."""
    # Here for `--help` only: the entry point hands hooks over before typer is imported.


_COMMANDS: dict[str, list[Callable[..., None]]] = {
    "Every day": [setup.init, new.new, search.search, memories.show_memory, memories.rules],
    "Memories and their history": [
        memories.list_memories,
        history.blame,
        history.log,
        sync.sync,
        export.export,
        embed.embed,
    ],
    "What rests on what": [check.check, trees.why, trees.impact],
    "This machine": [
        *(spine.status, doctor.doctor, spine.up, spine.down),
        *(connection.connect_to, connection.config, setup.uninstall, hook, mcp.mcp),
    ],
}
_GROUPS = {
    "What rests on what": [graph.app, vocab.app],
    "Work in progress": [
        *(handoff.app, notes.app, modules.app, branches.app),
        *(fleet.agents_app, fleet.message_app),
    ],
    "Rules that hold": [guard.app, workflows.app, providers.app, packs.app, skills.app],
    "For the database's owner": [projects.app, tokens.workspace_app, tokens.token_app, db.app],
}

# `jarvis search df -h` looks for that flag.
_FLAGS_ARE_WORDS = {"ignore_unknown_options": True, "help_option_names": ["--help"]}

for panel, commands in _COMMANDS.items():
    for command in commands:
        app.command(
            command.__name__.partition("_")[0],
            cls=help_pages.Command,
            rich_help_panel=panel,
            context_settings=_FLAGS_ARE_WORDS if command is search.search else None,
        )(command)
for panel, groups in _GROUPS.items():
    for group in groups:
        for registered in group.registered_commands:
            registered.cls = help_pages.Command
        app.add_typer(
            group,
            cls=help_pages.Group,
            rich_help_panel=panel,
            no_args_is_help=not group.registered_callback,
        )


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"jarvis {version('jarvis-spine')}")
        raise typer.Exit


@app.callback()
def main(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """A team's rules and decisions: written in git, kept in Postgres, read by every agent."""


def run(arguments: list[str]) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    if arguments[:1] == ["help"]:
        arguments = [*arguments[1:], "--help"]
    elif arguments == ["search", "-h"]:
        arguments = ["search", "--help"]
    with reported():
        app(arguments, prog_name="jarvis")
