"""The files of migrations/current/, the objects that they define, and applying them."""

import re
from pathlib import Path
from typing import Any, NamedTuple

import psycopg

from jarvis_core.errors import JarvisError

Connection = psycopg.Connection[Any]

_CREATE = re.compile(
    r"^create\s+(?P<replace>or\s+replace\s+)?"
    r"(?:(?:function|procedure)\s+(?P<routine>[\w.\"]+)|view\s+(?P<view>[\w.\"]+)"
    r"|trigger\s+(?P<trigger>\w+)\s[^;]*?\son\s+(?P<table>[\w.\"]+))",
    re.IGNORECASE | re.MULTILINE,
)
_STATEMENT = re.compile(r"(?m)^(?:--.*\n)*(?P<verb>create|comment|grant)\s", re.IGNORECASE)
_CANNOT_REPLACE = re.compile(r"cannot (change|drop columns|remove parameter)")


class File(NamedTuple):
    name: str  # such as migrations/current/graph/walks.sql
    text: str


def read(migrations: Path) -> list[File]:
    return [
        File(path.relative_to(migrations.parent).as_posix(), path.read_text("utf-8-sig"))
        for path in sorted((migrations / "current").rglob("*.sql"))
    ]


def homes(files: list[File]) -> dict[str, File]:
    """The file that defines each object. Objects are named as `subject` names them."""
    found: dict[str, File] = {}
    for file in files:
        for match in _CREATE.finditer(file.text):
            name, place = _name(match), _place(file, match.start() + 1)
            if not match["replace"]:
                raise JarvisError(f"{place}: {name} lacks `or replace`.", "Add that.")
            if name in found:
                raise JarvisError(
                    f"{place}: {name} is already defined in {found[name].name}.",
                    "Keep one definition, or give this one another name.",
                )
            found[name] = file
    return found


def _name(create: re.Match[str]) -> str:
    if create["trigger"]:
        name = f"trigger {create['trigger']} on {create['table']}"
    else:
        name = create["view"] or f"{create['routine']}()"
    return name.replace('"', "").lower()


def excerpt(file: File, entries: list[str]) -> File:
    """The file's statements that make these catalogue entries, each with the comment above it."""
    starts = [
        match
        for match in _STATEMENT.finditer(file.text)
        if file.text.count("$$", 0, match.start()) % 2 == 0
    ]
    ends = [*(match.start() for match in starts[1:]), None]
    kept = [
        file.text[start.start() : end]
        for start, end in zip(starts, ends, strict=True)
        if any(_makes(file.text[start.start("verb") : end], entry) for entry in entries)
    ]
    return file._replace(text="".join(kept))


def _makes(statement: str, entry: str) -> bool:
    verb = entry.split()[0]
    if create := _CREATE.match(statement):
        return verb not in ("grant", "comment") and _name(create) == subject(entry)
    named = re.escape(subject(entry).removesuffix("()"))
    return statement.startswith(verb) and bool(re.search(rf"{named}\b", statement))


def subject(entry: str) -> str:
    """The object that a catalogue entry is about: `grant on api.f(text) to x` gives `api.f()`."""
    match = re.search(r"\btrigger \S+ on \S+|\b(?:jarvis|api)\.\w+\(?", entry.replace('"', ""))
    return match[0].replace("(", "()") if match else entry


def apply(connection: Connection, files: list[File]) -> list[File]:
    """Apply files in alphabetical order, and return the order that worked.

    A file that fails is tried again after the others, since one of them may create what it needs.
    """
    applied: list[File] = []
    while files:
        failures = {file: error for file in files if (error := attempt(connection, file))}
        if len(failures) == len(files):
            raise JarvisError("\n".join(explain(*failure) for failure in failures.items()))
        applied += [file for file in files if file not in failures]
        files = list(failures)
    return applied


def attempt(connection: Connection, file: File) -> psycopg.Error | None:
    try:
        with connection.transaction():
            connection.execute(file.text.encode())
    except psycopg.Error as error:
        if error.sqlstate is None:
            raise
        return error
    return None


def explain(file: File, error: psycopg.Error) -> str:
    cause = error.diag.message_primary or ""
    said = f"{_place(file, int(error.diag.statement_position or 0))}: {cause}."
    if _CANNOT_REPLACE.match(cause):
        return f"{said} `create or replace` cannot make this change. Drop the old object by hand."
    if isinstance(error, psycopg.errors.DependentObjectsStillExist):
        return (
            f"{said}\n{error.diag.message_detail}\n"
            "Drop those first, by name. Any that are in migrations/current/ are created again."
        )
    return said


def _place(file: File, position: int) -> str:
    line = file.text.count("\n", 0, position - 1) + 1
    return f"{file.name}:{line}" if position else file.name
