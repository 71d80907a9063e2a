"""`jarvis serve` in front of a stage's spine, and what it adds to a teammate's startup."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ci.bench import work
from ci.bench.clock import medians
from ci.bench.table import Row
from ci.stage import Stage


@contextmanager
def serving(scene: Stage) -> Iterator[str]:
    """Yields its address."""
    with scene.serving(scene.folder) as about:
        work.expect(about["api"], "`serve` has no PostgREST.")
        yield about["api"]


def teammate(scene: Stage, person: str, url: str) -> Path:
    """A clone that has joined at this address."""
    clone = scene.clone(work.PROJECT, person)
    made = scene.jarvis(scene.folder, "token", "create", "--name", person, "--role", "writer")
    scene.jarvis(clone, "connect", url, "--token", made["token"], "--here")
    work.expect(scene.jarvis(clone, "status")["url"] == url, f"{person} is not at {url}.")
    return clone


def startup(scene: Stage, url: str, rounds: int) -> Row:
    clones = teammate(scene, "Cy", url), teammate(scene, "Di", str(scene.spine.url))
    through, alone = medians(rounds, *(work.startup(scene, clone) for clone in clones))
    for clone in clones:  # or they would be sent the fleet's messages, and never read them
        event = json.dumps({"cwd": str(clone), "session_id": "a"})
        scene.run(clone, "jarvis", "hook", "session-end", stdin=event)
    return Row("a teammate's startup hook", through, alone, "PostgREST alone", 1.3)
