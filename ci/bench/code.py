"""The scan of a large repository's code, and what it adds to a push."""

from collections.abc import Iterator
from pathlib import Path

from ci.bench import work
from ci.bench.clock import Trial, medians
from ci.bench.notes import Notes
from ci.bench.table import Row
from ci.stage import Stage, stage
from jarvis_core.direct import database

_RECORDS = 200
_CITING = 10  # one source file in so many cites a record
# A client leaves the code alone if a newer one has scanned it.
_STOP_SCANNING = """update jarvis.sources set scan = scan || '{"version": 1000000}' where true"""


def measure(files: int = 50_000, rounds: int = 9) -> Iterator[Row]:
    with stage("direct") as scanned, stage("direct") as unscanned:
        clone, other = _repository(scanned, files), _repository(unscanned, files)
        first = work.first_sync(scanned, clone, added=_RECORDS)
        work.expect(_citing(scanned, clone) == len(range(0, files, _CITING * _RECORDS)), "no scan.")
        found = scanned.jarvis(clone, "check", "--only", "missing_code")
        work.expect(len(found) == _RECORDS // 10, f"the scan found {len(found)} moved files.")
        yield Row(f"first sync and scan of {files:,} files", first.seconds, target=60)

        scanned.jarvis(clone, "init")
        unscanned.jarvis(other, "init")
        with database(unscanned.spine.database_url("owner")) as owner:
            owner.execute(_STOP_SCANNING)
        before = _citing(scanned, clone), _citing(unscanned, other)
        push, plain = medians(rounds, _push_ten(scanned, clone), _push_ten(unscanned, other))
        gained = _citing(scanned, clone) - before[0], _citing(unscanned, other) - before[1]
        work.expect(gained == (rounds + 1, 0), f"the pushes added {gained} citations.")
        yield Row("`git push` of ten source files", push, plain, "with no scan", 1.5)


def _path(number: int) -> str:
    return f"src/package{number // 1000}/part{number // 25 % 40}/file{number}.py"


def _repository(scene: Stage, files: int) -> Path:
    """Source files of 3 KB, and records that each name one. Then a tenth of those are moved."""
    notes = Notes(100)
    texts = [(notes.text(n) + notes.text(-n % 100)).replace("---", "") for n in range(100)]
    stream = ["commit refs/heads/main\ncommitter Ada <ada@example.com> 1000000000 +0000\ndata 0\n"]

    def add(path: str, text: str) -> None:
        stream.append(f"M 644 inline {path}\ndata {len(text.encode())}\n{text}\n")

    for number in range(files):
        cited = f"See ADR-{number // _CITING % _RECORDS + 1:04}." * (number % _CITING == 0)
        add(_path(number), f"# File {number}. {cited}\n{texts[number % 100]}")
    for number in range(1, _RECORDS + 1):
        text = f"# Record {number}\n\nStatus: accepted\n\nIt is done in `{_path(number)}`.\n"
        add(f"memory/adr/{number:04}-record.md", text)
    stream.append(stream[0])
    stream += [f"R {_path(number)} moved/{number}.py\n" for number in range(10, _RECORDS + 1, 10)]
    clone = work.checkout(scene)
    scene.run(clone, "git", "fast-import", "--quiet", stdin="".join(stream))
    scene.run(clone, "git", "reset", "--hard")
    work.land(scene, clone)
    return clone


def _push_ten(scene: Stage, clone: Path) -> Trial:
    def trial(number: int) -> float:
        for each in range(10):
            with (clone / _path(each * 10 + 1)).open("a") as file:
                file.write(f"# Round {number}. {'See ADR-0001.' * (each == 0)}\n")
        return work.land(scene, clone)

    return trial


def _citing(scene: Stage, clone: Path) -> int:
    return len(scene.jarvis(clone, "impact", "ADR-1", "--code"))
