"""Measures recall at a prompt on public records, through the hook that an agent runs.

`python -m ci.recall FOLDER`, where FOLDER holds `docs.jsonl.gz`, with rows `{project, path, text}`,
and `queries.jsonl.gz`, with rows `{project, query, relevant}`. A query with nothing relevant
should get no answer.
"""

import argparse
import json
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path
from statistics import mean
from typing import Any

from ci.retrieval import rows
from ci.stage import Stage, stage
from jarvis_cli.failure import reported
from jarvis_core.errors import JarvisError

LEAST_HIT, LEAST_SILENCE, MOST_BYTES = 0.58, 0.95, 1200


def publish(scene: Stage, project: str, documents: list[dict[str, Any]]) -> Path:
    """Make a repository of these files, and return its clone."""
    clone = scene.clone(project, "Ada")
    for document in documents:
        file = clone / document["path"]
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(document["text"], encoding="utf-8")
    sources = sorted({document["path"].split("/")[0] for document in documents})
    (clone / ".jarvis.toml").write_text(f'project = "{project}"\nsources = {json.dumps(sources)}\n')
    scene.commit(clone, "Add the records")
    scene.run(clone, "git", "push", "origin", "main")
    scene.jarvis(clone, "sync")
    return clone


def handed_over(scene: Stage, clone: Path, session: int, prompt: str) -> str:
    event = {"cwd": str(clone), "session_id": f"session-{session}", "prompt": prompt}
    printed = scene.run(clone, "jarvis", "hook", "user-prompt-submit", stdin=json.dumps(event))
    answer = json.loads(printed or "{}")
    return str(answer.get("hookSpecificOutput", {}).get("additionalContext", ""))


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure recall's hit and silence.")
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    documents, queries = rows(folder / "docs.jsonl.gz"), rows(folder / "queries.jsonl.gz")
    with stage("direct") as scene, ThreadPoolExecutor(2) as pool:
        clones = {
            project: publish(scene, project, [d for d in documents if d["project"] == project])
            for project in sorted({document["project"] for document in documents})
        }

        def ask(session: int, asked: dict[str, Any]) -> tuple[list[str], str]:
            text = handed_over(scene, clones[asked["project"]], session, asked["query"])
            return asked["relevant"], text

        answers = list(pool.map(ask, count(), queries))
    hit = mean(any(path in text for path in wanted) for wanted, text in answers if wanted)
    silence = mean(not text for wanted, text in answers if not wanted)
    sizes = [len(text.encode()) for _, text in answers if text] or [0]
    print(f"recall: hit {hit:.3f} (at least {LEAST_HIT})")
    print(f"recall: silence {silence:.3f} (at least {LEAST_SILENCE})")
    print(f"recall: {mean(sizes):.0f} bytes in an answer, at most {max(sizes)} ({MOST_BYTES} fit)")
    if hit < LEAST_HIT or silence < LEAST_SILENCE or max(sizes) > MOST_BYTES:
        raise JarvisError("Recall misses its target.")


if __name__ == "__main__":
    with reported():
        main()
