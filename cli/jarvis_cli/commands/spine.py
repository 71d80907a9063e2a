"""`up`, `down` and `status`. psycopg is imported late, or it would slow every command."""

from pathlib import Path
from typing import Annotated

import typer

from jarvis_cli.here import module_here, project_here
from jarvis_cli.options import Json, Project
from jarvis_cli.output import say, show, tell
from jarvis_core import settings, this_clone, tie
from jarvis_core.client import connect
from jarvis_core.local_state import postgrest_binary
from jarvis_core.project import Checkout
from jarvis_core.relay.client import RelayedClient
from jarvis_core.rows.access import Status
from jarvis_hooks.guarding import pauses


class State(Status):
    transport: str
    url: str
    relay: int | None  # its pid
    here: bool  # `connect --here` chose this spine
    withholding: bool  # and the person's private files do not go there
    module: str | None  # the one in use in this worktree
    private: bool  # this clone is set up for one person
    off: bool  # Jarvis is turned off in this clone
    paused: "list[pauses.Pause]"


def start() -> None:
    """Migrate the user's own database if there is one; else start the local spine."""
    from jarvis_core.local import gateway, spine
    from jarvis_core.migrator import migrate

    if database_url := settings.get("database_url"):
        migrate(database_url)
    elif not settings.is_remote():
        spine.up()
        chosen = settings.get("postgrest")
        if chosen and not postgrest_binary() and settings.get("transport") != "direct":
            tell(f"{chosen} is not a program, so Jarvis talks to Postgres directly.")
            tell(gateway.HOW_TO_INSTALL)


def up(as_json: Json = False) -> None:
    """Start the local spine, making and migrating it if need be."""
    start()
    show(
        state(None),
        as_json,
        lambda now: say(f"The spine is up at {now['url']} ({now['transport']})."),
    )


def down(
    delete: Annotated[
        bool, typer.Option("--delete", help="Also delete its data, for good.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Stop the local spine, which stays down until `up`, and the relay."""
    from jarvis_core.local import spine

    existed = spine.down(delete=delete)
    words = f"The local spine is {'deleted' if delete else 'down'}."
    result = {"stopped": existed, "deleted": existed and delete}
    show(result, as_json, lambda _: say(words if existed else "There is no local spine."))


def status(project: Project = None, as_json: Json = False) -> None:
    """Show the spine in use, and the commit that this project was published from."""
    show(state(project or project_here()), as_json, _lines)


def state(project: str | None) -> State:
    client = connect()
    status = client.call("status", project=project)
    relay = client.relay.pid if isinstance(client, RelayedClient) else None
    checkout = Checkout.of_project(Path.cwd())
    return {
        "transport": client.transport,
        "url": client.url,
        "relay": relay,
        "here": tie.in_force() is not None,
        "withholding": bool(checkout and this_clone.is_withholding(checkout)),
        "module": module_here(project) if project else None,
        "private": bool(checkout and this_clone.is_private(checkout)),
        "off": bool(checkout and this_clone.is_off(checkout)),
        "paused": pauses.in_force(str(checkout.root)) if checkout else [],
        **status,
    }


def _lines(now: State) -> None:
    scope = ", for this repository only" * now["here"]
    say(f"spine      {now['url']} ({now['transport']}){scope}")
    if now["withholding"]:
        say(f"private    {this_clone.WITHHELD}")
    if pid := now["relay"]:
        say(f"relay      process {pid}, which keeps the connection open")
    say(f"signed in  {now['principal']}, {now['role']} in workspace {now['workspace']}")
    say(f"project    {now['project'] or 'none here; `jarvis init` registers a repository'}")
    if now["module"]:
        say(f"module     {now['module']}")
    if now["off"]:
        way_back = this_clone.way_back_on(private=now["private"])
        say(f"clone      {this_clone.OFF} {way_back}", "yellow")
    elif now["private"]:
        say("clone      set up for you alone")
    for pause in now["paused"]:
        say(f"paused     the guards of {pauses.described(pause)}", "yellow")
    if now.get("branch"):
        commit = now["commit"][:7] if now["commit"] else "nothing yet"
        say(f"published  {commit} from {now['branch']} of {now['remote'] or 'one local checkout'}")
