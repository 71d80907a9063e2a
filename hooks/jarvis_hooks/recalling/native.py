"""Keeps back the memories whose files the agent loads by itself, at its start or on a touch."""

from __future__ import annotations

import contextlib
from pathlib import Path

from jarvis_core.light_typing import TYPE_CHECKING
from jarvis_hooks.dialects import loading
from jarvis_hooks.recalling.given import Given, name_of
from jarvis_sync.reading import agent_files

if TYPE_CHECKING:
    from jarvis_hooks.dialects.dialect import Dialect
    from jarvis_hooks.dialects.shapes import Event
    from jarvis_hooks.offline.projects import Project


def note(dialect: Dialect, event: Event, project: Project, paths: list[str], given: Given) -> None:
    """Records which of these memories the agent loads, with all else that it loads at its start."""
    if not paths:
        return
    root = Path(project.root).resolve()
    # What a subagent loads is decided as it starts.
    start: Event = {**event, "hook_event_name": "SubagentStart"} if "agent_id" in event else event
    loaded = []
    with contextlib.suppress(OSError):
        files = list(dialect.loads_itself(root, start))
        for path in paths:
            if about := agent_files.recognise(path):
                folder = root / about.scope
                if about.is_instruction:
                    files += dialect.loads_in(root, folder) if about.scope else ()
                elif about.tool in dialect.rule_folders_of:
                    loaded.append(path)
        loaded += loading.under_every_name(root, files)
    given.add("loaded", ((name_of(project.name, path),) for path in loaded))
