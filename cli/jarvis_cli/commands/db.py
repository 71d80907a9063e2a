"""`db`. psycopg is imported where it is needed: it would slow every command."""

import json
import re
import shutil
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from jarvis_cli import writing
from jarvis_cli.options import DryRun, Json, Workspace
from jarvis_cli.output import count, json_text, say, show, tell, warn
from jarvis_core import limits, settings
from jarvis_core.client import catalogue_url, connect_as_owner, login_url, owner_url
from jarvis_core.errors import UsageError
from jarvis_core.files import write_if_changed

if TYPE_CHECKING:
    from jarvis_core.backup import Summary

app = typer.Typer(name="db", help="Look after the database.")

_SHORTEST_SECRET = 8  # api.redact refuses a shorter one


@app.command()
def migrate(dry_run: DryRun = False, as_json: Json = False) -> None:
    """Apply the migrations that the database lacks."""
    from jarvis_core import migrator
    from jarvis_core.local import spine

    if settings.is_remote():
        names = migrator.migrate(owner_url(), dry_run=dry_run)
    else:
        names = spine.upgrade(dry_run=dry_run)
    lines = [f"{'Would apply' if dry_run else 'Applied'} {name}" for name in names]
    result = {"pending" if dry_run else "applied": names}
    show(result, as_json, lambda _: say("\n".join(lines) or "The database is up to date."))


@app.command()
def url(
    role: Annotated[
        Literal["owner", "reader", "writer"], typer.Option(help="Whose login it holds.")
    ] = "owner",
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
    """Print the database's schema, grants, policies, roles and vocabulary. Any login will do."""
    from jarvis_core import contract

    live = contract.take(catalogue_url())
    if not check:
        say(json_text(live, indent=1))
        return
    drifted = [drift._asdict() for drift in contract.drift(live, contract.expected())]
    show(drifted, as_json, _drift)
    raise typer.Exit(1 if drifted else 0)


def _drift(drifted: list[dict[str, str | None]]) -> None:
    for drift in drifted:
        say(f"{drift['change']}: {drift['object']}", "red")
        for side in ("expected", "found"):
            if drift[side]:
                say(f"  {side:9}{drift[side]}", "dim")
    if drifted:
        say("If the database is only behind, run `jarvis db migrate`. Otherwise undo the above.")
    else:
        say("The database matches the contract.")


@app.command()
def backup(
    file: Annotated[Path, typer.Argument(help="The file to write, which must be new.")],
    as_json: Json = False,
) -> None:
    """Write everything, history included, into one file."""
    from jarvis_core.backup import back_up

    made = back_up(owner_url(), file)
    show(made, as_json, lambda _: say(f"Wrote {_contents(made)} to {file}."))


@app.command()
def restore(
    file: Annotated[Path, typer.Argument(help="A file from `jarvis db backup`.")],
    as_json: Json = False,
    person: Annotated[
        str | None, typer.Option(help="Who gets the private rows of a local spine's owner.")
    ] = None,
) -> None:
    """Load a backup into an empty spine. It never overwrites data."""
    from jarvis_core import backup
    from jarvis_core.local import spine

    if settings.is_remote():
        restored = backup.restore(owner_url(), file, person=person)
    else:
        restored = spine.restore(file, person=person)
    show(restored, as_json, lambda _: say(f"Restored {_contents(restored)}."))
    if person is not None:
        tell(_assigned(person, restored["assigned"]))
    if unclaimed := restored.get("unclaimed"):
        tell(
            f"Kept, but unclaimed: {_private_rows(unclaimed)}. No token reads what is private in "
            "them until `jarvis db assign PERSON` gives them to someone."
        )


@app.command()
def assign(
    person: Annotated[str, typer.Argument(help="The person, as named in `jarvis token create`.")],
    as_json: Json = False,
) -> None:
    """Give a person the private rows that a restore left unclaimed."""
    given = connect_as_owner().call("assign_unclaimed", person=person)
    show(given, as_json, lambda _: say(_assigned(person, given["assigned"])))


def _assigned(person: str, counts: dict[str, int]) -> str:
    if not counts:
        return f"No private rows were unclaimed, so {person} got none."
    return f"Gave {person} {_private_rows(counts)}."


def _private_rows(counts: dict[str, int]) -> str:
    nouns = {"handoffs": "handoff", "folders": "folder", "definitions": "personal workflow file"}
    return ", ".join(count(counts[sort], noun) for sort, noun in nouns.items() if sort in counts)


def _contents(summary: "Summary") -> str:
    rows = summary["rows"]
    return f"{count(rows['projects'], 'project')} with {count(rows['revisions'], 'revision')}"


@app.command()
def redact(
    reason: Annotated[
        str, typer.Option(metavar="TEXT", help="Why, for the log.")
    ] = "A secret was leaked.",
    workspace: Workspace = "default",
    as_json: Json = False,
) -> None:
    """Take a leaked secret out of all history. It is read from stdin, a line for each secret."""
    from jarvis_core.direct import database

    given = typer.prompt("Secret", hide_input=True, err=True) if sys.stdin.isatty() else None
    given = given or writing.stdin_text(limits.SECRETS)
    secrets = [line.strip() for line in given.splitlines() if line.strip()]
    if not secrets:
        raise UsageError("No secret was given.", "Pipe it in, which keeps it out of shell history.")
    # The last line of a private key may be too short to redact. The other lines must still go.
    long = [secret for secret in secrets if len(secret) >= _SHORTEST_SECRET]
    if long and long != secrets:
        short = count(len(secrets) - len(long), "line")
        warn(f"left out {short} of under {_SHORTEST_SECRET} characters.")
        secrets = long
    result = connect_as_owner().call("redact", secrets=secrets, reason=reason, workspace=workspace)
    if not result["changed"]:
        show(result, as_json, lambda _: say("The spine does not hold that text."))
        return
    # Until a table is rewritten, the old rows are still in its files.
    with database(owner_url()) as connection:
        tables = "select format('jarvis.%I', tablename) from pg_tables where schemaname = 'jarvis'"
        names = ", ".join(name for (name,) in connection.execute(tables))
        connection.execute("set statement_timeout = 0")
        connection.execute(f"vacuum (full, analyze) {names}".encode())
    _redact_this_machine(secrets)
    show(result, as_json, lambda _: say(f"Redacted it in: {', '.join(result['changed'])}."))
    tell("Revoke the secret too: git, backups and other machines' snapshots may still hold it.")


def _redact_this_machine(secrets: list[str]) -> None:
    """The copy of the guards is edited and not deleted, since sessions under way depend on it."""
    for folder in ("snapshots", "recall"):
        shutil.rmtree(settings.in_home(folder), ignore_errors=True)
    in_json = (json.dumps(secret)[1:-1] for secret in sorted(secrets, key=len, reverse=True))
    pattern = re.compile("|".join(map(re.escape, in_json)), re.IGNORECASE)
    for path in settings.in_home("guards").glob("*.json"):
        write_if_changed(path, pattern.sub("[redacted]", path.read_text(errors="replace")))
