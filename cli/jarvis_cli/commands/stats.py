"""`stats`."""

import posixpath
from collections import Counter
from datetime import UTC, datetime, time
from typing import Annotated

import typer

from jarvis_cli.here import current_project, project_here
from jarvis_cli.options import SINCE, Json, Project, moment
from jarvis_cli.output import count, flow, local_time, say, show, table, warn
from jarvis_core.client import Client, connect
from jarvis_core.errors import (
    JarvisError,
    NotAllowedError,
    OutdatedError,
    UnreachableError,
    UsageError,
)
from jarvis_core.rows.usage import Stats, Usage
from jarvis_core.usage import sending
from jarvis_core.vocabulary import TIERS

_MOST_LISTED = 10
_MOST_FOLDERS = 5


def stats(
    since: Annotated[str, typer.Option(metavar="DATE", help=SINCE)] = "30d",
    project: Project = None,
    as_json: Json = False,
    cost: Annotated[
        bool, typer.Option("--cost", help="Show tokens instead, from the agents' transcripts.")
    ] = False,
    last: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, help="With --cost, only the newest N sessions."),
    ] = None,
) -> None:
    """Show which memories agents used, and what a session costs."""
    if cost:
        _costs(project or project_here(), since, last, as_json=as_json)
        return
    if last:
        raise UsageError("--last counts the sessions of --cost.", "Add --cost, or use --since.")
    home, start, client = current_project(project), moment(since, day_means=time.min), connect()
    unsent = _send(client)
    found = client.call("stats", project=home, since=start)
    show(found, as_json, lambda _: _page(home, found))
    if unsent:
        warn(f"this machine's own counts are missing. {unsent}")
    if (lost := sending.last_loss()) and lost > datetime.fromisoformat(found["since"]).timestamp():
        until = local_time(datetime.fromtimestamp(lost, UTC).isoformat())
        warn(f"this machine lost counts that it could not send, until {until}.")


def _costs(project: str | None, since: str, last: int | None, *, as_json: bool) -> None:
    from jarvis_cli.costs import report, sessions

    start = moment(since, day_means=time.min) or ""
    found = sessions.costs(project, datetime.fromisoformat(start).timestamp())[:last]
    where = f"of project {project}" if project else "on this machine"
    scope = f"{where} since {local_time(start, '%Y-%m-%d')}"
    show(found, as_json, lambda _: report.print_page(found, scope))


def _send(client: Client) -> str | None:
    """Returns why this machine's counts could not be sent."""
    try:
        sending.send(client)
    except (UnreachableError, OutdatedError):
        raise
    except NotAllowedError:
        return "Its token may only read. They are kept for a token with the role `agent`."
    except (JarvisError, OSError) as error:
        return str(error)
    return None


def _page(project: str, found: Stats) -> None:
    used = [each for each in found["memories"] if _uses(each)]
    unused = [each for each in found["memories"] if not (_uses(each) or each["retired"])]
    say(f"Project {project}, since {local_time(found['since'])}", "bold")
    if not (used or found["sessions"]):
        flow("Nothing was counted. Agents' hooks do the counting; `jarvis doctor` checks them.")
        return
    _summary(found)
    if used:
        say(f"\nMost used, of {len(used):,}: how often delivered, read and guarded", "bold")
        headers = ["Path", "Delivered", "Read", "Guarded"]
        rows = ([m["path"], m["delivered"], m["read"], m["guarded"]] for m in used[:_MOST_LISTED])
        table(headers, rows)
    if unused:
        _never_used(unused)
    if max(len(used), len(unused)) > _MOST_LISTED:
        say("\n`jarvis stats --json` lists every memory.", "dim")


def _uses(memory: Usage) -> int:
    return memory["delivered"] + memory["read"] + memory["guarded"]


def _summary(found: Stats) -> None:
    memories = found["memories"]
    if found["sessions"] == 1:
        flow(f"Jarvis put {count(found['most_bytes'], 'byte')} into 1 session.")
    elif found["sessions"]:
        flow(
            f"Jarvis put {count(found['bytes_per_session'], 'byte')} on average into each of "
            f"{found['sessions']:,} sessions, and at most {found['most_bytes']:,}."
        )
    flow(
        f"Memories were delivered {count(sum(m['delivered'] for m in memories), 'time')}, "
        f"and read {count(sum(m['read'] for m in memories), 'time')}."
    )
    flow(f"Guards stopped or asked about {count(sum(m['guarded'] for m in memories), 'action')}.")


def _never_used(unused: list[Usage]) -> None:
    say(f"\nNever used in this time: {count(len(unused), 'memory', 'memories')}", "bold")
    by_tier = sorted(unused, key=lambda memory: TIERS.index(memory["tier"]))
    rows = ([m["path"], m["tier"], m["title"]] for m in by_tier[:_MOST_LISTED])
    table(["Path", "Tier", "Title"], rows)
    if rest := by_tier[_MOST_LISTED:]:
        folders = Counter(posixpath.dirname(memory["path"]) or "." for memory in rest)
        largest = [f"{n:,} in {folder}/" for folder, n in folders.most_common(_MOST_FOLDERS)]
        elsewhere = sum(n for _, n in folders.most_common()[_MOST_FOLDERS:])
        flow(f"… and {', '.join(largest)}" + (f", {elsewhere:,} elsewhere" if elsewhere else ""))
