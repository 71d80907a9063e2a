"""Writes a new memory file, and only one that a sync would accept."""

import re
from collections.abc import Mapping
from pathlib import Path

import yaml

from jarvis_core.errors import JarvisError, UsageError
from jarvis_sync.git.repository import Repository
from jarvis_sync.reading import memory_file
from jarvis_sync.reading.memory_file import Vocabulary
from jarvis_sync.reading.problems import Problem, RejectedError


def file_text(keys: Mapping[str, object], body: str) -> str:
    frontmatter = yaml.safe_dump(dict(keys), sort_keys=False, allow_unicode=True, width=10**6)
    return f"---\n{frontmatter}---\n{body}"


def create(
    repo: Repository,
    keys: dict[str, str | list[str] | None],
    body: str,
    vocabulary: Vocabulary,
) -> tuple[str, list[Problem]]:
    """Writes into the first source folder. Returns the file's path, and any warnings."""
    root, sources = repo.root, repo.project_file().sources
    if not sources:
        raise UsageError("`sources` in .jarvis.toml is empty.", 'Add a folder, such as "memory".')
    folder = sources[0]
    stem = re.sub(r"[\W_]+", "-", str(keys["title"]).lower()).strip("-")[:60].rstrip("-")
    if not stem:
        raise JarvisError("The title has no letter or digit to name a file by.", "Choose another.")
    path = Path(folder, f"{stem}.md").as_posix()
    given = {key: value for key, value in keys.items() if value}
    text = file_text(given, f"{body.strip()}\n" if body.strip() else "")
    data = text.encode(errors="surrogateescape")
    try:
        warnings = memory_file.read(path, data, vocabulary).warnings
    except RejectedError as error:
        raise JarvisError(
            str(Problem(path, error.line, error.message)), "Nothing was written."
        ) from None
    (root / folder).mkdir(parents=True, exist_ok=True)
    try:
        with (root / path).open("xb") as file:
            file.write(data)
    except FileExistsError:
        raise JarvisError(f"{path} exists already.", "Edit it, or choose another title.") from None
    return path, warnings
