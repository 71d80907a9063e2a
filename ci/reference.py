"""Writes docs/commands.md and docs/sql.md from the commands and the database themselves."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from typer.main import get_command

from jarvis_cli.app import app
from jarvis_cli.help_pages import in_usage, shown_arguments
from jarvis_core.direct import database
from jarvis_core.settings import SETTINGS

DOCS = Path(__file__).resolve().parent.parent / "docs"

_COMMANDS_OPENING = """\
# Commands

<!-- Written by `make contract`. -->

Every command takes `--json`. Results go to stdout, and progress and errors to stderr. Nothing
prompts without a terminal. The exit status is 0 when done, 1 for refused input or errors found,
2 for wrong usage and 3 for a spine that cannot be reached. Agent hooks always exit 0.
"""
_SQL_OPENING = """\
# SQL API

<!-- Written by `make contract`. -->

Each function takes named arguments and returns one `jsonb` value. Call it as
`select api.rules(project => 'shop')`, or as `POST /rpc/rules` with a JSON body and
`Content-Profile: api`. A refusal has SQLSTATE `PT4xx`, which is also its HTTP status. Roles nest:
a writer may call what an agent may, and an agent what a reader may.
"""
_FUNCTIONS = """
    select proname, pg_get_function_arguments(oid), obj_description(oid), coalesce((
        select name from unnest(array['reader', 'agent', 'writer', 'oauth'])
            with ordinality as roles (name, place)
        where has_function_privilege('jarvis_' || name, proc.oid, 'execute')
        order by place limit 1), 'owner')
    from pg_proc as proc
    where pronamespace = 'api'::regnamespace and proname not like 'embedding%' order by proname
"""


def commands() -> str:
    settings = [
        "\n## Settings\n\n| Name | Default | What it is |\n|---|---|---|",
        *(f"| `{name}` | {each.default} | {each.about} |" for name, each in SETTINGS.items()),
    ]
    return "\n".join([_COMMANDS_OPENING, *_describe("jarvis", get_command(app)), *settings, ""])


def _describe(name: str, command: Any) -> Iterator[str]:
    inner = getattr(command, "commands", {})
    if not inner or command.invoke_without_command:
        arguments = shown_arguments(command)
        words = map(in_usage, arguments)
        yield f"### `{' '.join([name, *words])}`\n\n{command.help}\n"
        rows = [
            f"- `{p.metavar or p.name.upper() if p in arguments else _flags(p)}` {p.help}"
            for p in command.params
            if p.help and p.opts != ["--json"]
        ]
        yield from [*rows, ""] if rows else ()
    for word, each in inner.items():
        yield from _describe(f"{name} {word}", each)


def _flags(option: Any) -> str:
    return ", ".join(option.opts + option.secondary_opts)


def sql(database_url: str) -> str:
    with database(database_url) as connection:
        functions = connection.execute(_FUNCTIONS).fetchall()
    parts = [_SQL_OPENING]
    for role in ("reader", "agent", "writer", "oauth", "owner"):
        parts.append(f"## For the {'MCP server’s sign-in' if role == 'oauth' else role}\n")
        parts += [
            f"### `{name}`\n\n{comment}\n" + (f"\n`{arguments}`\n" if arguments else "")
            for name, arguments, comment, least in functions
            if least == role
        ]
    return "\n".join(parts)
