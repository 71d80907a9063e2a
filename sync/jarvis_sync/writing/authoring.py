"""Writes a new memory file. It is read back first, so that a sync will accept it as meant."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator, Mapping
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import quote

import yaml

from jarvis_core.errors import JarvisError, UsageError
from jarvis_sync.git.repository import Repository
from jarvis_sync.reading import adr, agent_files, memory_file
from jarvis_sync.reading.keys import GUARDS, NARROWING
from jarvis_sync.reading.memory_file import Reading, Vocabulary
from jarvis_sync.reading.problems import Problem, RejectedError
from jarvis_sync.writing.file_names import slug
from jarvis_sync.writing.house import House
from jarvis_sync.writing.record_head import Blanks
from jarvis_sync.writing.working_memories import WorkingMemories, on_disk

if TYPE_CHECKING:
    from jarvis_core.rows.publishing import Document

Keys = Mapping[str, str | list[str] | None]

RETIRING = ("supersedes", "reverses")


class NewFile(NamedTuple):
    path: str
    data: bytes
    warnings: list[Problem]

    def write(self, repo: Repository) -> None:
        place = on_disk(repo, self.path)
        place.parent.mkdir(parents=True, exist_ok=True)
        try:
            with place.open("xb") as file:
                file.write(self.data)
        except FileExistsError:
            raise _exists(self.path) from None


def file_text(keys: Mapping[str, object], body: str) -> str:
    frontmatter = yaml.safe_dump(dict(keys), sort_keys=False, allow_unicode=True, width=10**6)
    return f"---\n{frontmatter}---\n{body}"


def create(
    repo: Repository,
    keys: dict[str, str | list[str] | None],
    body: str,
    vocabulary: Vocabulary,
) -> tuple[str, list[Problem]]:
    """Returns the file's path, and any warnings."""
    file = compose(WorkingMemories(repo), keys, body, vocabulary)
    file.write(repo)
    return file.path, file.warnings


def compose(memories: WorkingMemories, keys: Keys, body: str, vocabulary: Vocabulary) -> NewFile:
    """A decision follows the project's records, if it has any. Nothing is written yet."""
    given = {key: value for key, value in keys.items() if value}
    title, body = str(keys["title"]), f"{body.strip()}\n" if body.strip() else ""
    if {"decision", "adr"} & {str(given.get(key)).strip().lower() for key in ("type", "kind")}:
        replaced = {
            (key, target): memories.named(target)
            for key in RETIRING
            for target in given.get(key, ())
        }
        if house := House.find(memories, filter(None, replaced.values())):
            return _record(memories, house, given, body, vocabulary, replaced)
    for path in paths_for(memories, title):
        if not is_in_use(memories, path):
            break
        if path in memories.paths and _has_title(memories, path, title):
            raise _exists(path)
    return checked(memories, path, given, body, vocabulary)


def paths_for(memories: WorkingMemories, title: str) -> Iterator[str]:
    """The paths to try, in the first source folder that is not for records or one tool's rules."""
    if not memories.folders:
        raise UsageError("`sources` in .jarvis.toml has no folder.", 'Add one, such as "memory".')

    def is_special(folder: str) -> bool:
        return adr.in_folder(f"{folder}/x.md") or bool(agent_files.recognise(f"{folder}/x.md"))

    return _numbered(min(memories.folders, key=is_special), slug(title).lower())


def _numbered(folder: str, stem: str, ending: str = ".md") -> Iterator[str]:
    for number in count(1):
        yield Path(folder, f"{stem}-{number}{ending}" if number > 1 else stem + ending).as_posix()


def is_in_use(memories: WorkingMemories, path: str) -> bool:
    """Compares names without regard to case, as a teammate's file system may."""
    file = on_disk(memories.repo, path)
    names = file.parent.iterdir() if file.parent.is_dir() else ()
    return file.name.casefold() in (each.name.casefold() for each in names)


