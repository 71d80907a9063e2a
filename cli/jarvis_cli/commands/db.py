"""`db`. psycopg is imported where it is needed: it would slow every command."""

from typing import Annotated, Any, Literal

import typer

from jarvis_cli.options import DryRun, Json
from jarvis_cli.output import json_text, say, show
from jarvis_core.client import catalogue_url, login_url, owner_url

app = typer.Typer(name="db", help="Look after the database.")


@app.command()
def migrate(dry_run: DryRun = False, as_json: Json = False) -> None:
    """Apply the migrations that the database lacks."""
    from jarvis_core import migrator

    names = migrator.migrate(owner_url(), dry_run=dry_run)
    lines = [f"{'Would apply' if dry_run else 'Applied'} {name}" for name in names]
    result = {"pending" if dry_run else "applied": names}
    show(result, as_json, lambda _: say("\n".join(lines) or "The database is up to date."))


@app.command()
def url(
    role: Annotated[Literal["owner", "reader", "writer"], typer.Option(help="Whose.")] = "owner",
    as_json: Json = False,
) -> None:
    """Print a Postgres address, password included, for psql or JARVIS_DATABASE_URL."""
    address = login_url(role)
    show({"url": address}, as_json, lambda _: say(address))


@app.command()
def contract(
    check: Annotated[
        bool, typer.Option("--check", help="Name what differs from this version's snapshot.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Print the database's schema, grants, policies, roles and vocabulary. A reader may."""
    from jarvis_core import contract

    live = contract.take(catalogue_url())
    if not check:
        say(json_text(live, indent=1))
        return
    drifted = [drift._asdict() for drift in contract.drift(live, contract.expected())]
    show(drifted, as_json, _drift)
    raise typer.Exit(1 if drifted else 0)


def _drift(drifted: list[dict[str, Any]]) -> None:
    for drift in drifted:
        say(f"{drift['change']}: {drift['object']}", "red")
        for side in ("expected", "found"):
            if drift[side]:
                say(f"  {side:9}{drift[side]}", "dim")
    if drifted:
        say("If the database is only behind, run `jarvis db migrate`. Otherwise undo the above.")
    else:
        say("The database matches the contract.")
