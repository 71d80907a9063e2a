"""Pushes real memory files from one clone, and reads them from another.

`python -m ci.corpus FOLDER`, where each FOLDER/KIND/NAME is a folder from a public repository.
"""

import shutil
import sys
import tomllib
from pathlib import Path

from ci.stage import Stage, stage
from jarvis_cli.failure import reported
from jarvis_core.client import connect
from jarvis_core.errors import JarvisError
from jarvis_sync.publishing.folder_source import memory_paths

_USUAL_PLACES = {"adr": "docs/adr", "claude-rules": ".claude/rules", "cursor-mdc": ".cursor/rules"}


def check(scene: Stage, folder: Path) -> str:
    place = _USUAL_PLACES.get(folder.parent.name, "memory")
    files = {f"{place}/{path}" for path in memory_paths(str(folder))}
    author = scene.clone(folder.name, "Ada")
    shutil.copytree(folder, author / place, copy_function=shutil.copyfile)
    for directory in (author / place, *filter(Path.is_dir, (author / place).rglob("*"))):
        directory.chmod(0o755)
    scene.jarvis(author, "init")
    scene.commit(author, "Add memories")
    scene.run(author, "git", "push", "origin", "main")
    if rejected := scene.jarvis(author, "sync", allow=1)["rejected"]:
        raise JarvisError(f"{folder}: rejected {rejected}")
    if changed := scene.run(author, "git", "status", "--porcelain"):
        raise JarvisError(f"{folder}: files were changed:\n{changed}")

    templates = tomllib.loads((author / ".jarvis.toml").read_text()).get("exclude", [])
    files -= set(templates)
    reader = scene.clone(folder.name, "Bo")
    memories = scene.jarvis(reader, "list")
    if differing := files ^ {memory["path"] for memory in memories}:
        raise JarvisError(f"{folder}: files and memories differ in {sorted(differing)}")
    for memory in memories:
        words = f"{memory['title']} {memory['description']}"
        hits = connect().call("search", project=memory["project"], query=words, max_results=100)
        if memory["path"] not in [hit["path"] for hit in hits]:
            raise JarvisError(f"{folder}: {memory['path']} is not found by its own words.")
    retired = [m for m in memories if m["status"] in ("superseded", "reversed", "rejected")]
    left_out = f"templates left out: {', '.join(templates) or 'none'}"
    return f"{len(memories)} memories, all searchable; {len(retired)} retired; {left_out}"


if __name__ == "__main__":
    with reported(), stage() as scene:
        folders = sorted(path for path in Path(sys.argv[1]).glob("*/*") if path.is_dir())
        if not folders:
            raise JarvisError(f"{sys.argv[1]} has no KIND/NAME folders.")
        for folder in folders:
            print(f"{folder.parent.name}/{folder.name}: {check(scene, folder)}")
