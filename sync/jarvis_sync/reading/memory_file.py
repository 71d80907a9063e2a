"""Reads a memory file into a `jarvis.document`."""

from __future__ import annotations

import re
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, NamedTuple

from jarvis_core.vocabulary import STATUSES, TIERS, TYPES
from jarvis_sync.reading import adr, agent_files, frontmatter, guard_keys, links, markdown
from jarvis_sync.reading.credentials import find_credential
from jarvis_sync.reading.decoding import decode
from jarvis_sync.reading.keys import Keys
from jarvis_sync.reading.markdown import Line
from jarvis_sync.reading.problems import Problem, RejectedError, quoted

if TYPE_CHECKING:
    from jarvis_core.rows.graph import Terms
    from jarvis_core.rows.publishing import Classification, Document

MAX_PATH_BYTES = 1024

_TYPE_WORDS = {name: name for name in TYPES} | {
    "feedback": "rule",
    "reference": "pointer",
    "project": "context",
    "user": "context",
    "decision": "outcome",
}


class Vocabulary(NamedTuple):
    """The spine's kinds and relations. Without the spine, any kind passes."""

    kinds: tuple[str, ...] = ()
    relations: tuple[str, ...] = ()

    @classmethod
    def from_spine(cls, answer: Terms) -> Vocabulary:
        kinds, relations = answer["kinds"], answer["relations"]
        return cls(tuple(row["name"] for row in kinds), tuple(row["name"] for row in relations))


class Reading(NamedTuple):
    document: Document
    warnings: list[Problem]


def is_memory(path: str) -> bool:
    name = path.rpartition("/")[2]
    # An index, an editor's lock file and a macOS resource fork are not memories.
    return (
        (name.lower().endswith((".md", ".mdc")) or name in agent_files.INSTRUCTION_FILES)
        and name != "MEMORY.md"
        and not name.startswith((".#", "._"))
    )


def read(path: str, data: bytes, vocabulary: Vocabulary, folder: str = "") -> Reading:
    """Raises RejectedError. `folder` is the name of a plain folder that `path` is relative to."""
    _check_path(path)
    text, guessed_at = decode(data)
    parts = frontmatter.split(text)
    lines = markdown.prose(parts.body, parts.body_line)
    keys = Keys(parts.fields, vocabulary.relations)
    # Look for credentials first, because the other checks repeat values in their messages.
    if not keys.flag("allow_secrets") and (credential := find_credential(text)):
        raise RejectedError(
            credential[0],
            f"this looks like {credential[1]}, a credential. Revoke it and take it out, or if it "
            "is no secret, add `allow_secrets: true` to the frontmatter.",
        )
    _check_merged(text, parts.body_line, lines)

    number = adr.number(path)
    status_lines = adr.status_lines(lines) if number else []
    if stated := keys.text("status"):
        status_lines = [Line(keys.line("status"), stated)]
    is_adr = bool(number and (status_lines or adr.in_folder(f"{folder}/{path}")))
    statements = list(adr.statements(status_lines, in_status=True))
    if is_adr:
        statements += adr.statements(lines, in_status=False)

    stem = PurePosixPath(path).stem
    classification = _classify(f"{folder}/{path}", keys, vocabulary, is_adr)
    document: Document = {
        "title": keys.text("title") or markdown.first_heading(lines) or keys.text("name") or stem,
        "name": keys.text("name"),
        "description": keys.text("description") or markdown.first_sentence(lines),
        "topic": keys.text("topic") or stem,
        **classification,
        "status": _status(keys, status_lines),
        "adr_number": number if is_adr else None,
        "module": keys.text("module"),
        "refs": [ref for _, item in keys.items("refs") for ref in re.split(r", +", item)],
        "url": keys.text("url"),
        "verified": keys.day("verified"),
        "verify_every": keys.days("verify_every"),
        "guards": guard_keys.read(keys, classification["tier"]),
        "extra": keys.extra,
        "links": links.gather(path, keys, vocabulary.relations, lines, statements),
        "body": parts.body,
        "body_line": parts.body_line,
    }

    warnings = keys.warnings + [
        (line, "this frontmatter line is ignored. Write it as `key: value`.")
        for line in parts.stray_lines[:5]
    ]
    if guessed_at:
        warnings.append(
            (guessed_at, "this is not UTF-8 and was read as Windows-1252. Save it as UTF-8.")
        )
    if not parts.fields and (line := _misplaced_tier(text)):
        warnings.append(
            (line, 'this tier is ignored. Frontmatter opens the file, between "---" lines.')
        )
    return Reading(document, [Problem(path, *warning) for warning in sorted(set(warnings))])


def default_tier(type_word: str | None) -> str:
    return "medium" if _TYPE_WORDS.get(type_word or "") in ("rule", "boundary") else "soft"


def _check_path(path: str) -> None:
    if re.search("[\udc80-\udcff\x00-\x1f]", path):
        raise RejectedError(1, "the file's name is not UTF-8 text on one line. Rename it.")
    if len(path.encode()) > MAX_PATH_BYTES:
        raise RejectedError(1, f"the path is over {MAX_PATH_BYTES} bytes long. Shorten it.")


def _check_merged(text: str, body_line: int, lines: list[Line]) -> None:
    if "<<<<<<< " in text:
        head = [Line(*line) for line in enumerate(text.split("\n")[: body_line - 1], 1)]
        if line := markdown.conflict_line(head + lines):
            raise RejectedError(line, "a merge conflict is unresolved here. Keep one side.")


def _classify(path: str, keys: Keys, vocabulary: Vocabulary, is_adr: bool) -> Classification:
    word = keys.word("type")
    if word and word not in _TYPE_WORDS:
        keys.unknown("type", TYPES, _TYPE_WORDS)
        word = None
    if word is None:
        is_rule = path.lower().endswith(".mdc") or "rules" in path.lower().split("/")[:-1]
        word = "rule" if is_rule else "decision" if is_adr else "context"
    type_ = _TYPE_WORDS[word]

    kind = keys.term("kind", vocabulary.kinds)
    if kind and vocabulary.kinds and kind not in vocabulary.kinds:
        keys.unknown("kind", vocabulary.kinds, vocabulary.kinds)
        kind = None

    tier = keys.word("tier")
    if tier and tier not in TIERS:
        keys.unknown("tier", TIERS, TIERS)
    if not tier and (keys.flag("alwaysapply") or keys.flag("pinned")):
        tier = "hard"
    return {
        "tier": tier or default_tier(word),
        "type": type_,
        "kind": kind or ("decision" if word == "decision" else type_),
    }


def _status(keys: Keys, status_lines: list[Line]) -> str:
    status = adr.stated_status(status_lines)
    if status is None and keys.text("status"):
        keys.unknown("status", STATUSES, adr.STATUS_WORDS)
    elif status is None and status_lines:
        message = (
            f"status {quoted(status_lines[0].text.strip())} is not understood, so it is active."
        )
        keys.warnings.append((status_lines[0].number, message))
    return status or "active"


def _misplaced_tier(text: str) -> int | None:
    """A tier near the top of a file with no frontmatter was most likely meant as one."""
    found = re.search(rf'(?im)^tier ?[:=] ?"?({"|".join(TIERS)})"?$', text[:500])
    return text.count("\n", 0, found.start()) + 1 if found else None
