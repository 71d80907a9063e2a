"""`workspace` and `token`."""

import shlex
from datetime import UTC, datetime
from typing import Annotated

import typer

from jarvis_cli.options import Json, Workspace, period
from jarvis_cli.output import count, local_time, say, show, table, tell
from jarvis_core import places, settings
from jarvis_core.client import connect_as_owner
from jarvis_core.errors import UsageError

_CONNECTING_ROLES = ("reader", "agent", "writer")

workspace_app = typer.Typer(name="workspace", help="Keep teams apart on one spine.")
token_app = typer.Typer(name="token", help="Give people and machines their own access.")


@workspace_app.command("create")
def create_workspace(name: str, as_json: Json = False) -> None:
    """Make a workspace, which sees nothing of the others."""
    made = connect_as_owner().call("create_workspace", name=name)
    show(made, as_json, lambda _: say(f"Made workspace {name}."))


@token_app.command("create")
def create_token(
    name: Annotated[str, typer.Option(help="Who or what it is for; history shows this.")],
    role: Annotated[
        str,
        typer.Option(
            help="reader, agent, writer, mcp (for an MCP client) or oauth (for its server)."
        ),
    ],
    person: Annotated[
        str | None, typer.Option(help="Whose private memories it reads; else its name's.")
    ] = None,
    expires: Annotated[str | None, typer.Option(help="After how long, such as 90d.")] = None,
    workspace: Workspace = "default",
    as_json: Json = False,
    address: Annotated[
        str | None, typer.Option(help="For the line to paste; else where `jarvis serve` last ran.")
    ] = None,
) -> None:
    """Make a token, and print the line that connects with it. It is shown once."""
    from jarvis_core import tokens

    lifetime = period(expires) if expires else None
    if expires and not lifetime:
        raise UsageError(f'"{expires}" is not a period.', "Write 12h, 90d, 6w or 1y.")
    expires_at = datetime.now(UTC) + lifetime if lifetime else None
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
    address = address or settings.get("url") or places.read(places.in_home("served-at")).decode()
    line = None
    if principal["role"] in _CONNECTING_ROLES:
        line = shlex.join(["jarvis", "connect", address or "ADDRESS", "--token", token])
    made = {"token": token, "connect": line if address else None, **principal}
    show(made, as_json, lambda _: say(token))  # scripts read the token alone from stdout
    if not as_json:
        tell("Keep it now: it cannot be shown again.")
        if line and address:
            tell(f"To join, paste this in the repository's folder:\n\n{line}\n")
            tell("With --here added, the machine's other repositories stay on its local spine.")
        elif line:
            tell("To join, run `jarvis connect ADDRESS` with the address of `jarvis serve`.")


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
def revoke_token(name: str, workspace: Workspace = "default", as_json: Json = False) -> None:
    """Refuse a token from the next request on, and sign out the MCP clients that it let in."""
    revoked = connect_as_owner().call("revoke_principal", name=name, workspace=workspace)
    show(revoked, as_json, lambda _: say(f"Revoked {name}."))


@token_app.command("grants")
def list_grants(workspace: Workspace = "default", as_json: Json = False) -> None:
    """List the MCP clients that people have signed in to."""
    grants = connect_as_owner().call("grants", workspace=workspace)
    rows = (
        [g["person"], g["client"], g["redirect_uri"], g["token"], local_time(g["created_at"])]
        for g in grants
    )
    headers = ["Person", "Client", "At", "With token", "Since"]
    show(grants, as_json, lambda _: table(headers, rows, empty="Nobody is signed in."))


@token_app.command("sign-out")
def sign_out(person: str, workspace: Workspace = "default", as_json: Json = False) -> None:
    """End a person's sign-ins to MCP clients. Their tokens stay good."""
    ended = connect_as_owner().call("end_grants", person=person, workspace=workspace)
    show(ended, as_json, lambda _: say(f"Ended {count(ended['ended'], 'sign-in')} of {person}."))
