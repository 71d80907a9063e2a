"""This machine's projects, each with where its work stopped."""

from datetime import datetime
from pathlib import Path
from typing import TypedDict

from jarvis_cli.output import table, warn
from jarvis_core import checkouts, module, places, tie, untrusted
from jarvis_core.client import connect
from jarvis_core.errors import JarvisError, NotFoundError, UnreachableError
from jarvis_core.project import Checkout
from jarvis_core.rows.handoffs import Handoff
from jarvis_hooks.offline import projects
from jarvis_hooks.presence import branches

_WAIT_SECONDS = 3
_STOPPED_CHARACTERS = 70


class Entry(TypedDict):
    project: str
    path: str
    missing: bool
    used_at: str
    agent: str | None  # the agent that last started there
    stopped: str | None  # where work stopped


def entries() -> list[Entry]:
    """Most recently used first, without the clones in which Jarvis is off."""
    found: list[Entry] = []
    for used in checkouts.known():
        is_there = places.git_folders(used.root) is not None
        named = [each.name for each in projects.around(used.root) if each.root == used.root]
        if named or not is_there:
            found.append(
                {
                    "project": named[0] if named else used.project,
                    "path": used.root,
                    "missing": not is_there,
                    "used_at": datetime.fromtimestamp(used.at).astimezone().isoformat(),
                    "agent": used.agent,
                    "stopped": None,
                }
            )
    return found


def has_this_folder(listed: list[Entry]) -> bool:
    checkout = Checkout.of_project(Path.cwd())
    return checkout is not None and any(each["path"] == str(checkout.root) for each in listed)


def add_where_work_stopped(listed: list[Entry]) -> None:
    """Each checkout may have a spine of its own. One that has failed is not asked again."""
    failed: list[object] = []
    for entry in (each for each in listed if not each["missing"]):
        with tie.At(entry["path"]):
            spine, checkout = tie.in_force(), Checkout.around(Path(entry["path"]))
            if spine in failed or checkout is None:
                continue
            where = {"module": module.in_use(checkout), "branch": branches.current(checkout)}
            try:
                client = connect().within(_WAIT_SECONDS)
                entry["stopped"] = _in_a_line(
                    client.call("handoff", project=entry["project"], **where)
                )
            except NotFoundError:  # a project that was never published has no handoff
                continue
            except JarvisError as error:
                failed.append(spine)
                hint = "" if isinstance(error, UnreachableError) else f" {error.hint or ''}"
                warn(f"where work stopped is not shown. {error.message}{hint}")


def print_table(listed: list[Entry]) -> None:
    home = f"{Path.home()}/"
    rows = (
        [
            number,
            entry["project"],
            datetime.fromisoformat(entry["used_at"]).strftime("%Y-%m-%d"),
            f"~/{entry['path'][len(home) :]}" if entry["path"].startswith(home) else entry["path"],
            "(the folder has gone)"
            if entry["missing"]
            else untrusted.clip(entry["stopped"] or "", _STOPPED_CHARACTERS),
        ]
        for number, entry in enumerate(listed, 1)
    )
    table(["#", "Project", "Used", "Folder", "Where work stopped"], rows)


def _in_a_line(handoff: Handoff) -> str | None:
    said = handoff["now"] or (handoff["next"] and f"Next: {handoff['next']}")
    if not said and handoff["done"]:
        said = f"Done: {handoff['done'][-1]['text']}"
    if not said and handoff["unlogged"]:
        said = "Work that no handoff mentions"
    whose = handoff["person"] if handoff.get("teammate") else None
    about = ", ".join(filter(None, [handoff["module"], whose]))
    return " ".join(f"{about and f'[{about}]'} {said}".split()) or None
