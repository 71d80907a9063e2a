"""`provider`."""

from typing import Annotated

import typer

from jarvis_cli.here import current_project
from jarvis_cli.options import EXTRA_WORDS, Json, Project
from jarvis_cli.output import say, show, table
from jarvis_core.client import connect
from jarvis_core.errors import JarvisError, UsageError
from jarvis_core.rows.workflows import Provider
from jarvis_sync.reading.credentials import find_credential

app = typer.Typer(name="provider", help="Which tool gives a workflow's step its capability.")

Capability = Annotated[
    str, typer.Argument(help="One, such as forge.open_review, or a family, such as forge.")
]


@app.command("list")
def list_providers(project: Project = None, as_json: Json = False) -> None:
    """List the project's providers, and those that packs give it."""
    found = connect().call("providers", project=current_project(project))
    rows = ([each["capability"], tool_in_words(each), each["origin"]] for each in found)
    empty = "No providers. `jarvis provider set forge gh` sets one."
    show(found, as_json, lambda _: table(["Capability", "Tool", "From"], rows, empty))


@app.command("set", context_settings=EXTRA_WORDS)
def set_provider(
    capability: Capability,
    tool: Annotated[str, typer.Argument(help="A program, a command or an MCP tool.")],
    settings: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="NAME=VALUE", help="A setting of the tool. Never give a credential."
        ),
    ] = None,
    project: Project = None,
    as_json: Json = False,
) -> None:
    """Say which tool gives a capability, with the settings that an agent needs to use it."""
    if any("=" not in word or word.startswith("-") for word in settings or ()):
        raise UsageError(
            "What follows the tool is not a setting.",
            'Write a setting as NAME=VALUE, and a tool of several words in quotes: "gh pr create".',
        )
    # The spine refuses a credential too, but checking here means that it is never sent.
    if credential := find_credential("\n".join([tool, *(settings or ())])):
        raise JarvisError(
            f"This holds what looks like {credential[1]}, a credential, and everyone in the "
            "workspace can read a provider.",
            "Name an environment variable in its place, such as '$FORGE_TOKEN'.",
        )
    provider = connect().call(
        "set_provider",
        project=current_project(project),
        capability=capability,
        tool=tool,
        settings=pairs("A setting", settings),
    )
    show(provider, as_json, lambda _: say(f"{provider['capability']}: {tool_in_words(provider)}"))


@app.command()
def unset(capability: Capability, project: Project = None, as_json: Json = False) -> None:
    """Drop the project's own provider for a capability."""
    answer = connect().call(
        "unset_provider", project=current_project(project), capability=capability
    )
    show(answer, as_json, lambda _: say(f"The project's provider for {capability} is gone."))


def tool_in_words(provider: Provider) -> str:
    settings = ", ".join(f"{key}={value}" for key, value in sorted(provider["settings"].items()))
    return f"{provider['tool']} ({settings})" if settings else provider["tool"]


def pairs(what: str, words: list[str] | None) -> dict[str, str]:
    split = [word.partition("=") for word in words or ()]
    if not all(name.strip() and equals for name, equals, _ in split):
        raise UsageError(f"{what} needs a name and a value.", "Write it as NAME=VALUE.")
    return {name.strip(): value for name, _, value in split}
