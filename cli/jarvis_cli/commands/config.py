"""`config`."""

from pathlib import Path
from typing import Annotated

import typer

from jarvis_cli.options import Json
from jarvis_cli.output import show, table, warn
from jarvis_core import account, settings
from jarvis_core.errors import UsageError
from jarvis_core.project import Checkout
from jarvis_sync.reading.problems import nearest


def config(
    name: Annotated[
        str | None, typer.Argument(help="One setting; by default, all are shown.")
    ] = None,
    value: Annotated[str | None, typer.Argument(help="Its new value.")] = None,
    unset: Annotated[bool, typer.Option("--unset", help="Go back to its default value.")] = False,
    as_json: Json = False,
    here: Annotated[bool, typer.Option("--here", help="For this repository only.")] = False,
) -> None:
    """Show or change this machine's settings. JARVIS_NAME in the environment outranks them."""
    if unset and name is None:
        raise UsageError("--unset needs a setting's name.", "Run `jarvis config NAME --unset`.")
    checkout = Checkout.of_project(Path.cwd())
    clone_file = checkout and checkout.kept("config.json")
    if name is not None:
        name = name.lower().replace("-", "_")
        if name not in settings.SETTINGS:
            meant = nearest(name, settings.SETTINGS)
            raise UsageError(f'There is no setting "{name}".', f'Did you mean "{meant}"?')
        if value is not None or unset:
            if here:
                _save_here(name, None if unset else value, clone_file)
            else:
                if name in settings.CONNECTION:
                    account.register()  # so that the account that was in use keeps its files
                settings.save({name: None if unset else value})
            origin = settings.lookup(name, clone_file)[1]
            if origin.startswith("JARVIS_") or (origin == "this repository" and not here):
                warn(f"saved, but {origin} outranks it.")
    rows = [_row(each, clone_file) for each in ([name] if name else settings.SETTINGS)]
    values = {row[0]: row[1] for row in rows}
    if name is None:
        values |= {"home": str(settings.home()), "cache": str(settings.cache())}
    show(values, as_json, lambda _: table(["Setting", "Value", "From", "What it is"], rows))


def _save_here(name: str, value: str | None, clone_file: Path | None) -> None:
    if not settings.SETTINGS[name].per_clone:
        names = ", ".join(each for each, about in settings.SETTINGS.items() if about.per_clone)
        raise UsageError(f"{name} holds for the whole machine.", f"--here is for: {names}.")
    if clone_file is None:
        raise UsageError(f"{Path.cwd()} is not in a repository.", "Go to one, or leave out --here.")
    settings.save({name: value}, clone_file)


def _row(name: str, clone_file: Path | None) -> list[str]:
    value, origin = settings.lookup(name, clone_file)
    setting = settings.SETTINGS[name]
    return [name, "(hidden)" if value and setting.secret else value, origin, setting.about]
