"""Keeps recall from handing an agent the notes that it saved itself.

The hook after the command records them, since only a hook knows whether a subagent ran it.
"""

from __future__ import annotations

import json
import re
from contextlib import suppress

from jarvis_hooks.recalling import at_files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from jarvis_hooks.recalling.given import Given


def keys_in(output: str) -> list[str]:
    """Of the notes that `jarvis note add` says it saved, in words or with `--json`."""
    keys = re.findall(r"Note (.+?): (?:added|updated|unchanged)\.", output)
    for quoted in re.findall(r'^  "key": (".*"),$', output, re.MULTILINE):
        with suppress(ValueError):
            keys.append(json.loads(quoted))
    return keys


def record(project: str, keys: list[str], given: Given) -> None:
    with suppress(OSError):  # recall, which cannot write here either, says nothing
        at_files.mark_seen(project, [f"note:{key}" for key in keys], given)
