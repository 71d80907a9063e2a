"""Finds the projects that a person means by numbers, folders or parts of names."""

import os
from pathlib import Path

import typer

from jarvis_cli.opening import listing
from jarvis_cli.opening.listing import Entry
from jarvis_cli.output import tell
from jarvis_core.errors import JarvisError
from jarvis_core.project import Checkout
from jarvis_sync.reading.problems import nearest

_SEE_LIST = "`jarvis start` lists them."
_LIKENESS = 0.6  # of a name that is worth suggesting


def ask(listed: list[Entry]) -> list[Entry]:
    listing.print_table(listed)
    first = next((str(n) for n, each in enumerate(listed, 1) if not each["missing"]), None)
    while True:
        answer = typer.prompt("Open which? Numbers or parts of names", default=first, err=True)
        try:
            return meant(answer.split(), listed)
        except JarvisError as error:
            tell(str(error))


def meant(words: list[str], listed: list[Entry]) -> list[Entry]:
    parts = (each for word in words for each in ([word] if "/" in word else word.split(",")))
    picked = {entry["path"]: entry for entry in (_one(each, listed) for each in parts if each)}
    if not picked:
        raise JarvisError("No project is named.", _SEE_LIST)
    for entry in picked.values():
        if entry["missing"]:
            raise JarvisError(
                f"The folder of {entry['project']} has gone: {entry['path']}.",
                "If it has moved, run `jarvis status` in its new place.",
            )
    return list(picked.values())


def _one(word: str, listed: list[Entry]) -> Entry:
    """The closest kind of match decides. Of one project's checkouts, the latest is meant."""
    typed = word.casefold()
    folder = _checkout_at(word) if word in (".", "..") or "/" in word else None
    by_closeness = (
        [each for each in listed if each["project"].casefold() == typed],
        [each for number, each in enumerate(listed, 1) if str(number) == word],
        [each for each in listed if Path(each["path"]) == folder],
        [each for each in listed if _folder_name(each) == typed],
        [each for each in listed if typed in each["project"].casefold()],
        [each for each in listed if typed in _folder_name(each)],
    )
    # A number that is out of range is a slip, and no part of a name.
    found = next(filter(None, by_closeness[: 4 if word.isdecimal() else None]), None)
    if not found:
        close = nearest(typed, [each["project"] for each in listed], _LIKENESS)
        remedy = f'Did you mean "{close}"?' if close else _SEE_LIST
        if word.isdecimal():
            remedy = f"The numbers go up to {len(listed)}."
        elif folder:
            remedy = "Run `jarvis init` there, or `jarvis status` if it is set up."
        raise JarvisError(f'"{word}" is no project of this machine.', remedy)
    there = [each for each in found if not each["missing"]] or found
    if len(names := list(dict.fromkeys(each["project"] for each in there))) > 1:
        raise JarvisError(f'"{word}" could be {" or ".join(names)}.', "Give more of the name.")
    return there[0]


def _checkout_at(typed: str) -> Path:
    """The list shows folders with `~`, and no shell expands what is typed at the picker."""
    folder = Path(os.path.expanduser(typed)).resolve()  # noqa: PTH111 - pathlib's may raise
    checkout = Checkout.of_project(folder) if folder.is_dir() else None
    return checkout.root if checkout else folder


def _folder_name(entry: Entry) -> str:
    return Path(entry["path"]).name.casefold()
