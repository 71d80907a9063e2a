"""Adds up each session's transcripts, its subagents' included."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import TypedDict

from jarvis_cli.costs import agents
from jarvis_cli.costs.transcript import Tokens, Transcript
from jarvis_cli.output import count, warn
from jarvis_core import checkouts
from jarvis_hooks.offline import projects


class Cost(TypedDict):
    session: str
    agent: str
    at: str  # when it last wrote
    folder: str | None
    input: int
    output: int
    cache_read: int
    cache_write: int
    cache_hit_ratio: float
    usd: float | None


def costs(project: str | None, since: float) -> list[Cost]:
    """Of the sessions that were at work since then, newest first. No project means all of them."""
    known = checkouts.known()
    root_of = {Path(folder).resolve(): used.root for used in known for folder in used.transcripts}
    by_session: defaultdict[tuple[str, str], list[Transcript]] = defaultdict(list)
    written: defaultdict[tuple[str, str], float] = defaultdict(float)
    for transcript in agents.on_this_machine(list(root_of)):
        with _warning(transcript):
            transcript.identify()
            named = next((root_of[up] for up in transcript.path.parents if up in root_of), None)
            transcript.folder = transcript.folder or named
            if project is None or _is_of(project, transcript.folder, known):
                key = (transcript.agent, str(transcript.session))
                written[key] = max(written[key], transcript.path.stat().st_mtime)
                by_session[key].append(transcript)

    counted: set[str] = set()
    oldest_first = sorted((at, key) for key, at in written.items() if at >= since)
    found = [_cost(by_session[key], at, counted) for at, key in oldest_first]
    return [each for each in reversed(found) if each["output"] or _all_input(each)]


def hit_ratio(sessions: list[Cost]) -> float:
    return sum(each["cache_read"] for each in sessions) / (sum(map(_all_input, sessions)) or 1)


def _all_input(cost: Cost) -> int:
    return cost["input"] + cost["cache_read"] + cost["cache_write"]


def _is_of(project: str, folder: str | None, known: list[checkouts.Used]) -> bool:
    """A folder that has gone still counts for the project whose checkout it was."""
    if not folder:
        return False
    if Path(folder).is_dir():
        return any(each.name == project for each in projects.around(folder))
    return any(used.project == project and Path(folder).is_relative_to(used.root) for used in known)


def _cost(transcripts: list[Transcript], at: float, counted: set[str]) -> Cost:
    """A message that an earlier session has `counted` was copied from it, and is left out."""
    messages: dict[str, Tokens] = {}
    for transcript in transcripts:
        with _warning(transcript):
            transcript.read()
        if transcript.damaged_lines:
            lines = count(transcript.damaged_lines, "line")
            warn(f"{transcript.path}: {lines} could not be read or counted.")
        messages |= transcript.messages
    own = [tokens for name, tokens in messages.items() if name not in counted]
    counted.update(messages)
    total = Tokens(*map(sum, zip(*own, strict=True)))
    cost: Cost = {
        "session": str(transcripts[0].session),
        "agent": transcripts[0].agent,
        "at": datetime.fromtimestamp(at).astimezone().isoformat(timespec="seconds"),
        "folder": transcripts[0].folder,
        "input": total.input,
        "output": total.output,
        "cache_read": total.cache_read,
        "cache_write": total.cache_write,
        "cache_hit_ratio": 0,
        "usd": transcripts[0].usd,  # Claude Code's figure covers its subagents
    }
    cost["cache_hit_ratio"] = hit_ratio([cost])
    return cost


@contextmanager
def _warning(transcript: Transcript) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        warn(f"{transcript.path} is not counted: {error.strerror}.")
    except (TypeError, AttributeError, ValueError):
        warn(f"{transcript.path} is not counted: Jarvis does not know its form.")
