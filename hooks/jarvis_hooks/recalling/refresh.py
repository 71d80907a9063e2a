"""Writes the snapshot for recall at a file, from the spine's answer."""

from __future__ import annotations

import contextlib
import os
import time
from collections import defaultdict
from pathlib import Path

from jarvis_core import account, citations, globs
from jarvis_core.errors import JarvisError, OutdatedError
from jarvis_core.files import write_atomically
from jarvis_core.light_typing import TYPE_CHECKING
from jarvis_hooks.recalling import index, scopes
from jarvis_hooks.recalling.given import name_of, version_of
from jarvis_hooks.recalling.index import Index

if TYPE_CHECKING:
    from jarvis_core.client import Client
    from jarvis_core.rows.cues import Cue

_FRESH_SECONDS = 60


def refresh(client: Client, project: str, at_most: int | None = None) -> bool:
    """Returns False, and leaves the old snapshot, if a new one would have over `at_most` rows."""
    known = Index(project).stamp
    try:
        answer = client.call("file_cues", project=project, known=known, at_most=at_most)
    except OutdatedError:  # a spine of 0.1.0 has no recall
        return True
    if (cues := answer["cues"]) is not None:
        save(project, answer["stamp"], cues)
    return cues is not None or answer["stamp"] == known


def keep_fresh(client: Client, project: str) -> None:
    """For a session at work, in which a teammate may change or retire a memory."""
    path = Path(index.path(project))
    with contextlib.suppress(JarvisError, OSError):
        if not path.exists() or not 0 <= time.time() - path.stat().st_mtime < _FRESH_SECONDS:
            refresh(client, project)
            os.utime(path)


def save(project: str, stamp: str, cues: list[Cue]) -> None:
    rows: dict[str, object] = {}
    filed, all_series = defaultdict(list), set()
    for number, cue in enumerate(cues):
        memory = rows[f"row {number}"] = cue["memory"]
        entry = [name_of(memory["project"], memory["path"]), version_of(memory), str(number)]
        rows[f"version {entry[0]}"] = memory["version"]
        for glob in (each for typed in cue["paths"] for each in globs.alternatives(typed)):
            filed[f"scope {scopes.key_of(glob)}"].append([glob, *entry])
        if cue["number"]:
            for series, cited in citations.of_record(cue["path"], cue["number"], cue["aliases"]):
                filed[f"cited {series} {cited}"].append([cue["path"], *entry])
                all_series.add(series)
    about = {"stamp": stamp, "series": sorted(all_series)}
    account.register()
    write_atomically(Path(index.path(project)), index.encoded({"about": about, **filed, **rows}))


def discard(project: str) -> None:
    with contextlib.suppress(OSError):
        Path(index.path(project)).unlink()
