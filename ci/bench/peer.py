"""Jarvis on both transports, against qmd on the same 10,000 files and against an empty Python."""

import copy
import json
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from ci.bench import mcp_server, qmd, work
from ci.bench.clock import Trial, medians
from ci.bench.notes import HARD_RULES, Notes
from ci.bench.table import Row
from ci.stage import Stage, stage
from jarvis_core.errors import JarvisError

_SYNCS, _COMMANDS, _HOOKS, _QUERIES = 5, 15, 30, 100  # rounds
_PYTHON = "`python -c pass`"


class Install(NamedTuple):
    """A spine of its own, and a clone that publishes to it."""

    scene: Stage
    clone: Path


class Qmd(NamedTuple):
    scene: Stage
    command: list[str | Path]

    def run(self, *arguments: str | Path, says: str) -> float:
        took, printed = work.timed(self.scene, self.scene.folder, *self.command, *arguments)
        work.expect(says in printed, f"qmd said {printed}")
        return took


def measure(files: int = 10_000) -> Iterator[Row]:
    notes = Notes(files)
    with stage("direct") as direct, stage("auto") as postgrest:
        clone, other = work.checkout(direct), postgrest.folder / work.PROJECT
        notes.write(clone / "memory")
        work.land(direct, clone)
        remote = direct.run(clone, "git", "remote", "get-url", "origin").strip()
        postgrest.run(postgrest.folder, "git", "clone", "--config", "gc.auto=0", remote, other)
        both = (Install(direct, clone), Install(postgrest, other))
        transports = [scene.jarvis(scene.folder, "status")["transport"] for scene, _ in both]
        work.expect(transports == ["direct", "postgrest"], f"the transports are {transports}.")
        peer = Qmd(direct, qmd.command(direct.folder / "qmd"))

        yield from _syncs(notes, both, peer)
        yield from _searches(notes, both, peer)
        yield from _hooks(notes, both)


def _row(work: str, times: list[float], against: str, target: float | None = None) -> Row:
    direct, postgrest, yardstick = times
    return Row(work, direct, yardstick, against, target, postgrest=postgrest)


def _syncs(notes: Notes, both: tuple[Install, Install], peer: Qmd) -> Iterator[Row]:
    """A plain folder is timed on the default install only, and needs an empty spine too."""
    (direct, postgrest), files = both, notes.count
    folder = direct.clone / "memory"
    with stage("direct") as plain:
        options = ("--dir", folder, "--project", work.PROJECT)
        sources: list[tuple[Any, ...]] = [*both, (plain, direct.clone, *options)]

        def rows(name: str, times: list[float], against: str, target: float) -> Iterator[Row]:
            *from_git, from_folder, yardstick = times
            yield _row(name, [*from_git, yardstick], against, target)
            yield Row(f"{name}, plain folder", from_folder, yardstick, against, target)

        def syncs(**counts: int) -> list[Trial]:
            def trial(source: tuple[Any, ...], _: int) -> float:
                scene, clone, *options = source
                return work.sync(scene, clone, *options, **counts)

            return [partial(trial, source) for source in sources]

        def change(number: int) -> float:
            notes.edit(folder, files - 1 - number)
            work.land(*direct)
            return work.timed(*postgrest, "git", "pull", "--ff-only")[0]

        index = peer.run("collection", "add", folder, "--name", "notes", says=f"{files} new")
        first = [work.first_sync(*source, added=files) for source in sources]
        yield from rows(
            "first sync", [*(s.seconds for s in first), index], "qmd's first index", 0.5
        )
        ours, theirs = first[0].megabytes, first[1].megabytes
        yield Row("first sync, peak memory", ours, target=200, unit="MB", postgrest=theirs)

        times = medians(
            _SYNCS, *syncs(unchanged=files), lambda _: peer.run("update", says=f"{files} unchanged")
        )
        yield from rows("nothing changed", times, "`qmd update`", 0.15)
        times = medians(
            _SYNCS, change, *syncs(updated=1), lambda _: peer.run("update", says=" 1 updated")
        )
        yield from rows("one file changed", times[1:], "`qmd update`", 0.25)


def _searches(notes: Notes, both: tuple[Install, Install], peer: Qmd) -> Iterator[Row]:
    long = notes.queries(2 * _QUERIES + 2)
    short = [" ".join(query.split()[: 1 + n % 2]) for n, query in enumerate(long[_QUERIES + 1 :])]

    def asking(search: mcp_server.Search, queries: list[str]) -> Trial:
        return lambda number: search(queries[number])

    with ExitStack() as servers:
        searches = [servers.enter_context(mcp_server.jarvis(scene)) for scene, _ in both]
        searches.append(servers.enter_context(mcp_server.qmd(*peer)))
        times = medians(_QUERIES, *(asking(search, short) for search in searches))
        yield _row("MCP search, one or two words", times, "qmd's", 0.5)
        times = medians(_QUERIES, *(asking(search, long) for search in searches))
        yield _row("MCP search, three words", times, "qmd's")

    def command(install: Install, number: int) -> float:
        took, printed = work.timed(*install, "jarvis", "search", *short[number].split())
        work.expect(".md" in printed, f'"{short[number]}" got {printed}')
        return took

    times = medians(
        _COMMANDS,
        *(partial(command, install) for install in both),
        lambda number: peer.run("search", short[number], "-n", "10", says=".md"),
    )
    yield _row("`jarvis search`", times, "`qmd search`", 0.6)


def _hooks(notes: Notes, both: tuple[Install, Install]) -> Iterator[Row]:
    direct = both[0]
    for scene, clone in both:
        scene.jarvis(clone, "init")
    alone = copy.copy(direct.scene)
    alone.environment = alone.environment | {"JARVIS_RELAY": "no"}

    def python(_: int) -> float:
        return work.timed(*direct, sys.executable, "-c", "pass")[0]

    times = medians(_HOOKS, *(work.startup(*install) for install in both), python)
    yield _row("startup hook", times, _PYTHON, 4)
    slow, empty = medians(_SYNCS, work.startup(alone, direct.clone), python)
    yield Row("startup hook, no relay running", slow, empty, _PYTHON)
    times = medians(_HOOKS, *(_prompts(notes, install) for install in both), python)
    for scene, clone in both:  # a failed check-in leaves no trace in the hook's output
        present = scene.run(clone, "jarvis", "agents", "--json")
        work.expect("prompting" in present, "the prompt hook did not check in.")
    yield _row("prompt hook, recalling", times, _PYTHON, 5)


def _prompts(notes: Notes, install: Install) -> Trial:
    """Each prompt is about another file. One that recalls nothing does not count."""
    event = {"hook_event_name": "UserPromptSubmit", "cwd": str(install.clone)}
    subjects = map(notes.subject, range(HARD_RULES, min(notes.count, 10 * _HOOKS)))

    def trial(_: int) -> float:
        for subject in subjects:
            stdin = json.dumps({**event, "session_id": "prompting", "prompt": f"{subject}?"})
            took, printed = work.timed(
                *install, "jarvis", "hook", "user-prompt-submit", stdin=stdin
            )
            time.sleep(0.2)  # the hook leaves `git status` running, which would slow the next trial
            if "They may bear on this request" in printed:
                return took
        raise JarvisError("The benchmark went wrong: too few prompts recalled a memory.")

    return trial
