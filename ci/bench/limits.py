"""A long history, and single files at the size limit."""

from collections.abc import Iterator

from ci.bench import work
from ci.bench.notes import Notes
from ci.bench.table import Row
from ci.stage import stage
from jarvis_sync.reading.decoding import MAX_FILE_BYTES


def measure(commits: int = 3000, size: int = MAX_FILE_BYTES) -> Iterator[Row]:
    notes = Notes(commits // 3)
    with stage("direct") as scene:
        clone = work.checkout(scene)
        work.commit_each(scene, clone, _versions(notes, commits))
        replay = work.first_sync(scene, clone, added=notes.count)
        yield Row(f"first sync of {commits:,} commits to {notes.count:,} files", replay.seconds)

        lines, links = size // 20, size // 100
        large = {
            f"{lines:,} lines": [f"{notes.words[n % 5000]} {n}\n" for n in range(lines)],
            f"{links:,} links": [f"- [[{notes.stem(n)}]]\n" for n in range(links)],
        }
        for number, (name, text) in enumerate(large.items()):
            file = clone / "memory" / f"large-{number}.md"
            file.write_text("".join(text))
            work.land(scene, clone)
            yield Row(f"adding a file of {name}", work.sync(scene, clone, added=1))
            file.write_text("".join(["A new first line.\n", *text[:-1]]))
            work.land(scene, clone)
            yield Row(f"editing a file of {name}", work.sync(scene, clone, updated=1))


def _versions(notes: Notes, commits: int) -> Iterator[tuple[str, str]]:
    """Each commit adds a file or, once all are there, a line to one."""
    for number in range(commits):
        additions, file = divmod(number, notes.count)
        added = "".join(f"Addition {n}.\n" for n in range(additions))
        yield notes.path(file), notes.text(file) + added
