"""`python -m ci.replay REPOSITORY DAY`: prints what recall hands over in a day of real work.

Each commit of that day is one session of Claude Code, sent through the real hooks. Its subject is
the prompt, and each file that it changes is read. The files and the memories are those of that
morning. None of the repository's code is run.
"""

import json
import statistics
import sys
from collections.abc import Iterator
from pathlib import Path

from ci.stage import Stage, stage
from jarvis_cli.failure import reported
from jarvis_core.errors import UsageError


def replay(repository: Path, day: str) -> None:
    with stage() as scene:
        hours = (f"--since={day}T00:00:00Z", f"--until={day}T23:59:59Z")
        commits = scene.run(repository, "git", "rev-list", "--reverse", "--no-merges", *hours, "@")
        if not commits:
            raise UsageError(f"{repository} has no commit on {day}.", "Name another day.")
        clone = _as_it_was(scene, repository, day)
        sizes = []
        for commit in commits.split():
            show = ("git", "show", "--name-only", "--format=%s", "-z", commit)
            subject, *files = scene.run(repository, *show).replace("\n", "").split("\0")[:-1]
            print(f"\n=== {commit[:9]} {subject} ({len(files)} files)")
            told = list(_session(scene, clone, commit, subject, files))
            print("".join(text for text in told if text), end="", flush=True)
            sizes.append((len(told[0].encode()), len("".join(told[1:]).encode())))
    totals = [sum(each) for each in sizes]
    print(
        f"\n{len(sizes)} sessions, {totals.count(0)} of them silent. Bytes in a session: median"
        f" {statistics.median(totals):.0f}, mean {statistics.mean(totals):.0f}, most {max(totals)}."
        f" Of the mean, {statistics.mean(at_prompt for at_prompt, _ in sizes):.0f} at the prompt."
    )


def _as_it_was(scene: Stage, repository: Path, day: str) -> Path:
    """A clone with that morning's files, set up as `jarvis init` sees fit."""
    before = ("git", "rev-list", "-1", "--first-parent", f"--until={day}T00:00:00Z", "@")
    clone, archive = scene.clone("replayed", "Ada"), scene.folder / "morning.tar"
    scene.run(repository, "git", "archive", "-o", archive, scene.run(repository, *before).strip())
    scene.run(clone, "tar", "-xf", archive)
    scene.commit(clone, "The morning's files")
    scene.run(clone, "git", "push", "origin", "main")
    print(scene.run(clone, "jarvis", "init", "--agent", "claude", allow=1))
    scene.commit(clone, "Set up Jarvis")
    scene.run(clone, "git", "push", "origin", "main")
    return clone


def _session(scene: Stage, clone: Path, name: str, prompt: str, files: list[str]) -> Iterator[str]:
    """What the prompt brings, and then what each file does."""

    def told(hook: str, **event: object) -> str:
        stdin = json.dumps({"cwd": str(clone), "session_id": name, **event})
        printed = scene.run(clone, "jarvis", "hook", hook, stdin=stdin)
        return json.loads(printed)["hookSpecificOutput"]["additionalContext"] if printed else ""

    told("session-start")
    yield told("user-prompt-submit", prompt=prompt)
    for file in files:
        yield told("post-tool-use", tool_name="Read", tool_input={"file_path": file})
    told("session-end")


if __name__ == "__main__":
    with reported():
        if len(sys.argv) != 3:
            raise UsageError("Give a repository and a day.", "For example: . 2026-08-21")
        replay(Path(sys.argv[1]).resolve(), sys.argv[2])
