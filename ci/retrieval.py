"""Measures search on public data, through the product's own sync and search.

`python -m ci.retrieval FOLDER [--semantic]`, where FOLDER/locomo and FOLDER/scifact each hold
`docs.jsonl.gz`, with rows `{project, id, title, body}`, and `queries.jsonl.gz`, with rows
`{project, query, relevant}`.
"""

import argparse
import gzip
import json
import math
from collections.abc import Callable
from pathlib import Path
from statistics import mean
from typing import Any, NamedTuple

from ci.stage import Stage, stage
from jarvis_cli.failure import reported
from jarvis_core import semantic
from jarvis_core.client import connect
from jarvis_core.errors import JarvisError


def recall_at_5(found: list[str], relevant: set[str]) -> float:
    return len(relevant.intersection(found[:5])) / len(relevant)


def ndcg_at_10(found: list[str], relevant: set[str]) -> float:
    gains = [1 / math.log2(rank + 2) for rank in range(10)]
    gained = sum(gain for gain, each in zip(gains, found, strict=False) if each in relevant)
    return gained / sum(gains[: len(relevant)])


class Target(NamedTuple):
    data: str
    metric: str
    measure: Callable[[list[str], set[str]], float]
    least: float


LEXICAL = [
    Target("locomo", "recall@5", recall_at_5, 0.865),
    Target("scifact", "nDCG@10", ndcg_at_10, 0.69),
]
SEMANTIC = [
    Target("locomo", "recall@5", recall_at_5, 0.885),
    Target("scifact", "nDCG@10", ndcg_at_10, 0.73),
]


def rows(path: Path) -> list[dict[str, Any]]:
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def publish(scene: Stage, documents: list[dict[str, Any]]) -> dict[str, str]:
    """Sync each project's documents as memory files, and return each file's document id."""
    ids = {}
    for number, document in enumerate(documents):
        # File names are searched, so they must say nothing of the document.
        path = scene.folder / document["project"] / f"d{number}.md"
        path.parent.mkdir(exist_ok=True)
        title = json.dumps(document["title"], ensure_ascii=False)
        path.write_text(f"---\ntitle: {title}\n---\n{document['body']}\n", encoding="utf-8")
        ids[path.name] = document["id"]
    for project in sorted({document["project"] for document in documents}):
        scene.jarvis(scene.folder, "sync", "--dir", project, "--project", project)
    return ids


def score(scene: Stage, folder: Path, target: Target, by_meaning: bool) -> float:
    ids = publish(scene, rows(folder / target.data / "docs.jsonl.gz"))
    client = connect()
    if by_meaning:
        scene.jarvis(scene.folder, "embed", "--all-projects")
    scores = []
    for asked in rows(folder / target.data / "queries.jsonl.gz"):
        meaning = semantic.query_arguments(client, asked["query"]) if by_meaning else {}
        hits = client.call("search", project=asked["project"], query=asked["query"], **meaning)
        scores.append(target.measure([ids[hit["path"]] for hit in hits], set(asked["relevant"])))
    return mean(scores)


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure search on LoCoMo and SciFact.")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--semantic", action="store_true", help="embed, and fuse both scores")
    given = parser.parse_args()
    missed = []
    with stage() as scene:
        for target in SEMANTIC if given.semantic else LEXICAL:
            reached = score(scene, given.folder, target, given.semantic)
            print(f"{target.data}: {target.metric} {reached:.4f} (at least {target.least})")
            if reached < target.least:
                missed.append(target.data)
    if missed:
        raise JarvisError(f"Search is below its target on {' and '.join(missed)}.")


if __name__ == "__main__":
    with reported():
        main()
