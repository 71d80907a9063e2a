"""Lets Copilot run Jarvis's harmless commands without asking. Its settings cannot say that."""

import re
import shlex

from jarvis_hooks.dialects.dialect import FREE_COMMANDS
from jarvis_hooks.dialects.shapes import Answer, Event

# Words in which the shell expands nothing and starts nothing.
_PLAIN_LINE = re.compile(r"""(?:[\w\-.,:=/@%+ ]|'[^']*'|"[^"$`\\]*")*+""")


def respond(event: Event, agent: str) -> Answer | None:
    given = event.get("toolInput")
    line = given.get("command") if isinstance(given, dict) else None
    if not (event.get("toolName") == "bash" and isinstance(line, str)):
        return None
    if not _PLAIN_LINE.fullmatch(line.strip()):
        return None
    words = shlex.split(line)
    free = (["jarvis", *command.split()] for command in FREE_COMMANDS)
    return {"behavior": "allow"} if any(words[: len(each)] == each for each in free) else None
