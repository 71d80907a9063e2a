"""Each page of `jarvis serve`, from the request to the last byte, on the default install."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import httpx2

from ci.bench import work
from ci.bench.clock import medians
from ci.bench.notes import Notes
from ci.bench.table import Row
from ci.stage import Stage, stage
from jarvis_core.direct import DirectClient

_TARGET = 0.3
_REVERSALS, _EDITS, _NOTES, _HANDOFFS, _USED = 10, 20, 1000, 20, 2000


def measure(files: int = 10_000, rounds: int = 9) -> Iterator[Row]:
    notes = Notes(files)
    with stage("direct") as scene:
        clone = _publish(scene, notes)
        _work_on(scene, notes)
        with _visit(scene, clone) as browser:
            home = f"/p/{work.PROJECT}"
            memory = browser.get(f"{home}/find/{notes.stem(files - 1)}").url.path
            search = f"{home}/memories?q={notes.queries(1)[0]}"
            # The address of each page, and something that only the right answer has.
            pages = {
                "overview": (home, "stale premise"),
                "memories, first page": (f"{home}/memories", "Page 1 of"),
                "memories, last page": (f"{home}/memories?page={files // 25}", "Previous"),
                "memories that are stale": (f"{home}/memories?status=stale", "Rests on"),
                "search": (search, "<mark>"),
                "search with filters": (f"{search}&tier=soft&status=active", "<mark>"),
                "a memory": (memory, "Links to"),
                "its blame": (f"{memory}/blame", 'id="L20"'),
                "its history": (f"{memory}/history", 'class="added"'),
                "its text on a date": (f"{memory}?on=0s", "This is the revision of"),
                "the code that cites it": (f"{memory}/code", "app.py"),
                "findings": (f"{home}/findings", "stale_premise"),
                "changes": (f"{home}/changes", "Page 1 of"),
                "use": (f"{home}/use", "1 handed"),
                "notes": (f"{home}/notes", "Next"),
                "handoffs": (f"{home}/handoffs", "Next"),
                "graph": (f"{home}/graph", '"edges"'),
            }
            times = medians(rounds, *(partial(_load, browser, *page) for page in pages.values()))
    for name, seconds in zip(pages, times, strict=True):
        yield Row(name, seconds, target=_TARGET)


def _load(browser: httpx2.Client, address: str, expected: str, _: int) -> float:
    started = time.perf_counter()
    answer = browser.get(address)
    took = time.perf_counter() - started
    work.expect(answer.is_success and expected in answer.text, f"{address} lacks {expected}.")
    return took


def _publish(scene: Stage, notes: Notes) -> Path:
    """The last memory gets a history and a citation, and the reversals leave over half stale."""
    clone, last = work.checkout(scene), notes.count - 1
    folder = notes.write(clone / "memory")
    for number in range(_REVERSALS):
        reversed_one = notes.stem(100 + number)
        (folder / f"reversal-{number}.md").write_text(f"---\nreverses: {reversed_one}\n---\nNo.\n")
    (clone / "app.py").write_text(f"# See memory/{notes.path(last)}\n")
    work.land(scene, clone)
    scene.jarvis(clone, "sync")
    for _ in range(_EDITS):
        notes.edit(folder, last)
        scene.commit(clone, "Edit a note")
    scene.run(clone, "git", "push", "origin", "main")
    scene.jarvis(clone, "sync")
    return clone


def _work_on(scene: Stage, notes: Notes) -> None:
    call, here = DirectClient(scene.spine.database_url("writer"), 120).call, work.PROJECT
    call("save_notes", project=here, notes=[{"text": notes.subject(n)} for n in range(_NOTES)])
    for number in range(_HANDOFFS):
        sections = {"now": notes.subject(number), "done": [notes.subject(number + 1)]}
        call("save_handoff", project=here, sections=sections, branch=f"b{number}", shared=True)
    paths = (f"memory/{notes.path(number)}" for number in range(_USED))
    uses = [{"project": here, "path": path, "delivered": 1} for path in paths]
    call("record_usage", uses=uses, sessions=[], request_id="bench")


@contextmanager
def _visit(scene: Stage, clone: Path) -> Iterator[httpx2.Client]:
    with (
        scene.serving(clone) as about,
        httpx2.Client(
            base_url=about["url"], follow_redirects=True, timeout=60, trust_env=False
        ) as browser,
    ):
        browser.get(about["sign_in"])
        yield browser
