"""Words what a branch changes, in the order in which a reviewer needs it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from jarvis_cli.output import count, place, subject
from jarvis_core.project import PROJECT_FILE
from jarvis_core.rows.diff import Change
from jarvis_core.rows.memories import Card, Finding
from jarvis_core.untrusted import clip
from jarvis_core.vocabulary import TIERS
from jarvis_sync.branches.comparison import Difference, Setting
from jarvis_sync.branches.governing import Governing

NOTHING = "Nothing changes for agents."

_MOST, _MOST_GOVERNING = 30, 8  # items of a part; what is loosened is never left out
_TIES = {
    "guarded": "guards",
    "anchor": "is anchored to",
    "cited": "is cited in",
    "path": "covers",
    "named": "names",
}


class Item(NamedTuple):
    place: str
    text: str
    details: Sequence[str] = ()


class Part(NamedTuple):
    heading: str
    items: list[Item]
    left_out: int
    is_urgent: bool = False


def parts(found: Difference, home: str) -> list[Part]:
    changes: defaultdict[str, list[Item]] = defaultdict(list)
    for setting in found.settings:
        changes["Loosened" if setting["loosens"] else "Changed"].append(_setting(setting))
    for change in sorted(found.changes, key=lambda each: TIERS.index(_memory(each)["tier"])):
        changes[_heading(change)].append(_change(change, home))
    has_errors = any(each["severity"] == "error" for each in found.findings)
    governing = [_governing(each, home) for each in found.governing]
    listed = [
        Part("Loosened", changes["Loosened"], 0, is_urgent=True),
        _cut("New findings", list(_findings(found.findings, home)))._replace(is_urgent=has_errors),
        *(_cut(name, changes[name]) for name in ("Added", "Retired or deleted", "Changed")),
        _cut("Governing the code that it touches", governing, _MOST_GOVERNING),
    ]
    return [part for part in listed if part.items]


def _cut(heading: str, items: list[Item], most: int = _MOST) -> Part:
    return Part(heading, items[:most], len(items[most:]))


def _memory(change: Change) -> Card:
    memory = change["before"] if change["loosens"] else change["after"] or change["before"]
    assert memory
    return memory


def _heading(change: Change) -> str:
    """To retire a decision is the usual course of things. To end a hard rule is not."""
    has_ended = change["change"] in ("retired", "deleted")
    if change["loosens"] and (not has_ended or _memory(change)["tier"] == "hard"):
        return "Loosened"
    if has_ended:
        return "Retired or deleted"
    return "Added" if change["change"] == "added" else "Changed"


def _change(change: Change, home: str) -> Item:
    memory, kind = change["after"] or _memory(change), change["change"]
    tier = _memory(change)["tier"]
    facts = ["hard rule" if tier == "hard" else f"{tier} {memory['kind'].replace('_', ' ')}"]
    if kind == "added":
        facts += [memory["status"]] * (memory["status"] != "active")
    elif kind in ("deleted", "renamed") or not change["reasons"]:
        facts.append(kind)
    alike = [
        f"may repeat or contradict `{place(each, home)}` · {_title(each)}"
        for each in change["related"]
    ]
    text = f"{_title(memory)} ({', '.join(facts)})"
    return Item(change["path"], text, [*change["reasons"], *alike])


def _setting(setting: Setting) -> Item:
    details = [f'gains "{each}"' for each in setting["added"]]
    details += [f'loses "{each}"' for each in setting["removed"]]
    return Item(PROJECT_FILE, f"`{setting['key']}`", details)


def _findings(findings: list[Finding], home: str) -> Iterator[Item]:
    """A reversal may give a hundred findings that differ only in their place."""
    alike: defaultdict[tuple[str, str, str], list[Finding]] = defaultdict(list)
    for finding in findings:
        alike[finding["severity"], finding["check"], finding["detail"]].append(finding)
    for (severity, check, detail), (first, *others) in alike.items():
        places = ", ".join(f"`{subject(each, home)}`" for each in others[:5])
        more = f" and {count(len(others[5:]), 'more place')}" if others[5:] else ""
        details = [f"also at {places}{more}"] if others else []
        yield Item(subject(first, home), f"{detail} ({severity}: {check})", details)


def _governing(memory: Governing, home: str) -> Item:
    first, *others = memory["files"]
    more = f" and {len(others):,} more" if others else ""
    marks = [mark for mark in (memory["tier"], memory["status"]) if mark in ("hard", "proposed")]
    marks += ["stale"] * memory["stale"]
    tie = ", ".join([*marks, f"{_TIES[memory['because']]} `{first}`{more}"])
    return Item(place(memory, home), f"{_title(memory)} ({tie})")


def _title(memory: Card) -> str:
    return clip(memory["title"], 120)
