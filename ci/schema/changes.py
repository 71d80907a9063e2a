"""Finds the SQL that gives a migrated database the catalogue that migrations/current/ describes."""

import re
from collections import Counter
from collections.abc import Iterable

from ci.schema import current
from ci.schema.current import Connection, File, subject
from jarvis_core import contract
from jarvis_core.contract import Snapshot
from jarvis_core.errors import JarvisError

_DEFINITIONS = ("function ", "view ", "trigger ")
# The first round copies single statements. Later rounds copy whole files for whatever still
# differs, such as a view whose `*` gains a column from a view that was replaced after it.
_ROUNDS = 4


def catch_up(connection: Connection, files: list[File]) -> list[str]:
    """Apply what differs, and return it as the parts of a migration."""
    homes = current.homes(files)
    parts: list[str] = []
    for round_ in range(_ROUNDS):
        live = contract.read(connection)
        _refuse_leftovers(live, homes)
        wanted = _described(connection, live, files, homes)
        counts = Counter(map(subject, _definitions(wanted)))
        _refuse_overloads(live, {name for name in counts if counts[name] > 1})
        _refuse_owners_views(wanted, homes)
        drifted = contract.drift(wanted, live)
        if not drifted:
            return parts
        if strays := [each.object for each in drifted if subject(each.object) not in homes]:
            raise JarvisError(
                f"migrations/current/ changes {strays[0]}, but holds only functions, procedures, "
                "views and triggers.",
                "Write that change in the migration, by hand.",
            )
        if taken := _withdrawals(each.object for each in drifted if _takes_away(each)):
            connection.execute(taken.encode())
            parts.append(taken)
        entries = [each.object for each in drifted]
        changed = sorted({homes[subject(entry)] for entry in entries})
        if round_ == 0:
            excerpts = (current.excerpt(file, entries) for file in changed)
            changed = [file for file in excerpts if file.text]
        parts += [f"-- {f.name}\n{f.text.strip()}" for f in current.apply(connection, changed)]
    entry = entries[0]
    raise JarvisError(
        f"Applying {homes[subject(entry)].name} does not settle {entry}.",
        "Keep an object's grants and comment in the file that defines it.",
    )


def _described(
    connection: Connection, live: Snapshot, files: list[File], homes: dict[str, File]
) -> Snapshot:
    """The catalogue as the files describe it. The database is left as it was."""
    # Replacing an object keeps its grants and comment, which would hide one that the files lack.
    bare = _withdrawals(entry for entry in live["objects"] if subject(entry) in homes)
    with connection.transaction(force_rollback=True):
        connection.execute(bare.encode())
        try:
            current.apply(connection, files)
        except JarvisError as error:
            # An overload shows here if a grant or a comment names the function without arguments.
            twice = re.findall(r'function (?:name ")?([\w.]+).* is not unique', str(error))
            _refuse_overloads(live, {f"{name}()" for name in twice})
            raise
        return contract.read(connection)


def _takes_away(drift: contract.Drift) -> bool:
    changed_grant = drift.change == "changed" and drift.object.startswith("grant ")
    return changed_grant or drift.change == "missing"


def _withdrawals(entries: Iterable[str]) -> str:
    """The statements that take away the grants and comments among these catalogue entries."""
    statements = []
    for entry in entries:
        if grant := re.fullmatch(r"grant on (.+?)(?: \(\w+\))? to (\S+)", entry):
            kind = "routine" if grant[1].endswith(")") else "table"
            statements.append(f"revoke all on {kind} {grant[1]} from {grant[2]};")
        elif entry.startswith("comment on "):
            statements.append(f"{entry} is null;")
    return "\n".join(statements)


def _definitions(catalogue: Snapshot) -> list[str]:
    return [entry for entry in catalogue["objects"] if entry.startswith(_DEFINITIONS)]


def _drops(entries: list[str]) -> str:
    """Triggers come first, since they depend on functions. `routine` covers procedures too."""
    ordered = sorted(entries, key=lambda entry: entry.startswith("function "))
    return "".join(f"\n    drop {re.sub('^function', 'routine', entry)};" for entry in ordered)


def _refuse_leftovers(live: Snapshot, homes: dict[str, File]) -> None:
    if left := [entry for entry in _definitions(live) if subject(entry) not in homes]:
        raise JarvisError(
            f"The migrations create {', '.join(map(subject, left))}, "
            "which migrations/current/ does not define.",
            f"Define it there, or drop it by hand:{_drops(left)}",
        )


def _refuse_overloads(live: Snapshot, overloaded: set[str]) -> None:
    if old := [entry for entry in _definitions(live) if subject(entry) in overloaded]:
        raise JarvisError(
            f"Changed arguments would make an overload of {', '.join(map(subject, old))}, "
            "which PostgREST cannot choose between.",
            f"Drop the old function by hand:{_drops(old)}",
        )


def _refuse_owners_views(wanted: Snapshot, homes: dict[str, File]) -> None:
    for entry, definition in wanted["objects"].items():
        if entry.startswith("view ") and "security_invoker=true" not in definition:
            home = homes.get(subject(entry))
            raise JarvisError(
                f"{home.name if home else 'migrations/current/'}: {entry} would run with its "
                "owner's rights, and so ignore row security.",
                "Create it `with (security_invoker = true)`.",
            )
