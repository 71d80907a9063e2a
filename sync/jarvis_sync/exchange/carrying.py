"""Copies a project's modules, notes and handoffs, which are not in git, to another spine.

The first spine keeps everything. A copy that was cut short can be made again.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from jarvis_core.client import Client

if TYPE_CHECKING:
    from jarvis_core.rows.handoffs import Handoff
    from jarvis_core.rows.notes import NewNote, Note

_BATCH = 200


def modules(old: Client, new: Client, project: str) -> None:
    known = {each["name"] for each in new.call("modules", project=project)}
    for each in old.call("modules", project=project):
        if each["name"] not in known:
            new.call(
                "add_module", project=project, name=each["name"], description=each["description"]
            )


def notes(old: Client, new: Client, project: str) -> tuple[int, list[str]]:
    """Copies each note with its versions and their dates.

    Returns how many were copied, and the keys under which the other spine has a note of its own.
    Those stay as they are.
    """
    theirs = {each["key"] for each in new.call("notes", project=project, withdrawn=True)}
    their_texts = {(each["key"], each["text"]) for each in new.call("timeline", project=project)}
    versions: dict[str, list[NewNote]] = {}
    for version in old.call("timeline", project=project):
        versions.setdefault(version["key"], []).extend(_saves(version))
    ours = old.call("notes", project=project, withdrawn=True)
    clashes = [
        each["key"]
        for each in ours
        if each["key"] in theirs and (each["key"], each["text"]) not in their_texts
    ]
    missing = [each["key"] for each in reversed(ours) if each["key"] not in theirs]
    live = {each["key"] for each in old.call("notes", project=project)}
    for start in range(0, len(missing), _BATCH):
        keys = missing[start : start + _BATCH]
        new.call("save_notes", project=project, notes=[v for key in keys for v in versions[key]])
        for key in keys:
            if key not in live:
                new.call("retire_note", project=project, key=key)
    return len(missing), clashes


def _saves(version: Note) -> list[NewNote]:
    """One save names one branch, so a note on several branches is saved once for each."""
    save: NewNote = {
        "key": version["key"],
        "kind": version["kind"],
        "text": version["text"],
        "refs": version["refs"],
        "module": version["module"],
        "at": version["at"],
        "story_of": version.get("story_of"),
    }
    return [{**save, "branch": branch} for branch in version["branches"]] or [save]


def own_handoffs(old: Client, project: str) -> list[Handoff]:
    found = (each for each in old.call("handoffs", project=project) if not each.get("teammate"))
    return sorted(found, key=lambda each: each["updated_at"] or "")


def handoffs(own: list[Handoff], new: Client, project: str) -> int:
    """The copies are private. A handoff that the person has on the other spine already stays."""
    taken = {(each["module"], each.get("branch")) for each in own_handoffs(new, project)}
    missing = [each for each in own if (each["module"], each.get("branch")) not in taken]
    for each in missing:
        place = {"project": project, "module": each["module"], "branch": each.get("branch")}
        sections = {
            "now": each["now"],
            "next": each["next"],
            "running": each["running"],
            "done": each["done"],
            "decisions": each["decisions"],
            "questions": each["questions"],
        }
        saved = new.call("save_handoff", **place, sections=sections, written_at=each["updated_at"])
        # A branch's first save starts from a copy of the latest handoff, with its open questions.
        asked = enumerate(saved["questions"], 1)
        strays = [str(number) for number, text in asked if text not in each["questions"]]
        if strays and saved.get("copied_from"):
            answered = {"answered": strays}
            new.call("save_handoff", **place, sections=answered, written_at=each["updated_at"])
    return len(missing)
