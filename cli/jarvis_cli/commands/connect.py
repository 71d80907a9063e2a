"""`connect`."""

import os
import sys
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from jarvis_cli import served_at
from jarvis_cli.commands import setup
from jarvis_cli.options import Json
from jarvis_cli.output import say, show, tell, warn
from jarvis_cli.setting_up.joining import Joining
from jarvis_core import account, limits, settings, this_clone, tie
from jarvis_core.client import Client
from jarvis_core.errors import JarvisError, UnreachableError, UsageError
from jarvis_core.local_state import LocalState
from jarvis_core.postgrest import PostgrestClient
from jarvis_core.project import PROJECT_FILE, Checkout
from jarvis_sync.git.repository import Repository


def connect_to(
    address: Annotated[
        str | None,
        typer.Argument(help="An https:// or postgresql:// address; by default, the environment's."),
    ] = None,
    token: Annotated[str | None, typer.Option(help="The token; - reads stdin.")] = None,
    apikey: Annotated[
        str | None, typer.Option(metavar="KEY", help="The gateway's key, for Supabase.")
    ] = None,
    local: Annotated[bool, typer.Option("--local", help="Go back to the local spine.")] = False,
    as_json: Json = False,
    here: Annotated[bool, typer.Option("--here", help="For this repository only.")] = False,
    unset: Annotated[
        bool, typer.Option("--unset", help="With --here, use the machine's spine again.")
    ] = False,
    with_private: Annotated[
        bool | None,
        typer.Option(
            "--with-private/--without-private",
            help="Whether your handoffs and private files go there too; by default, it asks.",
        ),
    ] = None,
    set_up: Annotated[
        bool, typer.Option("--init/--no-init", help="Set this clone up, if it is not yet.")
    ] = True,
) -> None:
    """Use a team's spine from now on. The address is saved only if the spine answers."""
    checkout = Checkout.of_project(Path.cwd())
    if here and checkout is None:
        raise UsageError(f"{Path.cwd()} is not in a repository.", "Go to one, or leave out --here.")
    if unset:
        if not (checkout and here) or address or local:
            raise UsageError(
                "--unset goes with --here alone.", "Run `jarvis connect --here --unset`."
            )
        return _untie(checkout, as_json)
    if local:
        _save({}, checkout if here else None)
        words = f"{'This repository' if here else 'Jarvis'} uses the local spine again."
        return show({"url": None, "here": here}, as_json, lambda _: say(words))

    client, values = _connection(address, token, apikey, may_reuse=here or with_private is not None)
    # A new token for a clone's own spine must not move the whole machine there.
    here = here or _is_tied_to(values)
    if not here and client.url == served_at.now():  # `serve` would then pass requests to itself
        raise JarvisError(
            f"This machine serves {client.url}, so it needs no token. Nothing was changed.",
            "The line is for a teammate. To try it here, set JARVIS_HOME to a new folder first.",
        )
    try:
        who = client.call("status")
    except UnreachableError as error:  # `jarvis doctor` would look at the spine in use instead
        raise UnreachableError(
            error.message, "Nothing was changed. Check the address, or ask whoever runs the spine."
        ) from None
    joining = None
    try:
        if checkout and (
            joining := Joining.of(Repository(checkout), client, who["role"], here=here)
        ):
            joining.ask(with_private)
    except JarvisError as error:
        if here:
            raise
        joining = None
        warn(f"this repository was not set up. {error}")
    was_local = not settings.is_remote()
    _save(values, checkout if here else None)
    if not as_json:
        scope = "This repository is connected" if here else "Connected"
        say(f"{scope} to {client.url} as {who['principal']}, {who['role']} in {who['workspace']}.")
    if was_local and not here:
        _tell_what_is_left_behind(client)
    if not (checkout and checkout.kept(PROJECT_FILE).exists()) and not joining:
        tell("`jarvis init` sets a repository up for that spine.")
    joined = None
    # If the names differ, something outranks what was saved.
    if checkout and joining and _spine(values) == account.spine_name():
        joined = joining.carry_out(partial(_init, checkout, as_json) if set_up else None)
    result = {"transport": client.transport, "url": client.url, "here": here, "joined": joined}
    return show(result | who, as_json, lambda _: None)


def _init(checkout: Checkout, as_json: bool) -> None:
    with redirect_stdout(sys.stderr if as_json else sys.stdout):
        setup.init(private=this_clone.is_private(checkout))


def _connection(
    address: str | None, token: str | None, apikey: str | None, *, may_reuse: bool
) -> tuple[Client, dict[str, str]]:
    """A client, and the settings that make it."""
    address = address or os.environ.get("JARVIS_URL") or os.environ.get("JARVIS_DATABASE_URL")
    if not address and may_reuse:
        address = settings.get("url") or settings.get("database_url")
        token, apikey = token or settings.get("token"), apikey or settings.get("apikey")
    if not address:
        raise UsageError("No address was given.", "Run `jarvis connect URL --token TOKEN`.")
    timeout = float(settings.get("timeout"))
    if address.startswith(("postgres:", "postgresql:")):
        from jarvis_core.direct import DirectClient

        return DirectClient(address, timeout), {"database_url": address}
    token, apikey = _token(token), apikey or os.environ.get("JARVIS_APIKEY", "")
    client = PostgrestClient(address, token, apikey, timeout)
    return client, {"url": client.url, "token": token, "apikey": apikey}


def _token(given: str | None) -> str:
    token = given or os.environ.get("JARVIS_TOKEN")
    if given == "-":
        token = limits.TOKEN.read(sys.stdin.buffer.readline, "stdin").decode(errors="replace")
    if not token and sys.stdin.isatty():
        token = typer.prompt("Token", hide_input=True, err=True)
    if not token:
        raise UsageError("No token was given.", "Add --token, or set JARVIS_TOKEN.")
    return token.strip()


def _spine(values: dict[str, str]) -> str:
    """The address without its login."""
    return values.get("url") or values.get("database_url", "").rpartition("@")[2]


def _is_tied_to(values: dict[str, str]) -> bool:
    return _spine(tie.in_force() or {}) == _spine(values)


def _save(values: dict[str, str], checkout: Checkout | None) -> None:
    with tie.At(tie.folder() if checkout else tie.MACHINE):
        account.register()  # so that the files of the account that was in use stay its own
    if checkout is None:
        settings.save({name: values.get(name) for name in settings.CONNECTION})
        if tie.in_force() is not None:
            tell("This repository keeps its own spine, until `jarvis connect --here --unset`.")
        return
    tie.make(str(checkout.git_dir), values)
    account.register()
    if tie.in_force() is None:
        warn("saved, but JARVIS_URL or JARVIS_DATABASE_URL outranks it.")


def _untie(checkout: Checkout, as_json: bool) -> None:
    was_tied = tie.undo(str(checkout.git_dir))
    url = account.spine_name() or None
    words = f"This repository uses {url or 'the local spine'}, as the rest of this machine does."
    show({"url": url, "here": False, "changed": was_tied}, as_json, lambda _: say(words))


def _tell_what_is_left_behind(client: Client) -> None:
    if not LocalState.path().exists():
        return
    if served_at.last() == client.url:
        warn(
            "this machine has served that address. Before it serves again, run "
            "`jarvis connect --local`: the machine that serves needs no token."
        )
    else:
        tell(
            "Every repository on this machine now uses that spine. To keep one on the local "
            "spine, run `jarvis connect --local --here` in it."
        )
