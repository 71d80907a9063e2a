"""`db`. psycopg is imported where it is needed: it would slow every command."""

from typing import Annotated, Literal

import typer

from jarvis_cli.options import DryRun, Json
from jarvis_cli.output import say, show
from jarvis_core.client import login_url, owner_url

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
