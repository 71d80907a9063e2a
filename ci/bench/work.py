"""The work that sections time. Each piece checks its result, so a failure is never a fast time."""

import json
import sys
import time
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from ci.bench.clock import Trial
from ci.bench.notes import HARD_RULES
from ci.stage import Stage
from jarvis_core.errors import JarvisError
from jarvis_core.project import PROJECT_FILE, ProjectFile

PROJECT = "notes"

# A child process inherits its parent's peak memory, so a small process starts the one that is
# measured.
_WEIGH = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
print(peak if sys.platform == "darwin" else peak * 1024)
"""


class FirstSync(NamedTuple):
    seconds: float
    megabytes: float


def expect(holds: object, otherwise: str) -> None:
    if not holds:
        raise JarvisError(f"The benchmark went wrong: {otherwise}")


def checkout(scene: Stage) -> Path:
    """A clone of the project, with no Jarvis hook in it."""
    clone = scene.clone(PROJECT, "Ada")
    scene.run(clone, "git", "config", "gc.auto", "0")  # git's gc would run during the timed work
    (clone / PROJECT_FILE).write_text(ProjectFile(PROJECT, ["memory"]).to_toml())
    return clone


def land(scene: Stage, clone: Path) -> float:
    """Commit and push. Only the push is timed."""
    scene.commit(clone, "Change the notes")
    return timed(scene, clone, "git", "push", "origin", "main")[0]


def commit_each(scene: Stage, clone: Path, versions: Iterable[tuple[str, str]]) -> None:
    """Pushes a commit for each pair of a memory's path and its text."""
    stream = "".join(
        f"commit refs/heads/main\ncommitter Ada <ada@example.com> {10**9 + number} +0000\n"
        f"data 0\nM 644 inline memory/{path}\ndata {len(text)}\n{text}\n"
        for number, (path, text) in enumerate(versions)
    )
    scene.run(clone, "git", "fast-import", "--quiet", stdin=stream)
    scene.run(clone, "git", "reset", "--hard")
    land(scene, clone)


def first_sync(scene: Stage, clone: Path, *options: str | Path, added: int) -> FirstSync:
    command = (sys.executable, "-S", "-c", _WEIGH, "jarvis", "sync", "--json", *options)
    took, printed = timed(scene, clone, *command)
    report, _, peak = printed.strip().rpartition("\n")
    expect(json.loads(report)["added"] == added, f"the first sync said {report}")
    return FirstSync(took, int(peak) / 1e6)


def sync(scene: Stage, clone: Path, *options: str | Path, **counts: int) -> float:
    took, report = timed(scene, clone, "jarvis", "sync", "--json", *options)
    expect(json.loads(report).items() >= counts.items(), f"a sync said {report}")
    return took


def startup(scene: Stage, clone: Path) -> Trial:
    event = json.dumps({"hook_event_name": "SessionStart", "cwd": str(clone), "session_id": "a"})

    def trial(_: int) -> float:
        took, printed = timed(scene, clone, "jarvis", "hook", "session-start", stdin=event)
        answer = json.loads(printed)
        rules = answer["hookSpecificOutput"]["additionalContext"].count("\n## ")
        is_live = "systemMessage" not in answer  # else it came from the snapshot
        expect(is_live and rules >= HARD_RULES, f"the startup hook said {printed[:300]}")
        return took

    return trial


def timed(
    scene: Stage, place: Path, *command: str | Path, stdin: str = "", allow: int = 0
) -> tuple[float, str]:
    """A whole process's seconds, and its output."""
    started = time.perf_counter()
    printed = scene.run(place, *command, stdin=stdin, allow=allow)
    return time.perf_counter() - started, printed
