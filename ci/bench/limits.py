"""A long history, and single files at the size limit."""

from collections.abc import Iterator
from pathlib import Path

from ci.bench import work
from ci.bench.notes import Notes
from ci.bench.table import Row
from ci.stage import Stage, stage
from jarvis_sync.reading.decoding import MAX_FILE_BYTES


def measure(commits: int = 3000, size: int = MAX_FILE_BYTES) -> Iterator[Row]:
    notes = Notes(commits // 3)
    with stage("direct") as scene:
        clone = work.checkout(scene)
        _commit_one_by_one(scene, clone, notes, commits)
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


def _commit_one_by_one(scene: Stage, clone: Path, notes: Notes, commits: int) -> None:
    """Each commit adds a file or, once all are there, a line to one."""
    stream = []
    for number in range(commits):
        additions, file = divmod(number, notes.count)
        text = notes.text(file) + "".join(f"Addition {n}.\n" for n in range(additions))
        stream.append(
            f"commit refs/heads/main\ncommitter Ada <ada@example.com> {10**9 + number} +0000\n"
            f"data 0\nM 644 inline memory/{notes.path(file)}\ndata {len(text)}\n{text}\n"
        )
    scene.run(clone, "git", "fast-import", "--quiet", stdin="".join(stream))
    scene.run(clone, "git", "reset", "--hard")
    work.land(scene, clone)