def checked(
    memories: WorkingMemories,
    path: str,
    keys: Mapping[str, object],
    body: str,
    vocabulary: Vocabulary,
) -> NewFile:
    """The file with these keys as its frontmatter. Refuses one that sync would not publish."""
    if memories.project_file.excludes(path):
        raise JarvisError(
            f"`exclude` in .jarvis.toml would leave out {path}.", "Nothing was written."
        )
    data, reading = _read(path, keys, body, vocabulary)
    for key in (*GUARDS, *NARROWING):
        globs = keys.get(key)
        if isinstance(globs, list) and not all(glob.strip() for glob in globs):
            raise JarvisError(f"{key} has an empty glob.", "Nothing was written.")
    return NewFile(path, data, reading.warnings)


def _read(
    path: str, keys: Mapping[str, object], body: str, vocabulary: Vocabulary
) -> tuple[bytes, Reading]:
    data = (file_text(keys, body) if keys else body).encode(errors="surrogateescape")
    try:
        return data, memory_file.read(path, data, vocabulary)
    except RejectedError as error:
        raise JarvisError(
            str(Problem(path, error.line, error.message)), "Nothing was written."
        ) from None


def _record(
    memories: WorkingMemories,
    house: House,
    given: Mapping[str, str | list[str]],
    body: str,
    vocabulary: Vocabulary,
    replaced: Mapping[tuple[str, str], str | None],
) -> NewFile:
    """A record in its neighbours' style. What does not read back from it goes in frontmatter."""
    title, number = str(given["title"]), house.next_number()
    for name in house.records:
        if name.path not in replaced.values() and _is_live_record_of(memories, name.path, title):
            raise _exists(name.path)
    names = _numbered(house.folder, house.stem(number, slug(title)), house.ending)
    path = next(each for each in names if not is_in_use(memories, each))
    # Reading the keys as plain frontmatter refuses a misspelt status or kind.
    asked = _read(path, given, body, vocabulary)[1].document

    links = [
        (key.capitalize(), _link(memories, posixpath.dirname(path) or ".", old))
        for (key, _), old in replaced.items()
        if old
    ]
    status = house.wording(str(given["status"]) if "status" in given else None)
    keys, head = house.head.filled(Blanks(number, title, status, links))
    if head.startswith("# ") or "\n===" in head:
        body = re.sub(rf"\A# +{re.escape(title)}\n+", "", body)
    text = "\n\n".join(filter(None, (head, body.rstrip("\n")))) + "\n"
    text = f"\n{text}" if keys else text
    got = _read(path, keys, text, vocabulary)[1].document

    missing: dict[str, object] = {k: v for k, v in given.items() if not _says(got, asked, k)}
    if "title" in missing or "status" in missing:
        keys = {key: value for key, value in keys.items() if key.lower() not in missing}
    for key in RETIRING:
        stated = {link["path"] for link in got["links"] if link["relation"] == key}
        missing[key] = [
            old or target for (k, target), old in replaced.items() if k == key and old not in stated
        ]
    keys |= {key: value for key, value in missing.items() if value}
    if got["status"] != "active" and "status" not in given:
        keys.setdefault("status", status)
    return checked(memories, path, keys, text, vocabulary)


def _says(got: Document, asked: Document, key: str) -> bool:
    """Whether a record with no frontmatter of ours already reads as this key was asked for."""
    if key == "title":
        return got["title"].endswith(asked["title"])
    if key in ("type", "kind"):
        return (got["type"], got["kind"]) == (asked["type"], asked["kind"])
    return key in ("tier", "status") and got.get(key) == asked.get(key)


def _link(memories: WorkingMemories, folder: str, path: str) -> str:
    document = memories.document(path)
    label = re.sub(r"[\[\]|]", "", document["title"] if document else posixpath.basename(path))
    return f"[{label}]({quote(posixpath.relpath(path, folder))})"


def _has_title(memories: WorkingMemories, path: str, title: str) -> bool:
    document = memories.document(path)
    return document is not None and document["title"] == title


def _is_live_record_of(memories: WorkingMemories, path: str, title: str) -> bool:
    document = memories.document(path)
    is_live = document is not None and document["status"] in ("active", "proposed")
    numbered = rf"(?:\D{{0,30}}\d+\W+)?{re.escape(title)}"
    return bool(document and is_live and re.fullmatch(numbered, document["title"]))


def _exists(path: str) -> JarvisError:
    return JarvisError(f"{path} exists already.", "Edit it, or choose another title.")
