"""A hook that fails inside tells the agent so in one line, and keeps the cause for `doctor`."""

import contextlib
import sys
import time
import traceback
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from jarvis_core import places
from jarvis_core.files import write_atomically
from jarvis_hooks.dialects.dialect import Dialect
from jarvis_hooks.dialects.shapes import Answer, Event

_SHOWN_FOR_SECONDS = 24 * 3600


class Failure(NamedTuple):
    hook: str
    at: float
    cause: str
    path: Path  # holds the traceback


def announce(hook: str, dialect: Dialect, event: Event, error: Exception) -> Answer | None:
    cause = record(hook, error)
    print(f"jarvis: the hook failed: {cause}", file=sys.stderr)
    advice = f"({cause[:200]}). `jarvis doctor` says more."
    if hook == "pre-tool-use" and not dialect.is_subagent(event):
        line = f"Jarvis could not load this project's hard rules to check this call {advice}"
        return dialect.context("PreToolUse", line, line)
    line = f"Jarvis could not load this project's hard rules {advice}"
    if dialect.is_subagent(event):
        return dialect.delegation(event, line)
    if hook == "session-start":
        return dialect.context("SessionStart", line, line)
    if hook == "user-prompt-submit" and dialect.prompt_event:
        line = f"Jarvis could not load this session's messages {advice}"
        return dialect.context(dialect.prompt_event, line, line)
    return None


def record(hook: str, error: Exception) -> str:
    """Keeps each hook's last failure, and returns its cause as one line."""
    cause = " ".join(f"{type(error).__name__}: {error}".split())
    with contextlib.suppress(OSError):
        report = "".join([cause, "\n\n", *traceback.format_exception(error)])
        write_atomically(_folder() / f"{hook}.log", report.encode(errors="replace"))
    return cause


def recent() -> Iterator[Failure]:
    for path in sorted(_folder().glob("*.log")):
        if time.time() - (at := path.stat().st_mtime) < _SHOWN_FOR_SECONDS:
            yield Failure(path.stem, at, path.read_text(errors="replace").partition("\n")[0], path)


def _folder() -> Path:
    return Path(places.in_home("hook-failures"))
