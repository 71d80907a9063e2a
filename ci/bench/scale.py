"""100,000 files, the most that a source may have, against 10,000."""

from collections.abc import Iterator

from ci.bench import mcp_server, work
from ci.bench.clock import medians
from ci.bench.notes import Notes
from ci.bench.table import Row
from ci.stage import stage


def measure(files: int = 100_000, rounds: int = 30) -> Iterator[Row]:
    many, few = Notes(files), Notes(files // 10)
    against = f"{few.count:,} files"
    with stage("direct") as large, stage("direct") as small:
        large_clone, small_clone = work.checkout(large), work.checkout(small)
        large_folder, small_folder = many.write(large.folder / "n"), few.write(small.folder / "n")
        options = ("--project", work.PROJECT, "--dir")

        tenth = work.first_sync(small, small_clone, *options, small_folder, added=few.count)
        whole = work.first_sync(large, large_clone, *options, large_folder, added=many.count)
        yield Row("first sync", whole.seconds, tenth.seconds, against, 12)

        hook, small_hook = medians(
            rounds, work.startup(large, large_clone), work.startup(small, small_clone)
        )
        yield Row("`hook session-start`", hook, small_hook, against, 1.3)

        with mcp_server.jarvis(large) as ask_large, mcp_server.jarvis(small) as ask_small:
            search, small_search = medians(
                rounds,
                lambda number: ask_large(many.rare_word(number)),
                lambda number: ask_small(few.rare_word(number)),
            )
        yield Row("MCP search for a rare word", search, small_search, against, 3)
        yield Row("peak memory of the sync", whole.megabytes, target=200, unit="MB")
