"""Keeps apart the files of the accounts that one machine uses.

An account is a spine with one token or login. It means one workspace and one person, and unlike
their names it is known while the spine is down. The guard hook imports this, so it does without
`settings`, and finds the same address and token that `settings` would.
"""

from __future__ import annotations

import binascii
import json
import os

from jarvis_core import places, tie

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_SETTINGS = ("url", "database_url", "token")


def name() -> str:
    """The part of a file's name that makes it this account's. It must be hashed, not shown."""
    spine, credential = _in_use()
    return _name(spine, credential, _known(spine))


def spine_name() -> str:
    """Tells one spine from another, without its secrets. Empty for the local one."""
    return _in_use()[0]


def checksum(text: str) -> str:
    return f"{binascii.crc32(text.encode(errors='replace')):08x}"


def register(person: list[str] | None = None) -> None:
    """Notes the account before a file is kept for it. `person` is [workspace, person], if known."""
    spine, credential = _in_use()
    if (kept := _known(spine).get(credential)) and person in (None, kept["person"]):
        return
    from pathlib import Path

    from jarvis_core.files import locked, write_atomically

    with locked(Path(places.in_home("config.lock"))):
        known = _known(spine)
        is_first = _name(spine, credential, known) == spine
        known[credential] = {"is_first": is_first, "person": person or (kept and kept["person"])}
        write_atomically(Path(_path(spine)), json.dumps(known, indent=1))


def knows_person() -> bool:
    spine, credential = _in_use()
    return bool(_known(spine).get(credential, {}).get("person"))


def others(*, of_same_person: bool) -> list[str]:
    """This spine's other accounts: this person's in this workspace, or else all the rest."""
    spine, credential = _in_use()
    known = _known(spine)
    person = known.get(credential, {}).get("person")
    names = (
        _name(spine, other, known)
        for other, about in known.items()
        if bool(person and about["person"] == person) == of_same_person
    )
    return [each for each in names if each != _name(spine, credential, known)]


def _name(spine: str, credential: str, known: dict[str, dict[str, object]]) -> str:
    """The first account of a spine has the names that version 0.1.0 used, and so its files."""
    if credential in known:
        is_first = bool(known[credential]["is_first"])
    elif not credential and len(known) == 1:  # an agent may hide the token from its hooks
        return _name(spine, next(iter(known)), known)
    else:
        saved_spine, saved_credential = _account(_saved())
        is_taken = any(about["is_first"] for about in known.values())
        is_first = not is_taken and (saved_spine != spine or saved_credential == credential)
    return spine if is_first else f"{spine} {credential}"


def _in_use() -> tuple[str, str]:
    if (tied := tie.in_force()) is not None:
        return ("lost", "") if tied == tie.LOST else _account(tied)
    given = {key: os.environ.get(f"JARVIS_{key.upper()}") for key in _SETTINGS}
    is_elsewhere = given["url"] or given["database_url"]
    return _account(({} if is_elsewhere else _saved()) | {k: v for k, v in given.items() if v})


def _account(values: dict[str, str]) -> tuple[str, str]:
    """The spine's name, and a checksum of the token or login."""
    url, database_url, token = ((values.get(key) or "").strip() for key in _SETTINGS)
    if database_url and not url:
        login, _, spine = database_url.rpartition("@")
        user = login.partition("://")[2].partition(":")[0] or os.environ.get("PGUSER", "")
        return spine, checksum(user)
    return url, token and checksum(token)


def _saved() -> dict[str, str]:
    return _read(places.in_home("config.json"))


def _known(spine: str) -> dict[str, dict[str, object]]:
    return _read(_path(spine))


def _path(spine: str) -> str:
    return f"{places.in_home('accounts')}/{checksum(spine)}.json"


def _read(path: str) -> dict[str, Any]:
    try:
        content = json.loads(places.read(path) or b"{}")
    except ValueError:  # `settings` tells the user of a broken config.json
        return {}
    return content if isinstance(content, dict) else {}
