"""`vocab`."""

from typing import Annotated, Literal

import typer

from jarvis_cli.options import Json
from jarvis_cli.output import say, show, table
from jarvis_core.client import connect
from jarvis_core.rows.graph import Term

app = typer.Typer(name="vocab", help="The graph's kinds and relations.")


@app.command("list")
def list_terms(as_json: Json = False) -> None:
    """List the kinds and relations."""
    vocabulary = connect().call("vocabulary")
    rows = (
        [sort, term["name"], _effect(term), term["description"]]
        for sort, terms in (("kind", vocabulary["kinds"]), ("relation", vocabulary["relations"]))
        for term in terms
    )
    show(vocabulary, as_json, lambda _: table(["Sort", "Name", "Effect", "Meaning"], rows))


@app.command("add")
def add_term(
    sort: Annotated[Literal["kind", "relation"], typer.Argument(help="Either kind or relation.")],
    name: Annotated[str, typer.Argument(help="Its name, such as risk or works_at.")],
    description: Annotated[str, typer.Option(metavar="TEXT", help="What it means.")] = "",
    premise: Annotated[
        bool, typer.Option("--premise", help="Its source goes stale when its target is retired.")
    ] = False,
    retires: Annotated[
        str | None,
        typer.Option(metavar="STATUS", help="It retires its target, as superseded or reversed."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Add a kind or a relation for the whole workspace."""
    term = connect().call(
        "add_term",
        sort=sort,
        name=name,
        description=description,
        carries_premise=premise,
        retires_as=retires,
    )
    news = "was added; the next sync reads files by it" if term["added"] else "exists already"
    show(term, as_json, lambda _: say(f"The {sort} {term['name']} {news}."))


def _effect(term: Term) -> str:
    if term.get("retires_as"):
        return f"retires as {term['retires_as']}"
    return "carries a premise" if term.get("carries_premise") else ""
