"""Finds the agent that runs a hook. A process is its pid and start time, since pids are reused."""

import os
from pathlib import Path

from jarvis_core import places

_SHELLS = ("sh", "bash", "dash", "zsh", "fish", "env")


class _About:
    def __init__(self, name: str, parent: int, started: int, runs_a_command: bool) -> None:
        self.name, self.parent, self.started = name, parent, started
        self.runs_a_command = runs_a_command  # as in `sh -c`


def of_agent() -> list[int]:
    """The hook's parent, or the parent of the shell that runs it."""
    pid = os.getppid()
    while (about := _about(pid)) and about.name in _SHELLS and about.runs_a_command:
        pid = about.parent
    return [pid, about.started if about else 0]


def ancestors() -> set[int]:
    found, pid = set(), os.getpid()
    while about := _about(pid):
        found.add(pid := about.parent)
    return found


def is_running(process: list[int]) -> bool:
    pid, started = process
    if started:
        about = _about(pid)
        return about is not None and about.started == started
    try:
        os.kill(pid, 0)
    except OSError:
        return False
    return True


def arguments(pid: int) -> list[str]:
    return os.fsdecode(places.read(f"/proc/{pid}/cmdline")).split("\0")


def has_terminal(pid: int) -> bool:
    """Whether the process reads from and writes to a terminal. This is known only on Linux."""
    opened = (os.path.realpath(f"/proc/{pid}/fd/{number}") for number in (0, 1))
    try:
        return all(path.startswith(("/dev/pts/", "/dev/tty")) for path in opened)
    except OSError:  # another user's process; an error here would let the guarded call through
        return False


def _about(pid: int) -> _About | None:
    """Reads a process's details from /proc, which only Linux has."""
    try:
        head, _, rest = Path(f"/proc/{pid}/stat").read_text(errors="replace").rpartition(") ")
    except OSError:
        return None
    fields = rest.split()
    if fields[0] == "Z":
        return None
    runs_a_command = any(word.startswith("-") and "c" in word for word in arguments(pid)[1:3])
    return _About(head.partition("(")[2], int(fields[1]), int(fields[19]), runs_a_command)
