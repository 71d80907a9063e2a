"""Fits rules that were read from git into an agent's opening text.

This repeats `jarvis.rules_page`, and tests/hooks/test_from_git.py proves that the two agree.
Only the spine knows the latest decisions and which rules are stale.
"""

from __future__ import annotations

import re
from itertools import accumulate
from typing import TYPE_CHECKING

from jarvis_hooks.offline import rule_guards
from jarvis_hooks.offline.rule_files import Memory, fold
from jarvis_hooks.offline.wire import clip, wire_size

if TYPE_CHECKING:
    from jarvis_core.rows.startup import Section, Startup

_ROOM = 9100 - 220
_MOST_RULES = 25
_SHORTENED = " [shortened]\n"
_SEARCH = "`jarvis search WORDS` finds its other rules and decisions.\n"


def startup(
    project: str, hard_rules: list[Memory], module: str | None, rejected: list[str]
) -> Startup:
    rules = [each for each in hard_rules if _is_in(module, each.document["module"])]
    opening = (
        f"# Hard rules of project {project}\nThe team keeps these rules in git, and they hold for "
        f"all work in this repository. {_SEARCH}"
        if rules
        else f"Project {project} has no hard rules in Jarvis. {_SEARCH}"
    )
    if rejected:
        named = clip(", ".join(rejected), 200)
        opening += f"These memory files were rejected, so any rule in them is missing: {named}\n"
    texts, shortened = _fitted(rules[:_MOST_RULES], _ROOM - wire_size(opening))
    sections: list[Section] = [{"kind": "opening", "text": opening}]
    sections += [
        {"kind": "rule", "text": text, "path": rule.path, "blob": rule.blob}
        for rule, text in zip(rules, texts, strict=False)
    ]
    left_out = len(rules) - len(texts)
    if shortened or left_out:
        sections.append({"kind": "overflow", "text": _overflow(shortened, left_out, len(rules))})
    return {
        "text": "".join(section["text"] for section in sections),
        "sections": sections,
        "rules": len(rules),
        "shortened": shortened,
        "left_out": left_out,
        "guards": [
            guard for rule in hard_rules for guard in rule_guards.of(rule.path, rule.document)
        ],
    }


def _is_in(in_use: str | None, module: str | None) -> bool:
    return in_use is None or module is None or fold(module) == fold(in_use)


def _fitted(rules: list[Memory], room: int) -> tuple[list[str], int]:
    """The text of each rule that fits, and how many of them are shortened."""
    if not rules:
        return [], 0
    rules = list(map(_without_controls, rules))
    headings = [
        f"\n## {clip(' '.join(rule.document['title'].split()), 160)} ({rule.path})\n"
        for rule in rules
    ]
    gists = [rule.document["description"] or "" for rule in rules]
    wholes = [_whole(rule, room) for rule in rules]
    spare = room - sum(wire_size(heading + _SHORTENED) for heading in headings)
    is_roomy = sum(min(map(wire_size, pair)) for pair in zip(gists, wholes, strict=True)) <= spare
    gist_size = room if is_roomy else max(spare // len(rules), 60)
    longs = [f"{heading}{whole}\n" for heading, whole in zip(headings, wholes, strict=True)]
    shorts = [
        heading + clip(gist, gist_size) + _SHORTENED
        for heading, gist in zip(headings, gists, strict=True)
    ]
    least = [min(map(wire_size, pair)) for pair in zip(shorts, longs, strict=True)]
    kept = sum(used <= room for used in accumulate(least))
    texts, used, shortened = longs[:kept], sum(least[:kept]), 0
    for growth, at in sorted((wire_size(longs[at]) - least[at], at) for at in range(kept)):
        if (used := used + growth) > room:
            texts[at], shortened = shorts[at], shortened + 1
    return texts, shortened


def _without_controls(rule: Memory) -> Memory:
    document = rule.document.copy()
    for key in ("title", "description", "body"):
        document[key] = re.sub("[\x01-\x08\x0e-\x1f]", "", document[key] or "")
    return rule._replace(document=document)


def _whole(rule: Memory, room: int) -> str:
    """A rule's full text: its description if that adds anything, then its body without a heading
    that repeats the title.
    """
    title, description = rule.document["title"], rule.document["description"] or ""
    body: str = rule.document["body"][: room + 1].strip(" \n")
    first, _, rest = body.partition("\n")
    if first.startswith("#") and first.strip("# ") == title:
        body = rest.lstrip("\n")
    marks = str.maketrans("", "", " \n\t*_`")
    is_said = description.translate(marks).replace("…", "") in body.translate(marks)
    return "\n".join(filter(None, [None if is_said or description == title else description, body]))


def _overflow(shortened: int, left_out: int, rules: int) -> str:
    text = "\n"
    if shortened:
        text += f"{shortened} of these rules {'was' if shortened == 1 else 'were'} shortened to "
        text += "fit; `jarvis show PATH` prints one in full.\n"
    if left_out:
        text += f"{left_out} more hard {'rule was' if left_out == 1 else 'rules were'} left out; "
        text += f"`jarvis rules` lists all {rules}.\n"
    return text
