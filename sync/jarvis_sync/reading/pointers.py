"""Finds instruction files that say nothing of their own: copies, and pointers like `@AGENTS.md`."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterable

from jarvis_sync.reading import agent_files, own_block
from jarvis_sync.reading.decoding import decode
from jarvis_sync.reading.problems import RejectedError

_LONGEST_POINTER = 1000  # bytes
_MOST_WORDS = 10  # around a reference, as in "See @AGENTS.md for how to build and test."
_REFERENCE = re.compile(
    r"\[[^\]]*\]\(([^()\s]+)\)|(?<!\w)@([\w./-]*\w)|`([\w./-]+)`|([\w./-]+\.md)"
)
_NO_CONTENT = re.compile(
    r"(?ims)<!--.*?-->|^#[ \xa0][^\n]*|^This file provides guidance to [^\n]{,100}? repository\."
)
_A_RULE = re.compile(r"(?i)\b(?:never|always|must|not|no|only|except|but|avoid|don.t)\b")


def stand_ins(paths: Iterable[str], content: Callable[[str], bytes]) -> dict[str, str]:
    """Maps each instruction file that is a copy of another, or a pointer to it, to that other."""
    order = list(agent_files.INSTRUCTION_FILES)
    named = (path for path in paths if path.endswith(tuple(order)))
    files = {path: found for path in named if (found := agent_files.recognise(path))}
    by_scope: defaultdict[str, list[str]] = defaultdict(list)
    for path, file in files.items():
        if file.is_instruction:
            by_scope[file.scope].append(path)

    found_for: dict[str, str] = {}
    for scope, siblings in by_scope.items():
        if len(siblings) == 1:
            continue
        siblings.sort(key=lambda path: order.index(path.removeprefix(scope).lstrip("/")))
        first_with: dict[bytes, str] = {}
        for path in siblings:
            if not (data := own_block.removed(content(path))):
                continue
            original = _pointed_at(path, data, siblings) or first_with.setdefault(data, path)
            # Of files that point at each other, one stays.
            if (original := found_for.get(original, original)) != path:
                found_for = {k: original if v == path else v for k, v in found_for.items()}
                found_for[path] = original
    return found_for


def _pointed_at(path: str, data: bytes, siblings: list[str]) -> str | None:
    if len(data) > _LONGEST_POINTER:
        return None
    try:
        text = _NO_CONTENT.sub("", decode(data)[0])
    except RejectedError:
        return None
    target = None
    for sentence in re.split(r"(?<=[.!?])\s+|\n\s*\n|\n(?=\W)", text):
        if not re.search(r"\w", sentence):
            continue
        named = ("".join(groups) for groups in _REFERENCE.findall(sentence))
        paths = [posixpath.normpath(posixpath.join(posixpath.dirname(path), n)) for n in named]
        rest = _REFERENCE.sub("", sentence)
        if not paths or not all(each in siblings and each != path for each in paths):
            return None
        if len(rest.split()) > _MOST_WORDS or _A_RULE.search(rest):
            return None
        target = target or paths[0]
    return target
