"""Puts the commands together, in the order and the groups of `jarvis --help`.

A command is imported only when it is needed, since loading them all takes longer than most run.
"""

import io
import pkgutil
import sys
from typing import Annotated, Any

import typer

from jarvis_cli import help_pages
from jarvis_cli.failure import reported

# Each command's function, or the Typer of its subcommands, in `jarvis_cli.commands`.
_PANELS = {
    "Start here": {
        "init": "setup:init",
        "adopt": "adopt:adopt",
        "new": "new:new",
        "search": "search:search",
        "check": "check:check",
        "doctor": "doctor:doctor",
    },
    "Memories and their history": {
        "show": "memories:show_memory",
        "list": "memories:list_memories",
        "rules": "memories:rules",
        "recall": "recall:recall",
        "blame": "history:blame",
        "log": "history:log",
        "stats": "stats:stats",
        "sync": "sync:sync",
        "export": "export:export",
        "embed": "embed:embed",
    },
    "What rests on what": {
        "why": "trees:why",
        "impact": "trees:impact",
        "diff": "diff:diff",
        "graph": "graph:app",
        "vocab": "vocab:app",
    },
    "Guards and procedures": {
        "guard": "guard:app",
        "workflow": "workflows:app",
        "provider": "providers:app",
        "pack": "packs:app",
        "skill": "skills:app",
    },
    "Work in progress": {
        "start": "start:start",
        "handoff": "handoff:app",
        "note": "notes:app",
        "module": "modules:app",
        "branch": "branches:app",
        "agents": "fleet:agents_app",
        "message": "fleet:message_app",
    },
    "A team's spine": {
        "serve": "serve:serve",
        "connect": "connect:connect_to",
        "token": "tokens:token_app",
        "project": "projects:app",
        "workspace": "tokens:workspace_app",
    },
    "This machine": {
        "status": "spine:status",
        "up": "spine:up",
        "down": "spine:down",
        "config": "config:config",
        "db": "db:app",
        "uninstall": "setup:uninstall",
    },
    "What agents run": {
        "hook": "hook:hook",
        "mcp": "mcp:mcp",
    },
}
# `jarvis search df -h` looks for that flag.
_FLAGS_ARE_WORDS = {"ignore_unknown_options": True, "help_option_names": ["--help"]}


class _Program(help_pages.Group):
    def __init__(self, **options: Any) -> None:
        """Typer would list every command that has subcommands after those that have none."""
        super().__init__(**options)
        names = (name for commands in _PANELS.values() for name in commands)
        self.commands = {name: self.commands[name] for name in names if name in self.commands}
        help_pages.arrange(self)


def build(only: str | None = None) -> typer.Typer:
    """The program with just this command. Any other word gives all, for help and suggestions."""
    app = typer.Typer(
        name="jarvis",
        callback=main,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        cls=_Program,
        context_settings={"help_option_names": ["--help", "-h"], "max_content_width": 100},
    )
    every = [(name, panel) for panel, commands in _PANELS.items() for name in commands]
    for name, panel in [each for each in every if each[0] == only] or every:
        _add(app, name, panel)
    return app


def _add(app: typer.Typer, name: str, panel: str) -> None:
    command = pkgutil.resolve_name(f"jarvis_cli.commands.{_PANELS[panel][name]}")
    if isinstance(command, typer.Typer):
        for registered in command.registered_commands:
            registered.cls = help_pages.Command
        app.add_typer(
            command,
            name=name,
            cls=help_pages.Group,
            rich_help_panel=panel,
            no_args_is_help=not command.registered_callback,
        )
    else:
        app.command(
            name,
            cls=help_pages.Command,
            rich_help_panel=panel,
            context_settings=_FLAGS_ARE_WORDS if name == "search" else None,
        )(command)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"jarvis {version('jarvis-spine')}")
        raise typer.Exit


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
        build(only=arguments[0] if arguments else None)(arguments, prog_name="jarvis")
