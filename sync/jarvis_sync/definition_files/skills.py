"""Reads a skill's files: a SKILL.md, and whatever lies beside it."""

from __future__ import annotations

import contextlib
import re
from pathlib import Path
from typing import TYPE_CHECKING

from jarvis_core.errors import JarvisError
from jarvis_sync.reading import frontmatter, loose_yaml, strict_yaml
from jarvis_sync.reading.decoding import MAX_FILE_BYTES
from jarvis_sync.reading.keys import Keys
from jarvis_sync.reading.problems import Problem, RejectedError, quoted

if TYPE_CHECKING:
    from jarvis_core.rows.packs import SkillFile

MAIN_FILE = "SKILL.md"
_MOST_FILES = 200


def is_name(name: str) -> bool:
    return len(name) <= 57 and bool(re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", name))


def is_part(file: str) -> bool:
    """Whether a file belongs to a skill. Hidden files, caches and paths with `..` do not."""
    parts = file.split("/")
    return all(part and not part.startswith(".") and part != "__pycache__" for part in parts)


def read(name: str, file: str, data: bytes, *, executable: bool) -> SkillFile:
    """One file of a skill. Raises RejectedError."""
    if not is_name(name):
        raise RejectedError(
            1, f'{quoted(name)} cannot name a skill. Use up to 57 of a-z, 0-9 and "-".'
        )
    text = strict_yaml.text_of(data)
    content: SkillFile = {"file": file, "text": text, "executable": executable}
    if file != MAIN_FILE:
        return content
    parts = frontmatter.split(text)
    if not (description := Keys(parts.fields, ()).text("description")):
        raise RejectedError(
            1, "an agent picks a skill by its description. Add `description:` to the frontmatter."
        )
    return content | {"description": description, "text": _as_agents_read(text, parts, description)}


def _as_agents_read(text: str, parts: frontmatter.Parts, description: str) -> str:
    """Jarvis forgives a frontmatter that is not YAML, but an agent would skip the skill."""
    import yaml  # here, because most syncs have no file to read

    head = re.match(r"(?s)---\n(.*?\n)---(?:\n|\Z)", text)
    with contextlib.suppress(yaml.YAMLError, TypeError, KeyError):
        if head and "\xa0" not in head[1] and yaml.load(head[1], yaml.BaseLoader)["description"]:
            return text
    keys: dict[str, object] = {"description": description}
    for key, _, value in parts.fields:
        typed = value == "true" if value in ("true", "false") else loose_yaml.plain(value)
        keys.setdefault(key.lower() if key.lower() in ("name", "description") else key, typed)
    written = yaml.safe_dump(keys, sort_keys=False, allow_unicode=True, width=10**6)
    return f"---\n{written}---\n{parts.body}"


def read_folder(path: Path, name: str | None) -> tuple[str, dict[str, SkillFile]]:
    """The name and the files of the skill in a folder, or in one Markdown file."""
    path = (path.parent if path.name == MAIN_FILE else path).resolve()
    if path.is_file():
        found = {MAIN_FILE: path}
    elif (path / MAIN_FILE).is_file():
        inside = {each.relative_to(path).as_posix(): each for each in sorted(path.rglob("*"))}
        found = {
            file: each
            for file, each in inside.items()
            if is_part(file) and each.is_file() and not each.is_symlink()
        }
    else:
        cause = f"has no {MAIN_FILE}" if path.exists() else "does not exist"
        raise JarvisError(f"{path} {cause}.", "Give a skill's folder, or a Markdown file.")
    if len(found) > _MOST_FILES:
        raise JarvisError(f"{path} has over {_MOST_FILES} files.", "Give the skill's own folder.")
    name = name or re.sub(r"[\s_]+", "-", path.stem if path.is_file() else path.name).lower()
    files = {}
    for file, each in found.items():
        with each.open("rb") as source:
            data = source.read(MAX_FILE_BYTES + 1)
        try:
            files[file] = read(name, file, data, executable=bool(each.stat().st_mode & 0o100))
        except RejectedError as error:
            raise JarvisError(str(Problem(str(each), error.line, error.message))) from None
    return name, files
