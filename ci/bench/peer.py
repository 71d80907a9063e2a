"""Jarvis and qmd on the same 10,000 files."""

from collections.abc import Iterator

from ci.bench import mcp_server, qmd, work
from ci.bench.clock import medians
from ci.bench.notes import Notes
from ci.bench.table import Row
from ci.stage import stage

_ROUNDS = 5
_QUERIES = 100


def measure(files: int = 10_000) -> Iterator[Row]:
    notes = Notes(files)
    with stage() as git, stage() as plain:  # an empty spine for each kind of source
        clone = work.checkout(git)
        folder = notes.write(clone / "memory")
        work.land(git, clone)
        peer = qmd.command(git.folder / "qmd")
        as_folder = ("--dir", str(folder), "--project", work.PROJECT)

        def run_qmd(*arguments: str, says: str) -> float:
            took, printed = work.timed(git, git.folder, *peer, *arguments)
            work.expect(says in printed, f"qmd said {printed}")
            return took

        index = run_qmd("collection", "add", str(folder), "--name", "notes", says=f"{files} new")
        first = {
            "git": work.first_sync(git, clone, added=files),
            "folder": work.first_sync(plain, clone, *as_folder, added=files),
        }
        for source, sync in first.items():
            yield Row(f"first sync, {source}", sync.seconds, index, "qmd's first index", 0.6)

        *ours, update = medians(
            _ROUNDS,
            lambda _: work.sync(git, clone, unchanged=files),
            lambda _: work.sync(plain, clone, *as_folder, unchanged=files),
            lambda _: run_qmd("update", says=f"{files} unchanged"),
        )
        for source, took in zip(first, ours, strict=True):
            yield Row(f"nothing changed, {source}", took, update, "`qmd update`", 0.15)

        def change(number: int) -> float:
            notes.edit(folder, files - 1 - number)
            return work.land(git, clone)

        _, *ours, update = medians(
            _ROUNDS,
            change,
            lambda _: work.sync(git, clone, updated=1),
            lambda _: work.sync(plain, clone, *as_folder, updated=1),
            lambda _: run_qmd("update", says=" 1 updated"),
        )
        for source, took in zip(first, ours, strict=True):
            yield Row(f"one file changed, {source}", took, update, "`qmd update`", 0.25)

        queries = notes.queries(_QUERIES + 1)
        with mcp_server.jarvis(git) as ask_jarvis, mcp_server.qmd(git, peer) as ask_qmd:
            search, peers_search = medians(
                _QUERIES, lambda n: ask_jarvis(queries[n]), lambda n: ask_qmd(queries[n])
            )
        yield Row("MCP search", search, peers_search, "qmd's", 0.5)

        for source, sync in first.items():
            yield Row(f"peak memory of a sync, {source}", sync.megabytes, target=200, unit="MB")
