"""Puts a `jarvis.document` together from the parts of a memory file."""

from __future__ import annotations

import posixpath
import re
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from jarvis_core.reader import READER_VERSION
from jarvis_core.vocabulary import STATUSES, TIERS
from jarvis_sync.reading import (
    adr,
    agent_files,
    frontmatter,
    guard_keys,
    links,
    markdown,
    own_block,
    record,
    scope,
    summary,
)
from jarvis_sync.reading.classification import classify
from jarvis_sync.reading.credentials import find_credential
from jarvis_sync.reading.decoding import GUESSED, decode
from jarvis_sync.reading.keys import Keys
from jarvis_sync.reading.markdown import Line, Page
from jarvis_sync.reading.problems import Problem, RejectedError, quoted
from jarvis_sync.reading.status_words import STATUS_WORDS

if TYPE_CHECKING:
    from jarvis_core.rows.publishing import Document, UnreadStatus

MAX_ALIASES = 100

_INSTRUCTION_STEMS = ("AGENTS", "CLAUDE", "GEMINI")


def read(
    path: str,
    data: bytes,
    folder: str,
    kinds: tuple[str, ...],
    relations: tuple[str, ...],
    *,
    with_body: bool = True,
    governs: str | None = None,
) -> tuple[Document, list[Problem]]:
    """The document, and the warnings about it. Raises RejectedError.

    See `memory_file.read` for `folder` and `governs`, and `memory_file.skim` for `with_body`.
    """
    text, guessed_at = decode(data)
    text = own_block.blanked(text)
    place = f"{folder}/{path}"
    agent_file = agent_files.recognise(path)
    is_instruction = bool(agent_file and agent_file.is_instruction)
    if governs is None:
        governs = agent_file.scope if agent_file else ""
    parts = _split(text, is_instruction)
    page = Page(parts.body, parts.body_line)
    keys = Keys(parts.fields, relations)
    # Look for credentials first, because the other checks repeat values in their messages.
    if not keys.flag("allow_secrets") and (credential := find_credential(text)):
        raise RejectedError(
            credential[0],
            f"this looks like {credential[1]}, a credential. Revoke it and take it out, or if it "
            "is no secret, add `allow_secrets: true` to the frontmatter.",
        )
    _check_merged(text, page)
    page = page if with_body else Page("", parts.body_line)

    as_record = None if is_instruction else record.read(place, keys, page)
    is_record = as_record is not None
    # A template's status and links are placeholders.
    is_template = not is_record and adr.in_folder(place) and adr.is_template(place)
    stated = as_record or record.of_frontmatter(keys)
    is_aside = is_instruction or is_template or adr.is_index(path)
    ignored = None if is_record or is_aside or keys.text("status") else record.ignored_status(page)
    number = adr.number(path) if is_record and not adr.is_dated(path) else None
    stem = posixpath.splitext(posixpath.basename(path))[0]
    title = keys.text("title") or _title(path, keys, page, is_instruction)
    classification = classify(place, keys, kinds, is_record=is_record)
    document: Document = {
        "title": title,
        "name": keys.text("name"),
        "aliases": _aliases(keys, adr.codes(place, title) if number else []),
        "description": keys.text("description") or summary.description(page, is_record=is_record),
        "topic": keys.text("topic") or stem,
        **classification,
        "status": "active" if is_template else _status(keys, stated),
        "unread_status": _unread(stated.unread) if is_record and stated.unread else None,
        "adr_number": number,
        "module": keys.text("module"),
        "refs": [ref for _, item in keys.items("refs") for ref in re.split(r", +", item)],
        "url": keys.text("url"),
        "verified": keys.day("verified"),
        "verify_every": keys.days("verify_every"),
        "guards": guard_keys.read(keys, classification["tier"]),
        "paths": scope.paths(keys, governs, is_record=is_record),
        "extra": keys.extra,
        "links": [],
        "body": parts.body,
        "body_line": parts.body_line,
        "reader": READER_VERSION,
    }
    if ignored:
        cause = f"status {quoted(ignored.text)} is ignored, since this is not a decision record"
        document["unread_status"] = {"line": ignored.number, "detail": cause}
        keys.warnings.append((ignored.number, f"{cause}. Put `status:` in the frontmatter."))
    if not is_template:
        document["links"] = links.stated_links(
            path, keys, relations, page, stated.statements, is_record=is_record
        )

    warnings = keys.warnings + [
        (line, "this frontmatter line is ignored. Write it as `key: value`.")
        for line in parts.stray_lines[:5]
    ]
    if guessed_at:
        warnings.append((guessed_at, GUESSED))
    if not parts.fields and (line := _misplaced_tier(text)):
        warnings.append(
            (line, 'this tier is ignored. Frontmatter opens the file, between "---" lines.')
        )
    return document, [Problem(path, *warning) for warning in sorted(set(warnings))]


def _split(text: str, is_instruction: bool) -> frontmatter.Parts:
    try:
        return frontmatter.split(text)
    except RejectedError:
        # Agents read an instruction file whole, so dashes at its top need not open frontmatter.
        if is_instruction and not _misplaced_tier(text):
            return frontmatter.Parts([], text, 1, [])
        raise


def _title(path: str, keys: Keys, page: Page, is_instruction: bool) -> str:
    file, name = PurePosixPath(path), keys.text("name")
    heading = summary.title(page, file.stem, has_name=bool(name))
    if is_instruction and (heading or file.name).removesuffix(".md").upper() in _INSTRUCTION_STEMS:
        return name or path  # "AGENTS.md" would be the title of many
    return heading or name or (path if is_instruction else file.stem)


def _aliases(keys: Keys, codes: list[str]) -> list[str]:
    given = [text for key in ("aliases", "alias") for _, text in keys.items(key)]
    return list(dict.fromkeys(given[:MAX_ALIASES] + codes))


def _check_merged(text: str, page: Page) -> None:
    if "<<<<<<< " in text:
        head = [Line(*line) for line in enumerate(text.split("\n")[: page.first_line - 1], 1)]
        if line := markdown.conflict_line(head + page.prose()):
            raise RejectedError(line, "a merge conflict is unresolved here. Keep one side.")


def _status(keys: Keys, stated: record.Record) -> str:
    if stated.status is None and keys.text("status"):
        keys.unknown("status", STATUSES, STATUS_WORDS)
    elif stated.unread:
        keys.warnings.append((stated.unread.number, f"{_unread(stated.unread)['detail']}."))
    return stated.status or "active"


def _unread(status: Line) -> UnreadStatus:
    cause = f"status {quoted(status.text.strip())} is not understood"
    cause = cause if status.text else "no status could be read"
    return {"line": status.number, "detail": f"{cause}, so it is active"}


def _misplaced_tier(text: str) -> int | None:
    """A tier near the top of a file with no frontmatter was most likely meant as one."""
    found = re.search(rf'(?im)^tier ?[:=] ?"?({"|".join(TIERS)})"?$', text[:500])
    return text.count("\n", 0, found.start()) + 1 if found else None
