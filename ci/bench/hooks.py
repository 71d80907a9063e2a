"""Git's hooks and those around a tool call, with 10,000 files."""

import json
import sys
from collections.abc import Iterator

from ci.bench import work
from ci.bench.clock import medians
from ci.bench.notes import Notes
from ci.bench.table import Row
from ci.stage import stage

_GUARDED = '---\ntier: hard\ndeny_commands: ["git push *--force*"]\n---\nNever force-push.\n'
_SCOPED = '---\npaths: ["api/{0}/**/*.py"]\n---\nValidate the input of service {0}.\n'


def measure(files: int = 10_000, rounds: int = 30) -> Iterator[Row]:
    notes = Notes(files)
    with stage("direct") as scene:
        clone = work.checkout(scene)
        scene.jarvis(clone, "init")
        work.land(scene, clone)
        folder = notes.write(clone / "memory")

        def push() -> float:
            took = work.land(scene, clone)
            published = scene.jarvis(clone, "status")["commit"]
            head = scene.run(clone, "git", "rev-parse", "HEAD").strip()
            work.expect(published == head, "a push was not published.")
            return took

        def push_one(number: int) -> float:
            notes.edit(folder, files - 1 - number)
            return push()

        yield Row(f"`git push` of {files:,} new files, checked and published", push())
        yield Row("`git push` of one changed file", medians(rounds // 6, push_one)[0])

        tool = {"tool_name": "Bash", "tool_input": {"command": "make test && git push --force"}}
        event = json.dumps({"cwd": str(clone), "session_id": "a", **tool})

        def guard(_: int) -> float:
            took, printed = work.timed(scene, clone, "jarvis", "hook", "pre-tool-use", stdin=event)
            work.expect('"deny"' in printed, f"the guard hook said {printed[:300]}")
            return took

        (folder / "guard.md").write_text(_GUARDED)
        push()
        hook, python = medians(
            rounds, guard, lambda _: work.timed(scene, clone, sys.executable, "-c", "pass")[0]
        )
        yield Row("guard hook", hook, python, "`python -c pass`", 2.5)

        def read(path: str) -> tuple[float, str]:
            tool = {"tool_name": "Read", "tool_input": {"file_path": path}}
            event = json.dumps({"cwd": str(clone), "session_id": "a", **tool})
            return work.timed(scene, clone, "jarvis", "hook", "post-tool-use", stdin=event)

        def silent(_: int) -> float:
            took, printed = read("api/0/cart.py")
            work.expect(not printed, f"the hook after a read said {printed[:300]}")
            return took

        for number in range(files // 10):
            (folder / f"scoped-{number}.md").write_text(_SCOPED.format(number))
        push()
        work.expect("service 0" in read("api/0/tax.py")[1], "a scoped rule was not recalled.")
        hook, python = medians(
            rounds, silent, lambda _: work.timed(scene, clone, sys.executable, "-c", "pass")[0]
        )
        yield Row("hook after a read, with nothing to say", hook, python, "`python -c pass`", 2.5)
