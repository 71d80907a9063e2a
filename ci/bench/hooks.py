"""What people and agents wait for, with 10,000 files."""

import copy
import json
import sys
from collections.abc import Iterator

from ci.bench import work
from ci.bench.clock import Trial, medians
from ci.bench.notes import Notes
from ci.bench.table import Row
from ci.stage import stage
from jarvis_core.client import connect

_GUARDED = '---\ntier: hard\ndeny_commands: ["git push *--force*"]\n---\nNever force-push.\n'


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
        tool = {"tool_name": "Bash", "tool_input": {"command": "make test && git push --force"}}

        def other_hook(name: str, prints: str) -> Trial:
            event = json.dumps({"cwd": str(clone), "session_id": "a", **tool})

            def trial(_: int) -> float:
                took, printed = work.timed(scene, clone, "jarvis", "hook", name, stdin=event)
                work.expect(prints in printed, f"{name} said {printed[:300]}")
                return took

            return trial

        (folder / "guard.md").write_text(_GUARDED)
        push()
        hook, direct_hook, guard, prompt, python = medians(
            rounds,
            work.startup(scene, clone),
            work.startup(direct, clone),
            other_hook("pre-tool-use", '"deny"'),
            other_hook("user-prompt-submit", ""),
            lambda _: work.timed(scene, clone, sys.executable, "-c", "pass")[0],
        )
        yield Row("`hook session-start`", hook, python, "`python -c pass`", 5)
        yield Row("`hook session-start`, direct transport", direct_hook, python, "`python -c pass`")
        yield Row("`hook pre-tool-use`", guard, python, "`python -c pass`", 2.5)
        yield Row("`hook user-prompt-submit`", prompt, python, "`python -c pass`", 5)
