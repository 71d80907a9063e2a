"""Sends a plan's steps to api.publish: in one transaction if they fit, else in batches."""

from __future__ import annotations

import random
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from jarvis_core.client import Client
from jarvis_core.errors import ConflictError
from jarvis_core.reader import READER_VERSION
from jarvis_sync.publishing.plan import Plan, Report, needs_rereading
from jarvis_sync.reading.problems import Problem

if TYPE_CHECKING:
    from jarvis_core.rows.publishing import CommitFacts, Entry, Finish, PublishStep, Source

BATCH_FILES = 1000  # two blocks of the search index, which the spine builds side by side
BATCH_CHARACTERS = 8_000_000
BATCH_STEPS = 1000
WRITE_SECONDS = 120
_ATTEMPTS = 30

Result = TypeVar("Result")
Progress = Callable[[int, int], None]  # changes done, changes in all


class Step(NamedTuple):
    about: CommitFacts
    entries: Iterable[Entry]
    resumable: bool = False  # a later sync may start after this commit


@dataclass
class Batch:
    steps: list[PublishStep] = field(default_factory=list)
    replayed: str | None = None
    paths: set[str] = field(default_factory=set)
    characters: int = 0
    entries: int = 0
    is_last: bool = False

    def has_room(self, entry: Entry) -> bool:
        fits = len(self.paths) < BATCH_FILES or entry["path"] in self.paths
        return fits and self.characters < BATCH_CHARACTERS and len(self.steps) <= BATCH_STEPS

    def add(self, about: CommitFacts, entry: Entry, *, opens_step: bool) -> None:
        if opens_step or not self.steps:
            self.steps.append({**about, "changes": []})
        self.steps[-1]["changes"].append(entry)
        self.paths.add(entry["path"])
        self.characters += len(entry["document"]["body"]) if "document" in entry else 0
        self.entries += 1


def batches(steps: Iterable[Step]) -> Iterator[Batch]:
    batch = Batch()
    for step in steps:
        for index, entry in enumerate(step.entries):
            if not batch.has_room(entry):
                yield batch
                batch = Batch()
            batch.add(step.about, entry, opens_step=index == 0)
        if step.resumable:
            batch.replayed = step.about["commit"]
    batch.is_last = True
    yield batch


def send(
    client: Client,
    address: dict[str, str],
    source: Source,
    plan: Plan,
    steps: Iterable[Step],
    finish: Finish,
    *,
    dry_run: bool,
    progress: Callable[[int], None],
) -> Report:
    """`address` names the source. `finish` is recorded on the source with the last batch."""
    writer = client.within(WRITE_SECONDS)
    generation = source["generation"]
    announced: list[Problem] = []

    def write(batch: Batch, ending: Finish | None) -> None:
        nonlocal generation
        answer = writer.call(
            "publish",
            **address,
            generation=generation,
            steps=batch.steps,
            replayed=batch.replayed,
            finish=None if ending is None else ending | {"reader": READER_VERSION},
        )
        generation = answer["generation"]
        announced.extend(Problem(**warning) for warning in answer["warnings"])
        progress(batch.entries)

    # The next batch is read while the database works on the last.
    in_flight = None
    for batch in batches(steps):
        if in_flight:
            in_flight.result()
        ending = finish | {"rejected": plan.rejections()} if batch.is_last else None
        is_news = ending and any(source.get(key) != value for key, value in ending.items())
        is_due = source["unfinished"] or needs_rereading(source)
        if dry_run or not (batch.steps or is_news or is_due):
            continue
        if batch.is_last:
            write(batch, ending)
        else:
            in_flight = in_background(write, batch, None)
    report = plan.report()
    report.warnings = sorted(report.warnings + announced)
    return report


def in_background(
    work: Callable[..., Result], *arguments: object, **options: object
) -> Future[Result]:
    """Runs `work` in a daemon thread. Ctrl-C would have to wait for an executor's thread."""
    future: Future[Result] = Future()

    def run() -> None:
        try:
            future.set_result(work(*arguments, **options))
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future


def until_settled(attempt: Callable[[], Report]) -> Report:
    """Start over from the spine's new state whenever someone else published first."""
    for tries in range(1, _ATTEMPTS):
        try:
            return attempt()
        except ConflictError:
            time.sleep(random.uniform(0, 0.1 * tries))
    return attempt()


def counter(progress: Progress | None, total: int) -> Callable[[int], None]:
    done = 0

    def advance(changes: int) -> None:
        nonlocal done
        done += changes
        if progress and total > BATCH_FILES:
            progress(min(done, total), total)

    advance(0)
    return advance
