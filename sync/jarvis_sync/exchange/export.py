"""Writes what a spine holds of a project as Markdown files."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from jarvis_core.client import Client
from jarvis_sync.exchange import handoff_file, note_file
from jarvis_sync.reading.credentials import find_credential
from jarvis_sync.writing import authoring

_FIRST_KEYS = ("title", "description", "tier", "type", "kind", "status", "topic")


def export_project(client: Client, project: str, folder: Path) -> Counter[str]:
    """Returns how many memories, notes and handoffs were written."""
    counts = Counter[str]()
    for sort, number, name, text in _files(client, project):
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        while path.exists():  # two names that this file system takes for one
            path = path.with_stem(f"{path.stem}_")
        path.write_text(text, encoding="utf-8", newline="")
        counts[sort] += number
    return counts


def _files(client: Client, project: str) -> Iterator[tuple[str, int, str, str]]:
    after = 0
    while memories := client.call("export_memories", project=project, after=after):
        after = memories[-1]["id"]
        for memory in memories:
            keys = {key: memory["keys"][key] for key in _FIRST_KEYS} | memory["keys"]
            text = authoring.file_text(keys, memory["body"])
            if find_credential(text):  # the file had allow_secrets, and the export needs it too
                text = authoring.file_text(keys | {"allow_secrets": True}, memory["body"])
            source = "git"
            if memory["folder"]:
                source = f"{_plain(PurePosixPath(memory['folder']).name)}-{memory['source']}"
            # A path comes from whoever published it, and must not lead out of the folder.
            inner = "/".join(part if part.strip(".") else "_" for part in memory["path"].split("/"))
            yield "memories", 1, f"memories/{source}/{inner}", text
    if notes := client.call("notes", project=project, withdrawn=True):
        yield "notes", len(notes), "notes.md", note_file.render(notes[::-1])
    handoffs = client.call("handoffs", project=project)
    named = set()
    for handoff in sorted(handoffs, key=lambda each: each["updated_at"] or "", reverse=True):
        # A person's latest handoff has the plain name, and the others add their branch.
        name = _plain("-".join(filter(None, [handoff["person"], handoff["module"]])))
        if name in named:
            name = f"{name}-{_plain(handoff.get('branch') or '')}"
        named.add(name)
        yield "handoffs", 1, f"handoffs/{name}.md", handoff_file.render(handoff) + "\n"


def _plain(name: str) -> str:
    return re.sub(r"[^\w@-]+", "-", name)[:60]
