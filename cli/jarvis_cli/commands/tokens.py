"""`workspace` and `token`."""

import os
import shlex
from datetime import UTC, datetime
from typing import Annotated
from urllib.parse import urlsplit

import typer

from jarvis_cli import served_at
from jarvis_cli.options import Json, Workspace
from jarvis_cli.output import count, local_time, say, show, table, tell
from jarvis_core import periods, settings
from jarvis_core.client import connect_as_owner
from jarvis_core.errors import UsageError
from jarvis_core.postgrest import PostgrestClient, is_loopback

_CONNECTING_ROLES = ("reader", "agent", "writer")

workspace_app = typer.Typer(name="workspace", help="Keep teams apart on one spine.")
token_app = typer.Typer(name="token", help="Give people and machines their own access.")


@workspace_app.command("create")
def create_workspace(
    name: Annotated[str, typer.Argument(help="The workspace's name.")], as_json: Json = False
) -> None:
    """Make a workspace, which sees nothing of the others."""
    made = connect_as_owner().call("create_workspace", name=name)
    show(made, as_json, lambda _: say(f"Made workspace {name}."))


@token_app.command("create")
def create_token(
    name: Annotated[str, typer.Option(help="Who or what it is for; history shows this.")],
    role: Annotated[
        str,
        typer.Option(
            help="One of reader, agent, writer, mcp (for an MCP client) and oauth (for its server)."
        ),
    ],
    person: Annotated[
        str | None,
        typer.Option(help="Whose private memories it reads; by default, the same as --name."),
    ] = None,
    expires: Annotated[
        str | None, typer.Option(metavar="PERIOD", help="After how long, such as 90d.")
    ] = None,
    workspace: Workspace = "default",
    as_json: Json = False,
    address: Annotated[
        str | None,
        typer.Option(help="For the line to paste; by default, where `jarvis serve` last ran."),
    ] = None,
) -> None:
    """Make a token, and print the line that connects with it. It is shown once."""
    from jarvis_core import tokens

    lifetime = periods.parse(expires) if expires else None
    if expires and not lifetime:
        raise UsageError(f'"{expires}" is not a period.', "Write 12h, 90d, 6w or 1y.")
    expires_at = datetime.now(UTC) + lifetime if lifetime else None
    if address:
        address = PostgrestClient(address, "", "", 0).url  # refuses what `connect` would refuse
    secret = tokens.signing_secret()
    owner = connect_as_owner()
    principal = owner.call(
        "create_principal",
        name=name,
        role=role,
        person=person,
        workspace=workspace,
        expires_at=expires_at and expires_at.isoformat(),
    )
    token = tokens.sign(secret, principal["id"], principal["role"], expires_at)
    owner.call("record_token", principal=principal["id"], digest=tokens.digest(token))
    address = address or settings.get("url") or served_at.last()
    can_connect = principal["role"] in _CONNECTING_ROLES
    line = _line(address, "--token", token) if can_connect and address else None
    # Scripts read the token alone from stdout.
    show({"token": token, "connect": line, **principal}, as_json, lambda _: say(token))
    if not as_json:
        tell("Keep it now: it cannot be shown again.")
        if can_connect:
            _tell_how_to_join(address, token)


def _line(*arguments: str) -> str:
    return shlex.join(["jarvis", "connect", *arguments])


def _tell_how_to_join(address: str, token: str) -> None:
    if not address:
        tell("To join, run `jarvis connect ADDRESS` with the address of `jarvis serve`.")
        return
    # A script's stderr is its log, which must not hold the token unless its stdout goes there too.
    is_log = not (os.isatty(2) or os.path.sameopenfile(1, 2))
    line = _line(address) if is_log else _line(address, "--token", token)
    tell(f"To join, paste this in the repository's folder:\n\n{line}\n")
    if is_log:
        tell("It asks for the token, which a log must not hold. --json has the line with it.")
    tell("With --here added, the machine's other repositories stay on its local spine.")
    if is_loopback(urlsplit(address).hostname or ""):
        tell("Only this machine reaches that address. Others need `jarvis serve --public-url`.")


@token_app.command("list")
def list_tokens(workspace: Workspace = "default", as_json: Json = False) -> None:
    """List the tokens, without their secrets."""
    principals = connect_as_owner().call("principals", workspace=workspace)
    rows = (
        [
            p["name"],
            p["role"],
            p["person"],
            *(at and local_time(at) for at in (p["created_at"], p["expires_at"], p["revoked_at"])),
        ]
        for p in principals
    )
    headers = ["Name", "Role", "Person", "Created", "Expires", "Revoked"]
    show(principals, as_json, lambda _: table(headers, rows, empty="No tokens."))


@token_app.command("revoke")
def revoke_token(
    name: Annotated[str, typer.Argument(help="The token's name.")],
    workspace: Workspace = "default",
    as_json: Json = False,
) -> None:
    """Refuse a token from the next request on, and end its sign-ins to MCP and the pages."""
    revoked = connect_as_owner().call("revoke_principal", name=name, workspace=workspace)
    show(revoked, as_json, lambda _: say(f"Revoked {name}."))


@token_app.command("grants")
def list_grants(workspace: Workspace = "default", as_json: Json = False) -> None:
    """List who is signed in to an MCP client or to the pages."""
    grants = connect_as_owner().call("grants", workspace=workspace)
    rows = (
        [g["person"], g["client"], g["redirect_uri"], g["token"], local_time(g["created_at"])]
        for g in grants
    )
    headers = ["Person", "Client", "At", "With token", "Since"]
    show(grants, as_json, lambda _: table(headers, rows, empty="Nobody is signed in."))


@token_app.command("sign-out")
def sign_out(
    person: Annotated[str, typer.Argument(help="The person, as `jarvis token grants` names them.")],
    workspace: Workspace = "default",
    as_json: Json = False,
) -> None:
    """End a person's sign-ins to MCP clients and to the pages. Their tokens stay good."""
    ended = connect_as_owner().call("end_grants", person=person, workspace=workspace)
    show(ended, as_json, lambda _: say(f"Ended {count(ended['ended'], 'sign-in')} of {person}."))
