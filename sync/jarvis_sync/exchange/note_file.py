"""Notes as a file: Markdown, or a JSON list of stories."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import PurePath
from typing import TYPE_CHECKING, Any

from jarvis_core import periods
from jarvis_core.errors import JarvisError
from jarvis_sync.exchange.sections import sections
from jarvis_sync.reading.problems import quoted

if TYPE_CHECKING:
    from jarvis_core.rows.notes import NewNote, Note


_TICKET = re.compile(
    r"\b(?!(?:UTF|SHA|ISO|RFC|AES|TLS|HTTP|CRC|AWS-[A-Z]+\d+)\b)[A-Z][A-Z0-9]{1,9}-"
    r"(?:\d+|[A-Z]{1,2}\d+(?:\.\d+)*)\b"  # ENG-441, or a story of a sprint: MM-S3.6
    r"|(?<![\w&])#\d+\b"
)
_FACTS = re.compile(r"\A<!-- jarvis (\{.*\}) -->\s*")
_KEYS = ("key", "id", "ticket", "story")
_TEXTS = ("title", "name", "text", "summary", "description", "body", "notes")
_DATES = ("at", "updated_at", "updated", "date")
_AS_GIVEN = ("kind", "module", "refs", "branches", "author", "history", "change")
_OURS = ("story_of", "promoted_to", "retired", "teammate")  # in what `note list --json` prints
_PARTS = ("title", "reason", "files")
_MOST_FILES = 200
_TITLE_BYTES = 500


def tickets(text: str) -> list[str]:
    return list(dict.fromkeys(_TICKET.findall(text)))


def parse(
    origin: str,
    text: str,
    module: str | None = None,
    *,
    warn: Callable[[str], None] = lambda _: None,
) -> list[NewNote]:
    """The same file always gives the same keys, so importing it again changes nothing."""
    if origin.lower().endswith(".json") or re.match(r"\s*(\[\s*[{\]]|\{\s*\")", text):
        notes = _stories(origin, text, warn)
    else:
        # Two files may both have a heading "Setup".
        name = "" if origin == "stdin" else PurePath(origin).stem
        notes = _markdown(
            origin, text, prefix="".join(f"{part}/" for part in (module, name) if part)
        )
    if not notes:
        raise JarvisError(f"{origin} holds no note.", "Give each a heading, or make a JSON list.")
    return notes


def render(notes: list[Note]) -> str:
    """Markdown that `parse` reads back with the same keys."""
    parts = ["# Notes"]
    for note in notes:
        names = ("key", "kind", "module", "refs", "at", "story_of", *_PARTS)
        facts = {name: note.get(name) for name in names if note.get(name)}
        comment = json.dumps(facts, ensure_ascii=False).replace(">", "\\u003e")
        text = "\n".join(f"> {line}".rstrip() for line in note["text"].split("\n"))
        parts.append(f"## {' '.join(note['key'].split())}\n<!-- jarvis {comment} -->\n{text}")
    return "\n\n".join(parts) + "\n"


def shortened(paths: list[str]) -> list[str]:
    """As many paths as a note can hold. If there are more, their folders stand for them."""
    depth = max((path.count("/") for path in paths), default=0)
    while len(paths) > _MOST_FILES and depth:
        paths = list(dict.fromkeys("/".join(path.split("/")[:depth]) for path in paths))
        depth -= 1
    return paths[:_MOST_FILES]


def _markdown(origin: str, text: str, prefix: str) -> list[NewNote]:
    parts = sections(text)
    levels = Counter(part.level for part in parts if part.level)
    # A lone top heading is the document's title; the level under it divides the notes.
    top = min((level for level in levels if levels[level] > 1 or level > 1), default=1)
    groups: list[tuple[str, list[str]]] = []
    for level, heading, content in parts:
        if level > top and groups:
            groups[-1][1].append(f"{'#' * level} {heading}\n{content}")
        elif content or level == top:
            groups.append((heading, [content]))
    notes: list[NewNote] = []
    used = Counter[str]()
    for heading, contents in groups:
        content = "\n\n".join(contents)
        if facts := _FACTS.match(content):
            with _refusing(f"{origin}: the comment under {quoted(heading)}"):
                unquoted = re.sub(r"(?m)^>[ \xa0]?", "", content[facts.end() :])
                notes.append(_checked(json.loads(facts[1]) | {"text": unquoted}))
        elif heading:
            key = re.sub(r"\W+", "-", heading.lower()).strip("-")[:60] or "note"
            used[key] += 1
            whole = f"{heading}\n\n{content.strip()}".strip()
            suffix = f"-{used[key]}" if used[key] > 1 else ""
            key = prefix + key + suffix
            notes.append({"key": key, "story_of": key, "text": whole, "refs": tickets(whole)})
        else:
            items = filter(None, map(str.strip, re.split(r"(?m)^[-*+] +", content)))
            notes += [{"text": item, "refs": tickets(item)} for item in items]
    return notes


def _stories(origin: str, text: str, warn: Callable[[str], None]) -> list[NewNote]:
    with _refusing(origin):
        stories = json.loads(text)
    if isinstance(stories, dict):
        stories = _stories_in(stories)
    if not isinstance(stories, list):
        raise JarvisError(f"{origin} is not a list of stories.", 'Write [{"id": …, "title": …}].')
    notes: dict[str, NewNote] = {}
    numbers: dict[str, int] = {}
    for number, story in enumerate(stories, 1):
        with _refusing(f"{origin}: story {number}"):
            note = _checked(_story({"text": story} if isinstance(story, str) else story))
        name = note["key"] or note["text"]
        if notes.get(name, note) != note:
            shared = f"the {'key' if note['key'] else 'text'} {quoted(name)}"
            warn(
                f"{origin}: stories {numbers[name]} and {number} have {shared}, so only the later "
                "is imported. Give each a key of its own."
            )
        notes[name], numbers[name] = note, number
    return list(notes.values())


def _stories_in(document: dict[str, Any]) -> list[Any] | None:
    """An object is one story, or wraps a list of them. Its tags or files are not that list."""
    names = {name.lower() for name, value in document.items() if not isinstance(value, list)}
    lists = [value for value in document.values() if isinstance(value, list)]
    of_objects = [each for each in lists if any(isinstance(item, dict) for item in each)]
    if names & {*_TEXTS} and (names & {*_KEYS} or not of_objects):
        return [document]
    return next(iter(of_objects or lists), None)


def _story(given: dict[str, Any]) -> dict[str, Any]:
    story = {key.lower(): value for key, value in given.items() if value not in (None, "", [])}
    key = next((str(story[name]) for name in _KEYS if name in story), None)
    is_listed = {"author", "branches"} <= given.keys()  # by Jarvis
    parts = _take_parts(story, is_listed)
    lines = [_words(story[name]) for name in _TEXTS if name in story]
    if not lines:
        raise ValueError(f"it has none of {', '.join(_TEXTS)}")
    others = [name for name in story if name not in (*_KEYS, *_TEXTS, *_DATES, *_AS_GIVEN, *_OURS)]
    lines += [f"{name}: {_words(story[name])}" for name in others]
    refs = story.get("refs", [])
    refs = [refs] if isinstance(refs, str) else list(map(str, refs))
    return parts | {
        "key": key,
        "story_of": story.get("story_of") if is_listed else key,
        "kind": story.get("kind"),
        "module": story.get("module"),
        "text": "\n".join(lines),
        "refs": refs or [*([key] if key else []), *tickets(parts.get("title", lines[0]))],
        "at": next((story[name] for name in _DATES if name in story), None),
    }


def _take_parts(story: dict[str, Any], is_listed: bool) -> dict[str, Any]:
    """Takes out the title, reason and files. A plain story's title stays its first line."""
    parts: dict[str, Any] = {n: story.pop(n) for n in ("reason", "files") if n in story}
    if "reason" in parts:
        parts["reason"] = _words(parts["reason"])
    title = story.get("title")
    is_title = isinstance(title, str) and len(title.encode(errors="replace")) <= _TITLE_BYTES
    if is_title and (parts or is_listed):
        is_all = not any(name in story for name in _TEXTS if name != "title")
        parts["title"] = title if is_all else story.pop("title")
    return parts


