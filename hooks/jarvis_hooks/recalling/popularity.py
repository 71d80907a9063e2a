"""How many files cite each record. One that many files cite says little about any of them."""

import json
import time
from collections import Counter, defaultdict
from pathlib import Path

from jarvis_core import citations, places, quick_git
from jarvis_core.files import write_atomically
from jarvis_core.light_typing import Any
from jarvis_hooks.recalling.index import Index

_GIT_SECONDS = 3
# After a slow count, the next one waits for _PAUSE times as long as that count took.
_PAUSE, _QUICK_SECONDS = 50_000, 0.25


def load(root: str) -> dict[str, int]:
    """For a record's path, the number of files."""
    return dict(_kept(root).get("citing", {}))


def count(root: str, index: Index) -> None:
    """Counts again if something was published. A large repository is searched about once a day."""
    kept, began = _kept(root), time.time()
    if not index.series or kept.get("stamp") == index.stamp or began < kept.get("not_before", 0):
        return
    words = [word for series in index.series for word in ("-e", series)]
    found = quick_git.output(root, "grep", "--no-color", "-zIiF", *words, seconds=_GIT_SECONDS)
    lines = defaultdict(list)
    for line in (found or b"").split(b"\n"):
        file, _, text = line.partition(b"\0")
        lines[file].append(text)
    cited = Counter(
        each
        for texts in lines.values()
        for each in citations.in_text(b"\n".join(texts), index.series)
    )
    citing: Counter[str] = Counter()
    for (series, number), files in cited.items():
        paths = {entry[0] for entry in index.get(f"cited {series} {number}") or ()}
        citing.update(dict.fromkeys(paths, files))
    took = time.time() - began
    not_before = began + took * _PAUSE if took > _QUICK_SECONDS else 0
    counted = {"stamp": index.stamp, "not_before": not_before, "citing": citing or load(root)}
    write_atomically(Path(_path(root)), json.dumps(counted))


def _kept(root: str) -> dict[str, Any]:
    try:
        return dict(json.loads(places.read(_path(root))))
    except (ValueError, TypeError):
        return {}


def _path(root: str) -> str:
    git_folders = places.git_folders(root)
    return places.in_clone(git_folders[1], "citing.json") if git_folders else ""
