"""Sends the counts that hooks have kept on this machine, each exactly once.

The file that hooks append to is renamed into a batch, whose name is its request id. A batch is
deleted only once the spine has it, and no other is made until then, so the two files bound the room
that an outage can take.
"""

import contextlib
import fcntl
import json
import os
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from jarvis_core import account, outbox
from jarvis_core.client import Client
from jarvis_core.errors import JarvisError, NotAllowedError, OutdatedError, UnreachableError
from jarvis_core.files import locked
from jarvis_core.usage import tally

_HOUR = 3600


def send(client: Client) -> None:
    """Counts that were kept under a token still arrive once the person has a new one."""
    if not Path(tally.file_of(account.name())).parent.is_dir():
        return
    outbox.introduce(client)
    for name in (account.name(), *account.others(of_same_person=True)):
        counts = Path(tally.file_of(name))
        with locked(counts.with_suffix(".lock")):
            for batch in counts.parent.glob(f"{counts.stem}.*.batch"):
                _send_batch(client, batch)
            if counts.exists():
                _send_batch(client, _taken(counts))


def send_quietly(client: Client) -> None:
    """For a process with another job. The counts are kept, and `jarvis stats` says why."""
    with contextlib.suppress(JarvisError, OSError):
        send(client)


def last_loss() -> float | None:
    """When this machine last lost a count, because its file was full or the spine refused it."""
    mark = Path(tally.file_of(account.name(), "lost"))
    return mark.stat().st_mtime if mark.exists() else None


def _taken(counts: Path) -> Path:
    return counts.rename(counts.with_suffix(f".{os.urandom(12).hex()}.batch"))


def _send_batch(client: Client, batch: Path) -> None:
    with batch.open("rb") as file:
        fcntl.flock(file, fcntl.LOCK_EX)  # waits for the hooks that opened it before the rename
        uses, sessions = _summed(file.read())
    stem, request, _ = batch.name.split(".")
    try:
        client.call("record_usage", uses=uses, sessions=sessions, request_id=request)
    except (UnreachableError, NotAllowedError, OutdatedError):
        raise
    except JarvisError:  # the spine will never take this batch, which must not hold up the next
        batch.replace(batch.with_name(f"{stem}.lost")).touch()
        raise
    batch.unlink()


def _summed(content: bytes) -> tuple[list[dict[str, Any]], list[dict[str, Any]]]:
    uses: Counter[tuple[str, int, str, str]] = Counter()
    sizes: Counter[tuple[str, int, str]] = Counter()
    events = set()
    for moment, project, session, size, use, paths, event in _lines(content):
        if event and (session, use, event, *paths) in events:
            continue
        events.add((session, use, event, *paths))
        hour = moment - moment % _HOUR
        uses.update((project, hour, path, use) for path in set(paths) if _is_storable(path))
        if session and _is_storable(session):
            sizes[project, hour, session] += size
    return [
        {"project": project, "at": outbox.timestamp(hour), "path": path, use: times}
        for (project, hour, path, use), times in uses.items()
    ], [
        {"project": project, "at": outbox.timestamp(hour), "session": session, "bytes": size}
        for (project, hour, session), size in sizes.items()
    ]


def _lines(content: bytes) -> Iterator[list[Any]]:
    """Leaves out a line that a full disk or a power cut has damaged."""
    for text in content.split(b"\n"):
        with contextlib.suppress(ValueError):
            match line := json.loads(text):
                case [int(), str(), str() | None, int(), str(), list(), str() | None]:
                    yield line


def _is_storable(text: str) -> bool:
    """Postgres holds neither a NUL nor the stray bytes of a file name that is not UTF-8."""
    return "\0" not in text and text.encode(errors="replace").decode() == text
