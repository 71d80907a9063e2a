"""Writes a migration, after trying it in a transaction that is rolled back."""

import re
from pathlib import Path

from ci.schema import changes, current, draft, stored
from ci.schema.current import Connection, File
from ci.schema.draft import Draft
from jarvis_core import migrator
from jarvis_core.errors import JarvisError

_CASCADE = re.compile(r"(?im)^\s*drop\s[^;]*\bcascade\s*;")


def write(connection: Connection, folder: Path, name: str) -> list[str]:
    """Returns what to tell the developer. The database may be empty or partly migrated."""
    new = draft.begin(folder, name)
    files = current.read(folder)
    with connection.transaction(force_rollback=True):
        migrator.advance(connection, known=new.earlier)
        kept, before = stored.kept(connection), stored.bodies(connection)
        _run_by_hand(connection, new, new.above, "above")
        parts = _copied(connection, new, files)
        remaining = stored.kept(connection)
        outdated = stored.outdated(
            [each for each in kept if each in remaining], before, stored.bodies(connection)
        )
        new, notes = _with_rebuilds(new, outdated)
        _run_by_hand(connection, new, new.below, "below")
        if new.below.strip() and changes.catch_up(connection, files):
            raise JarvisError(
                f"{new.path.name}: the SQL below the copied part changes what migrations/current/ "
                "defines.",
                "Make that change in migrations/current/.",
            )
    new.save(parts)
    if new.found_at and not new.found_at.exists():
        notes.append(f"Removed migrations/{new.found_at.name}.")
    if not new.path.exists():
        return ["Nothing differs between migrations/current/ and the numbered migrations.", *notes]
    copied = [f"  {part.splitlines()[0].removeprefix('-- ')}" for part in parts]
    return [f"Wrote migrations/{new.path.name}.", *copied, *notes]


def _copied(connection: Connection, new: Draft, files: list[File]) -> list[str]:
    try:
        return changes.catch_up(connection, files)
    except JarvisError as error:
        raise JarvisError(
            f"{error}\nNothing was written. Hand-written SQL, such as a drop or a new column, goes "
            f"at the top of migrations/{(new.found_at or new.path).name}. Then run this again."
        ) from None


def _run_by_hand(connection: Connection, new: Draft, text: str, side: str) -> None:
    name = f"migrations/{(new.found_at or new.path).name}"
    if _CASCADE.search(text):
        raise JarvisError(
            f"{name}: `drop … cascade` would silently take policies and indexes with it.",
            "Drop each object by name.",
        )
    file = File(name if side == "above" else f"{name}, below the copied part", text)
    if error := current.attempt(connection, file):
        raise JarvisError(
            current.explain(file, error),
            f"\nSQL that needs the new functions goes below the lines\n{draft.BEGIN}\n{draft.END}"
            if side == "above" and error.sqlstate in ("42883", "42P01")  # something is undefined
            else None,
        )


def _with_rebuilds(new: Draft, outdated: list[stored.Stored]) -> tuple[Draft, list[str]]:
    """A rebuild that the hand-written SQL has already, even commented out, is not added again."""
    notes = []
    for each in outdated:
        cause = f"{each.function} may give new results, and {each.name} holds its old ones."
        if each.rebuild is None:
            notes.append(f"{cause} If so, update those rows by hand, below the copied part.")
        elif each.rebuild not in new.below:
            new = new._replace(below=f"{new.below.strip()}\n{each.rebuild}")
            notes.append(f"{cause} Added `{each.rebuild}`; comment it out if they are the same.")
    return new, notes
