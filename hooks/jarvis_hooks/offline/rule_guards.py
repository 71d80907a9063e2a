"""The guards of a rule that was read from its file.

This repeats `jarvis.guards`, and tests/hooks/test_from_git.py proves that the two agree.
"""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, cast

from jarvis_hooks.offline.wire import clip, wire_size
from jarvis_sync.reading.keys import GUARDS, NARROWING

if TYPE_CHECKING:
    from jarvis_core.rows.publishing import Document
    from jarvis_core.rows.startup import Guard

_ADVICE_BYTES = 300
_CUES = (
    r"(?i)instead(?! of)|how to apply",
    r"(?i)^[-*_ ]*(use|prefer|run|open|add|create|write|put|ask|revert) ",
)
_MARKS = str.maketrans("", "", " \n\t*_`…")


def of(path: str, document: Document) -> list[Guard]:
    keys = document["guards"]
    if not keys:
        return []
    narrowing = {key: keys[key] for key in NARROWING if key in keys}
    some = "some_" if narrowing else ""
    rule = {"title": clip(document["title"], 160), "path": path, "advice": _advice(document)}
    guards = [
        {"decision": decision, "on": some + on, "glob": glob, **rule, **narrowing}
        for decision, _, on in (key.partition("_") for key in sorted(GUARDS))
        for glob in keys.get(f"{decision}_{on}", ())
    ]
    return cast("list[Guard]", guards)


def _advice(document: Document) -> str:
    body, description = document["body"][:8000], document["description"] or ""
    is_said = description.translate(_MARKS) in body.translate(_MARKS)
    text = re.sub(r"^[ \n]*#[^\n]*|<!--[^>]*-->", "", body)
    text = re.sub(r"(?m)^ *(```|~~~).*$", "", text)
    text = re.sub(r"(?m)^#+ +(.+)$", r"\1:", text)
    if not is_said and description != document["title"]:
        text = re.sub(r"([^.!?:;,…。！？ ])\Z", r"\1.", description) + f" {text}"
    text = re.sub("[\x01- ]+", " ", text).strip(" ")
    if wire_size(text) > _ADVICE_BYTES:
        sentences = re.split("(?<=[.!?]) ", text)
        cued = (at for cue in _CUES for at, each in enumerate(sentences) if re.search(cue, each))
        text = " ".join(sentences[next(cued, 0) :])
    return clip(text, _ADVICE_BYTES)
