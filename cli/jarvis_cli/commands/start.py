"""`start`."""

import sys
from typing import Annotated

import typer

from jarvis_cli.here import project_here
from jarvis_cli.opening import launch, listing, picking, terminals
from jarvis_cli.opening.terminals import Terminal
from jarvis_cli.options import Json
from jarvis_cli.output import show, tell, warn
from jarvis_core.errors import JarvisError, UsageError
from jarvis_hooks.dialects.agents import DIALECTS

_NONE = ("No project has been used on this machine yet.", "Run `jarvis init` in a repository.")


def start(
    names: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="NAME", help="A part of a name, a number or a folder. With none, it lists them."
        ),
    ] = None,
    agent: Annotated[
        str | None,
        typer.Option(help=f"One of {', '.join(DIALECTS)}; by default, the one last used there."),
    ] = None,
    here: Annotated[
        bool, typer.Option("--here", help="In this terminal, as is usual for one project.")
    ] = False,
    tmux: Annotated[bool, typer.Option("--tmux", help="In a tmux window each.")] = False,
    wt: Annotated[bool, typer.Option("--wt", help="In a Windows Terminal tab each.")] = False,
    only_print: Annotated[
        bool, typer.Option("--print", help="Print the command, and run nothing.")
    ] = False,
    prompt: Annotated[
        str | None,
        typer.Option(
            metavar="TEXT", help="The first prompt; by default, one that resumes the work."
        ),
    ] = None,
    as_json: Json = False,
) -> None:
    """Open projects of this machine in their agent, and resume the work."""
    flags: dict[Terminal, bool] = {"here": here, "tmux": tmux, "wt": wt}
    asked = [terminal for terminal, is_set in flags.items() if is_set]
    if len(asked) > 1:
        raise UsageError("--here, --tmux and --wt exclude each other.", "Give one of them.")
    if agent is not None and (agent := agent.lower()) not in DIALECTS:
        raise UsageError(f'Jarvis cannot start "{agent}".', f"Use {', '.join(DIALECTS)}.")
    if not (picked := _pick(names, as_json=as_json)):
        return
    terminal = asked[0] if asked else "here" if len(picked) == 1 else terminals.at_hand()
    if terminal == "here" and len(picked) > 1:
        raise UsageError("One terminal holds one agent.", "Name one project, or leave out --here.")

    opening = launch.RESUME if prompt is None else prompt
    launches = [launch.of(entry, agent, opening) for entry in picked]
    line = terminals.command_line(terminal, launches)
    opened = [
        {"project": each.project, "path": each.path, "agent": each.agent, "arguments": each.words}
        for each in launches
    ]
    result = {"terminal": terminal, "command": line, "projects": opened}
    show(result, as_json, lambda _: print(line) if only_print else None)
    if not only_print:
        terminals.open_in(terminal, launches)


def _pick(names: list[str] | None, *, as_json: bool) -> list[listing.Entry]:
    """Empty if the list was printed instead."""
    listed = listing.entries()
    # Recording a folder that is listed already would change the numbers that the person has seen.
    if not listing.has_this_folder(listed) and _is_in_a_project():
        listed = listing.entries()
    if names:
        if not listed:
            raise JarvisError(*_NONE)
        return picking.meant(names, listed)
    listing.add_where_work_stopped(listed)
    if listed and sys.stdin.isatty() and sys.stdout.isatty() and not as_json:
        return picking.ask(listed)
    show(
        listed, as_json, lambda _: listing.print_table(listed) if listed else tell(" ".join(_NONE))
    )
    return []


def _is_in_a_project() -> bool:
    """Also adds this checkout to the list. A broken project file must not hide the others."""
    try:
        return project_here() is not None
    except JarvisError as error:
        warn(str(error))
        return False
