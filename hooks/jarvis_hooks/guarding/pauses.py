"""The rules whose guards a person has paused in one clone, and until when."""

from __future__ import annotations

import json
import time

from jarvis_core import places

TYPE_CHECKING = False
if TYPE_CHECKING:
    from datetime import datetime
    from typing import TypedDict

    class Pause(TypedDict):
        path: str
        title: str
        until: str  # in UTC, always in the form that `moment` gives, so that it sorts as text


_MOST_NAMED_BYTES = 100


def file_of(root: str) -> str | None:
    git_folders = places.git_folders(root)
    return git_folders and places.in_clone(git_folders[1], "guard-pauses.json")


def moment(seconds_from_now: float = 0) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%S+00:00", time.gmtime(time.time() + seconds_from_now))


def in_force(root: str) -> list[Pause]:
    """A damaged file pauses nothing."""
    try:
        kept = json.loads(places.read(file_of(root) or "") or b"[]")
        return [
            {"path": str(each["path"]), "title": str(each["title"]), "until": each["until"]}
            for each in kept
            if each["until"] > moment() and _time_of(each["until"])
        ]
    except (ValueError, KeyError, TypeError):
        return []


def replace(root: str, path: str, pause: Pause | None) -> None:
    """Sets the pause of the rule at this path, or with None ends it."""
    from pathlib import Path

    from jarvis_core.files import write_atomically

    kept = [each for each in in_force(root) if each["path"] != path] + ([pause] if pause else [])
    file = Path(file_of(root) or "")
    if kept:
        write_atomically(file, json.dumps(kept, indent=1), 0o644)
    else:
        file.unlink(missing_ok=True)


def described(pause: Pause) -> str:
    return f"{pause['path']} until {end_of(pause)}"


def announcement(root: str) -> str:
    """One line for an agent's start, which has little room to spare. Empty if nothing is paused."""
    if not (paused := in_force(root)):
        return ""
    named = ", ".join(map(described, paused))
    if len(json.dumps(named)) > _MOST_NAMED_BYTES:
        named = f"{len(paused)} of the rules, which `jarvis guard list` names"
    return f"A person has paused, in this clone, the guards of {named}."


def end_of(pause: Pause) -> str:
    """In this machine's time."""
    until = _time_of(pause["until"])
    day = "" if until.timetuple()[:3] == time.localtime()[:3] else "%Y-%m-%d "
    return until.strftime(f"{day}%H:%M %Z")


def _time_of(text: str) -> datetime:
    from datetime import datetime  # late, so that a pause that has run out slows no guard

    return datetime.fromisoformat(text).astimezone()