def _checked(given: dict[str, Any]) -> NewNote:
    """Refuses values that Postgres cannot store. During an outage, the spine could not say so."""
    note: NewNote = {
        "key": given.get("key"),
        "kind": given.get("kind"),
        "module": given.get("module"),
        "text": given["text"],
        "at": given.get("at"),
    }
    if given.get("story_of") is not None:
        note["story_of"] = given["story_of"]
    if "title" in given:
        note["title"] = given["title"]
    if "reason" in given:
        note["reason"] = given["reason"]
    refs, files = given.get("refs", []), given.get("files", [])
    files = [files] if isinstance(files, str) else files
    values: list[tuple[str, object]] = [*note.items()]
    for name, items in (("refs", refs), ("files", files)):
        if not isinstance(items, list):
            raise ValueError(f'"{name}" is not a list')
        values += [(name, item) for item in items]
    for name, value in values:
        if not isinstance(value, str | None):
            raise ValueError(f'"{name}" is not text')
        if value and re.search("[\0\ud800-\udfff]", value):
            raise ValueError(f'"{name}" holds a NUL or half a character')
    if note["at"] is not None:
        try:
            moment = datetime.fromisoformat(periods.with_iso_day(note["at"].strip()))
            note["at"] = moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC).isoformat()
        except (ValueError, OverflowError):
            raise ValueError(
                f"its date {quoted(given['at'])} is not written as 2026-03-31"
            ) from None
    if files:
        note["files"] = shortened(files)
    note["refs"] = refs
    return note


@contextmanager
def _refusing(place: str) -> Iterator[None]:
    try:
        yield
    except json.JSONDecodeError as error:
        cause = f"not JSON at its line {error.lineno}: {error.msg}"
    except RecursionError:
        cause = "it is nested too deeply"
    except (AttributeError, TypeError):
        cause = "it is not an object with text values"
    except ValueError as error:
        cause = str(error).partition(": value has")[0]  # the rest is advice to programmers
    else:
        return
    raise JarvisError(f"{place}: {cause}.", "Correct it. Nothing was imported.")


def _words(value: Any) -> str:
    if isinstance(value, list):
        return "; ".join(map(_words, value))
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
