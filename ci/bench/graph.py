"""A graph of 10,000 nodes, 50,000 edges and 100 reversals."""

import random
from collections.abc import Iterator
from pathlib import Path

from ci.bench import work
from ci.bench.clock import Trial, medians
from ci.bench.notes import HARD_RULES, Notes
from ci.bench.table import Row
from ci.stage import Stage, stage

_EDGES_A_NODE = 5
_PREMISES_A_NODE = 2


def measure(nodes: int = 10_000, rounds: int = 30) -> Iterator[Row]:
    with stage("direct") as shaken, stage("direct") as calm, stage("direct") as small:
        shaken_clone = _publish(shaken, nodes, reversals=nodes // 100)
        calm_clone = _publish(calm, nodes, reversals=0)
        small_clone = _publish(small, nodes // 10, reversals=nodes // 1000)

        whole, tenth = medians(
            rounds // 6, _check(shaken, shaken_clone), _check(small, small_clone)
        )
        yield Row("`jarvis check`", whole, tenth, "a tenth of the graph", 15)

        hook, calm_hook = medians(
            rounds, work.startup(shaken, shaken_clone), work.startup(calm, calm_clone)
        )
        yield Row("`hook session-start`", hook, calm_hook, "no reversal", 1.5)


def _check(scene: Stage, clone: Path) -> Trial:
    def trial(_: int) -> float:
        took, printed = work.timed(scene, clone, "jarvis", "check", "--json", allow=1)
        work.expect('"stale_premise"' in printed, "`check` found no stale premise.")
        return took

    return trial


def _publish(scene: Stage, nodes: int, reversals: int) -> Path:
    clone = work.checkout(scene)
    folder = write(scene.folder / "graph", Notes(nodes), reversals)
    work.sync(scene, clone, "--dir", folder, "--project", work.PROJECT, added=nodes)
    return clone


def write(folder: Path, notes: Notes, reversals: int) -> Path:
    """Each file rests on later ones, so the hard rules, which come first, rest on the most."""
    folder.mkdir()
    decisions = random.Random(0).sample(range(HARD_RULES, notes.count), 2 * reversals)
    reversed_by = dict(zip(decisions[:reversals], decisions[reversals:], strict=True))
    for number in range(notes.count):
        draw = random.Random(number)
        later = range(number + 1, notes.count)
        premises = draw.sample(later, min(_PREMISES_A_NODE, len(later)))
        mentions = draw.sample(range(notes.count), _EDGES_A_NODE - len(premises))
        lines = [
            "---",
            "tier: hard" if number < HARD_RULES else "type: decision",
            f"rests_on: [{', '.join(map(notes.stem, premises))}]",
            *([f"reverses: {notes.stem(reversed_by[number])}"] if number in reversed_by else []),
            "---",
            *(f"See [[{notes.stem(other)}]]." for other in mentions),
        ]
        (folder / f"{notes.stem(number)}.md").write_text("\n".join(lines))
    return folder
