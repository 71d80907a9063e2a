"""Chooses among the memories that touched files match, and words them."""

from __future__ import annotations

import shlex
from pathlib import Path

from jarvis_core import untrusted
from jarvis_core.light_typing import TYPE_CHECKING
from jarvis_hooks.offline.wire import wire_size
from jarvis_hooks.recalling import popularity, wording
from jarvis_hooks.recalling.given import name_of
from jarvis_hooks.recalling.wording import Handed

if TYPE_CHECKING:
    from jarvis_core.rows.cues import Recalled
    from jarvis_hooks.recalling.given import Given
    from jarvis_hooks.recalling.index import Index
    from jarvis_hooks.recalling.matching import Match

SCOPED_BYTES = 4000
_MOST_SCOPED = 8
_MOST_CITED = 3
_MOST_NOTES = 3
_SENTENCE_BYTES = 240
_NOTE_BYTES = 400
_TIERS = ("hard", "medium", "soft")


def hand_over(matches: list[Match], index: Index, root: str, home: str, given: Given) -> Handed:
    """What does not fit is passed over for this file, and may still come with another."""
    with given:
        fresh = [each for each in matches if not given.has(each.name, each.version)]
        found = _ranked(fresh, index, popularity.load(root))
        found = [each for each in found if _is_in_view(each, root)]
        by_path = [each for each in found if each["because"] == "path"]
        scoped = [each for each in by_path if not each.get("note")][:_MOST_SCOPED]
        notes = [each for each in by_path if each.get("note")][:_MOST_NOTES]
        cited = [each for each in found if each["because"] == "cited"][:_MOST_CITED]
        handed = [*scoped, *cited, *notes]
        names = {name_of(each["project"], each["path"]) for each in handed}
        given.add("given", ((each.name, each.version) for each in fresh if each.name in names))
        given.add("passed", ((each.name, each.file) for each in fresh if each.name not in names))
    if not handed:
        return wording.NOTHING
    files = list(dict.fromkeys(each.file for each in fresh if each.name in names))
    left_out = [each for each in found if each not in handed]
    text = _text(files, handed, home, len(left_out))
    for each in found:
        if not (each.get("body") and wording.in_full(each, home, each["body"] or "") in text):
            each.pop("body", None)
    return Handed(handed, text, left_out)


def _is_in_view(memory: Recalled, root: str) -> bool:
    """A note stays with its branch until that is merged."""
    if not (branches := memory.get("only_on")):
        return True
    from jarvis_core import worktree
    from jarvis_core.project import Checkout

    checkout = Checkout.around(Path(root))
    return checkout is not None and worktree.branch(checkout) in branches


def _ranked(matches: list[Match], index: Index, citing: dict[str, int]) -> list[Recalled]:
    """Scoped rules: hard and narrow ones first. Then records: those few files cite first."""
    rows: dict[str, Recalled] = {each.row: index.get(f"row {each.row}") for each in matches}

    def rank(match: Match) -> tuple[float | str, ...]:
        if match.mentions:
            return 1, citing.get(match.cue, 1) / min(match.mentions, 3)
        literal = len(match.cue.replace("*", "").replace("/", ""))
        row = rows[match.row]
        # The snapshot lists notes from the newest on.
        return (
            0,
            _TIERS.index(row["tier"]),
            -literal,
            row.get("note", 0) * int(match.row),
            match.name,
        )

    found: dict[str, Recalled] = {}
    for match in sorted((each for each in matches if rows[each.row]), key=rank):
        row = rows[match.row]
        kept = found.setdefault(match.name, row.copy())
        kept.setdefault("because", "cited" if match.mentions else "path")
        kept["replaces"] = kept["replaces"] or row["replaces"]
    return list(found.values())


def _text(files: list[str], handed: list[Recalled], home: str, left_out: int) -> str:
    notes = [each for each in handed if each.get("note")]
    cited = [each for each in handed if each["because"] == "cited"]
    scoped = [each for each in handed if each not in notes and each not in cited]
    others = f" and {len(files) - 1} more" if files[1:] else ""
    text = wording.frame(f"They bear on {untrusted.label(files[0])}{others}")
    lines = [wording.line(each, home, _SENTENCE_BYTES) for each in scoped]
    room, whole = SCOPED_BYTES - wire_size("".join(lines)), ""
    for memory, line in zip(scoped, lines.copy(), strict=True):
        long = (
            wording.in_full(memory, home, body) if (body := memory.get("body")) is not None else ""
        )
        if long and (growth := wire_size(long) - wire_size(line)) <= room:
            room, whole = room - growth, whole + long
            lines.remove(line)
    parts = [
        ("Rules for this path, shortened to fit:\n", lines),
        ("Cited there:\n", [wording.line(each, home, _SENTENCE_BYTES) for each in cited]),
        ("Notes on it:\n", [wording.line(each, home, _NOTE_BYTES) for each in notes]),
    ]
    text += whole + "".join(
        "\n" * bool(whole) + title + "".join(listed) for title, listed in parts if listed
    )
    command = f"jarvis recall --file {shlex.quote(untrusted.label(files[0]))}"
    return text + (f"`{command}` names {left_out} more.\n" if left_out else "")
