"""What people and agents wait for, with 10,000 files."""

import copy
import sys
from collections.abc import Iterator

from ci.bench import work
from ci.bench.clock import medians
from ci.bench.notes import Notes
from ci.bench.table import Row
from ci.stage import stage
from jarvis_core.client import connect


def measure(files: int = 10_000, rounds: int = 30) -> Iterator[Row]:
    notes = Notes(files)
    with stage() as scene:
        clone = work.checkout(scene)
        scene.jarvis(clone, "init")
        work.land(scene, clone)
        folder = notes.write(clone / "memory")

        def push() -> float:
            took = work.land(scene, clone)
            published = connect().call("status", project=work.PROJECT)["commit"]
            head = scene.run(clone, "git", "rev-parse", "HEAD").strip()
            work.expect(published == head, "a push was not published.")
            return took

        def push_one(number: int) -> float:
            notes.edit(folder, files - 1 - number)
            return push()

        yield Row(f"`git push` of {files:,} new files, checked and published", push())
        yield Row("`git push` of one changed file", medians(rounds // 6, push_one)[0])

        direct = copy.copy(scene)
        direct.environment = scene.environment | {
            "JARVIS_DATABASE_URL": scene.spine.database_url("writer")
        }
        hook, direct_hook, python = medians(
            rounds,
            work.startup(scene, clone),
            work.startup(direct, clone),
            lambda _: work.timed(scene, clone, sys.executable, "-c", "pass")[0],
        )
        yield Row("`hook session-start`", hook, python, "`python -c pass`", 5)
        yield Row("`hook session-start`, direct transport", direct_hook, python, "`python -c pass`")
