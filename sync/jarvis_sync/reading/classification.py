"""A memory's type, kind and tier."""

from __future__ import annotations

from typing import TYPE_CHECKING

from jarvis_core.vocabulary import TIERS, TYPES
from jarvis_sync.reading import agent_files, scope
from jarvis_sync.reading.keys import Keys

if TYPE_CHECKING:
    from jarvis_core.rows.publishing import Classification

_TYPE_WORDS = {name: name for name in TYPES} | {
    "feedback": "rule",
    "reference": "pointer",
    "project": "context",
    "user": "context",
    "decision": "outcome",
}
# In other tools' files, `type` says when a rule applies, or that the file is a record.
_FOREIGN_TYPES = {
    **dict.fromkeys(("always_apply", "agent_requested", "always", "auto", "manual"), "rule"),
    "adr": "decision",
}


def default_tier(type_word: str | None) -> str:
    return "medium" if _TYPE_WORDS.get(type_word or "") in ("rule", "boundary") else "soft"


def classify(path: str, keys: Keys, kinds: tuple[str, ...], *, is_record: bool) -> Classification:
    """With no `kinds`, any kind passes."""
    word = keys.word("type") or ""
    word = _FOREIGN_TYPES.get(word, word)
    # In a vault, `type: "[[Cities]]"` is a link to a category.
    if word and word not in _TYPE_WORDS and not word.startswith("[["):
        keys.unknown("type", TYPES, _TYPE_WORDS)
    if word not in _TYPE_WORDS:
        word = "rule" if _is_rule(path, keys) else "decision" if is_record else "context"
    type_ = _TYPE_WORDS[word]

    kind = keys.term("kind", kinds)
    if kind and kinds and kind not in kinds:
        keys.unknown("kind", kinds, kinds)
        kind = None

    tier = keys.word("tier")
    if tier and tier not in TIERS:
        keys.unknown("tier", TIERS, TIERS)
    return {
        "tier": tier or ("hard" if scope.is_always_on(keys) else default_tier(word)),
        "type": type_,
        "kind": kind or ("decision" if word == "decision" else type_),
    }


def _is_rule(path: str, keys: Keys) -> bool:
    return (
        path.lower().endswith((".mdc", ".instructions.md"))
        or "rules" in path.lower().split("/")[:-1]
        or agent_files.recognise(path) is not None
        or bool(keys.items("inclusion") or keys.items("applyto"))
    )
