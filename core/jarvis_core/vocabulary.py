"""The spine's fixed words and its spelling of terms, for reading files while it is out of reach.

The SQL decides. tests/migrations/test_python_copies.py proves that these agree with it.
"""

import re
from collections.abc import Collection
from typing import Literal, get_args

Tier = Literal["hard", "medium", "soft"]
Type = Literal["rule", "pointer", "boundary", "outcome", "context"]
NoteKind = Literal["decision", "gotcha", "progress", "knowledge", "convention", "workdone", "note"]

TIERS: tuple[str, ...] = get_args(Tier)
TYPES: tuple[str, ...] = get_args(Type)
RETIRED = ("superseded", "reversed", "rejected")
STATUSES = ("proposed", "active", *RETIRED)
NOTE_KINDS: tuple[str, ...] = get_args(NoteKind)


def as_term(given: str) -> str:
    """As `jarvis.as_term`: "Works At", "works-at" and "worksAt" all give "works_at"."""
    return re.sub(r"[\W_]+", "_", re.sub(r"([a-z])([A-Z])", r"\1_\2", given).lower()).strip("_")


def term_among(given: str, terms: Collection[str]) -> str | None:
    """The kind or relation that a word spells, if there is one."""
    return term if (term := as_term(given)) in terms else None
