"""The agent sessions that are open in a worktree, kept on disk so that a killed one is found."""

from __future__ import annotations

import binascii
import contextlib
import json
import time
from pathlib import Path

from jarvis_core import module, outbox, worktree
from jarvis_core.files import write_atomically
from jarvis_core.light_typing import NamedTuple
from jarvis_core.project import Checkout
from jarvis_hooks import processes
from jarvis_hooks.presence import branches, work


class Session(NamedTuple):
    name: str
    project: str
    process: list[int]  # the agent's
    started: float
    reflog_mark: int


def open_in(checkout: Checkout) -> list[Session]:
    """Oldest first."""
    folder, found = _folder(checkout), []
    for path in folder.iterdir() if folder.is_dir() else ():
        with contextlib.suppress(OSError, ValueError, TypeError):
            found.append(Session(**json.loads(path.read_bytes())))
    return sorted(found, key=lambda session: session.started)


def begin(checkout: Checkout, project: str, name: str) -> None:
    """Note this session, and close those that ended without their hook."""
    process = processes.of_agent()
    earlier = {session.name: session for session in open_in(checkout)}
    this = earlier.pop(name, None) or Session(
        name, project, [], time.time(), work.reflog_size(checkout)
    )
    if this.process != process:
        write_atomically(
            _path(checkout, name), json.dumps(this._replace(process=process)._asdict())
        )
    for session in earlier.values():
        is_dead = not processes.is_running(session.process)
        # An agent that starts another session has left the previous one. That session is not over,
        # because an editor may return to it.
        if is_dead or session.process == process:
            close(checkout, session, is_over=is_dead)
            break  # a hook has time to close only one session


def close(checkout: Checkout, session: Session, *, is_over: bool = True) -> None:
    """Queues the session's end in the outbox, so that it is not lost if the hook is cut short."""
    done = work.since(checkout, session.reflog_mark, session.started)
    if done or is_over:
        branch, visited = branches.of_session(checkout, session.reflog_mark)
        outbox.keep(
            "close_session",
            project=session.project,
            session=session.name,
            started_at=outbox.timestamp(session.started),
            module=module.in_use(checkout),
            work=done,
            is_over=is_over,
            branch=branch,
            visited=visited,
        )
    _path(checkout, session.name).unlink(missing_ok=True)


def own(checkout: Checkout) -> str | None:
    """The session of the agent that runs this command. None in a person's terminal."""
    ancestors = processes.ancestors()
    above = [session.name for session in _running(checkout) if session.process[0] in ancestors]
    return above[-1] if above else None


def current(checkout: Checkout) -> str | None:
    """The session that a command is about: its own, else the newest in this worktree."""
    running = _running(checkout)
    return own(checkout) or (running[-1].name if running else None)


def _running(checkout: Checkout) -> list[Session]:
    return [session for session in open_in(checkout) if processes.is_running(session.process)]


def _folder(checkout: Checkout) -> Path:
    return worktree.kept(checkout, "sessions")


def _path(checkout: Checkout, name: str) -> Path:
    return _folder(checkout) / f"{binascii.crc32(name.encode()):08x}.json"
