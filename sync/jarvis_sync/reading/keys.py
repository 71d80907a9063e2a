"""The frontmatter's keys, at the top level or under `metadata:`, and what their values mean."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from datetime import date
from functools import lru_cache
from typing import Any

from jarvis_core import periods
from jarvis_core.vocabulary import term_among
from jarvis_sync.reading import loose_yaml
from jarvis_sync.reading.loose_yaml import Field, Mapping
from jarvis_sync.reading.problems import RejectedError, nearest, quoted

GUARDS = ("deny_commands", "ask_commands", "deny_paths", "ask_paths")
NARROWING = ("on_branches", "except_commands", "except_paths", "released_in")
INBOUND = {"superseded_by": "supersedes", "reversed_by": "reverses"}
OWN = frozenset(
    {"title", "name", "description", "topic", "type", "tier", "status", "kind", "module", "refs"}
    | {"verified", "verify_every", "url", "allow_secrets", "alwaysapply", "pinned"}
    | {*GUARDS, *NARROWING, *INBOUND}
)
FLAGS = {
    **dict.fromkeys(("true", "yes", "on", "1"), True),
    **dict.fromkeys(("false", "no", "off", "0"), False),
}
# Other tools' keys that are one letter from ours.
_FOREIGN = frozenset({"topics", "types", "time", "ref", "urls", "names", "modified", "tie"})
_AROUND = "“”‘’\"' \u00a0\u200b"


class Keys:
    """Reads values by key, and gathers the warnings that reading them gives rise to."""

    def __init__(self, fields: list[Field], relations: Collection[str]) -> None:
        self.warnings: list[tuple[int, str]] = []
        self.extra: dict[str, Any] = {}
        self.fields: list[Field] = []  # all of them, with those under `metadata:`
        self._relations = relations
        self._known = OWN.union(relations)
        self._fields: dict[str, list[Field]] = {}
        self._sort(fields, self.extra)

    def _sort(self, fields: list[Field], extra: dict[str, Any]) -> None:
        for field in fields:
            key = _name(field.key.strip(), self._known, self._relations)
            if key == "metadata" and isinstance(field.value, Mapping) and extra is self.extra:
                others: dict[str, Any] = {}
                self._sort(field.value.fields, others)
                extra.update({field.key: others} if others else {})
                continue
            self.fields.append(field)
            self._fields.setdefault(key, []).append(field)
            if key not in self._known:
                extra[field.key] = loose_yaml.plain(field.value)
                if meant := _meant(key, self._known):
                    message = f'key {quoted(field.key)} is ignored. Did you mean "{meant}"?'
                    self.warnings.append((field.line, message))

    def line(self, key: str) -> int:
        return self._fields[key][0].line if key in self._fields else 1

    def warn(self, key: str, message: str) -> None:
        self.warnings.append((self.line(key), message))

    def items(self, key: str) -> list[tuple[int, str]]:
        """Every text under a key, with the key's line."""
        if not (fields := self._fields.get(key)):
            return []
        found = ((field.line, text) for field in fields for text in loose_yaml.texts(field.value))
        return [(line, bare) for line, text in found if (bare := loose_yaml.unquoted(text))]

    def text(self, key: str) -> str | None:
        if key not in self._fields:
            return None
        values = [
            (field.line, text)
            for field in self._fields[key]
            if (text := ", ".join(loose_yaml.texts(field.value)))
        ]
        for line, other in values[1:]:
            if _word(other) != _word(values[0][1]):
                message = f"{key} is {quoted(other)} here and {quoted(values[0][1])} on line "
                message += f"{values[0][0]}. Keep one."
                if key == "tier":
                    raise RejectedError(line, message)
                self.warnings.append((line, message))
        return values[0][1] if values else None

    def word(self, key: str) -> str | None:
        return _word(text) if (text := self.text(key)) else None

    def term(self, key: str, terms: Collection[str]) -> str | None:
        """The value as one of `terms` if it spells one, and otherwise as a plain name."""
        text = self.text(key)
        return _name(text.strip(_AROUND), terms, terms) if text else None

    def flag(self, key: str) -> bool:
        word = self.word(key)
        if word and word not in FLAGS and word not in ("null", "~"):
            self.warn(key, f"{key} {quoted(word)} is ignored. Write true or false.")
        return FLAGS.get(word or "", False)

    def unknown(self, key: str, shown: Iterable[str], accepted: Iterable[str]) -> None:
        """Reject a file written for Jarvis; another tool's file only gets a warning."""
        word = self.word(key) or ""
        cause = f"{key} {quoted(word)} is not one of {', '.join(shown)}."
        if self.items("tier"):
            meant = nearest(word, shown, likeness=0.7) or nearest(word, accepted)
            raise RejectedError(self.line(key), f'{cause} Did you mean "{meant}"?')
        self.warn(key, f"{cause} The default is used.")

    def day(self, key: str) -> str | None:
        if not (text := self.text(key)):
            return None
        try:
            if day := re.match(r"\d{4}-\d\d-\d\d(?!\d)", periods.with_iso_day(text)):
                return date.fromisoformat(day[0]).isoformat()
        except ValueError:
            pass
        self.warn(key, f"{key} {quoted(text)} is ignored. Write a date as 2026-03-31.")
        return None

    def days(self, key: str) -> int | None:
        if not (text := self.word(key)):
            return None
        also = {"": periods.DAY, "m": periods.MONTH}
        period = periods.parse(text, also, longest=9999 * periods.YEAR)
        if period and not period % periods.DAY:
            return period.days
        self.warn(key, f"{key} {quoted(text)} is ignored. Write a period as 90d, 6w, 3m or 1y.")
        return None


def _word(text: str) -> str:
    """NFKC makes full-width letters, which an East Asian keyboard types, plain ones."""
    return unicodedata.normalize("NFKC", text).strip(_AROUND).lower()


def _name(given: str, known: Collection[str], terms: Collection[str]) -> str:
    """Normalises a key or term.

    Known names are matched first, in any case, so that `alwaysApply` is not split into two words.
    """
    plain = given if given in OWN else re.sub(r"[\s-]+", "_", _word(given))
    return plain if plain in known else term_among(given, terms) or plain


@lru_cache(maxsize=1024)
def _meant(key: str, known: frozenset[str]) -> str | None:
    if key in _FOREIGN:
        return None
    shuffled = next((name for name in sorted(known) if sorted(name) == sorted(key)), None)
    return shuffled or nearest(key, sorted(known | {"metadata"} - {key}), likeness=0.82)
