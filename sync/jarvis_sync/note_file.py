"""Notes from elsewhere: a Markdown file, a JSON list of stories, or a commit."""

import hashlib
import json
import re
from collections import Counter
from datetime import UTC, datetime
from pathlib import PurePath
from typing import Any

from jarvis_core.errors import JarvisError
from jarvis_sync.git.repository import Repository
from jarvis_sync.reading.sections import sections

Note = dict[str, Any]

_TICKET = re.compile(
    r"\b(?!(?:UTF|SHA|ISO|RFC|AES|TLS|HTTP|CRC)-)[A-Z][A-Z0-9]{1,9}-\d+\b|(?<![\w&])#\d+\b"
)
_FACTS = re.compile(r"\A<!-- jarvis (\{.*\}) -->\n*")
_KEYS = ("key", "id", "ticket", "story")
_TEXTS = ("title", "name", "text", "summary", "description", "body", "notes")
_DATES = ("at", "updated_at", "updated", "date")
_AS_GIVEN = ("kind", "module", "refs", "branches", "author", "history", "change")


def tickets(text: str) -> list[str]:
    return list(dict.fromkeys(_TICKET.findall(text)))


def parse(origin: str, text: str, module: str | None = None) -> list[Note]:
    """The same file always gives the same keys, so importing it again changes nothing."""
    if origin.lower().endswith(".json") or re.match(r"\s*(\[\s*[{\]]|\{\s*\")", text):
        notes = _stories(origin, text)
    else:
        # Two files may both have a heading "Setup".
        name = "" if origin == "stdin" else PurePath(origin).stem
        notes = _markdown(text, prefix="".join(f"{part}/" for part in (module, name) if part))
    if not notes:
        raise JarvisError(f"{origin} holds no note.", "Give each a heading, or make a JSON list.")
    return notes


def render(notes: list[Note]) -> str:
    """Markdown that `parse` reads back with the same keys."""
    parts = ["# Notes"]
    for note in notes:
        facts = {key: note[key] for key in ("key", "kind", "module", "refs", "at") if note[key]}
        comment = json.dumps(facts, ensure_ascii=False).replace(">", "\\u003e")
        quoted = "\n".join(f"> {line}".rstrip() for line in note["text"].split("\n"))
        parts.append(f"## {' '.join(note['key'].split())}\n<!-- jarvis {comment} -->\n{quoted}")
    return "\n\n".join(parts) + "\n"


def from_commit(repo: Repository) -> Note:
    """Keyed by what a rebase leaves alone, so that a commit is logged once however it moves."""
    shown = repo.git("log", "-1", "--no-show-signature", "--format=%H%n%ae %at%n%B")
    commit, authorship, message = shown.encode(errors="replace").decode().split("\n", 2)
    subject = message.partition("\n")[0] or "(no message)"
    key = hashlib.sha256(f"{authorship} {subject}".encode()).hexdigest()[:10]
    refs = [*tickets(message), commit]
    return {"key": f"commit-{key}", "kind": "workdone", "text": subject, "refs": refs}


def _markdown(text: str, prefix: str) -> list[Note]:
    parts = sections(text)
    levels = Counter(part.level for part in parts if part.level)
    # A lone top heading is the document's title; the level under it divides the notes.
    top = min((level for level in levels if levels[level] > 1 or level > 1), default=1)
    groups: list[tuple[str, str]] = []
    for level, heading, content in parts:
        if level > top and groups:
            groups[-1] = (groups[-1][0], f"{groups[-1][1]}\n\n{'#' * level} {heading}\n{content}")
        elif content or level == top:
            groups.append((heading, content))
    notes, used = [], Counter[str]()
    for heading, content in groups:
        if facts := _FACTS.match(content):
            notes.append(
                json.loads(facts[1]) | {"text": re.sub(r"(?m)^> ?", "", content[facts.end() :])}
            )
        elif heading:
            key = re.sub(r"\W+", "-", heading.lower()).strip("-")[:60] or "note"
            used[key] += 1
            whole = f"{heading}\n\n{content.strip()}".strip()
            suffix = f"-{used[key]}" if used[key] > 1 else ""
            notes.append({"key": prefix + key + suffix, "text": whole, "refs": tickets(whole)})
        else:
            items = filter(None, map(str.strip, re.split(r"(?m)^[-*+] +", content)))
            notes += [{"text": item, "refs": tickets(item)} for item in items]
    return notes


def _stories(origin: str, text: str) -> list[Note]:
    try:
        stories = json.loads(text)
    except json.JSONDecodeError as error:
        raise JarvisError(
            f"{origin}:{error.lineno}: not JSON: {error.msg}.", "Correct it."
        ) from None
    if isinstance(stories, dict):
        stories = next((value for value in stories.values() if isinstance(value, list)), None)
    if not isinstance(stories, list):
        raise JarvisError(f"{origin} is not a list of stories.", 'Write [{"id": …, "title": …}].')
    notes: dict[str, Note] = {}
    for number, story in enumerate(stories, 1):
        try:
            note = _story({"text": story} if isinstance(story, str) else story)
        except (AttributeError, TypeError, ValueError) as error:
            cause = (
                error if isinstance(error, ValueError) else "it is not an object with text values"
            )
            raise JarvisError(
                f"{origin}: story {number}: {cause}.", "Nothing was imported."
            ) from None
        notes[note["key"] or note["text"]] = note  # of two with one key, the later is the news
    return list(notes.values())


def _story(given: dict[str, Any]) -> Note:
    story = {key.lower(): value for key, value in given.items() if value not in (None, "", [])}
    key = next((str(story[name]) for name in _KEYS if name in story), None)
    lines = [_words(story[name]) for name in _TEXTS if name in story]
    if not lines:
        raise ValueError(f"it has none of {', '.join(_TEXTS)}")
    others = [name for name in story if name not in (*_KEYS, *_TEXTS, *_DATES, *_AS_GIVEN)]
    lines += [f"{name}: {_words(story[name])}" for name in others]
    refs = story.get("refs", [])
    refs = [refs] if isinstance(refs, str) else list(map(str, refs))
    try:
        moment = next((datetime.fromisoformat(story[n]) for n in _DATES if n in story), None)
    except ValueError:
        raise ValueError("its date is not written as 2026-03-31") from None
    return {
        "key": key,
        "kind": story.get("kind"),
        "module": story.get("module"),
        "text": "\n".join(lines),
        "refs": refs or [*([key] if key else []), *tickets(lines[0])],
        "at": moment and moment.replace(tzinfo=moment.tzinfo or UTC).isoformat(),
    }


def _words(value: Any) -> str:
    if isinstance(value, list):
        return "; ".join(map(_words, value))
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
