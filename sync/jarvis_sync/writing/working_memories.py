"""The memory files as they are in the working tree, pushed or not. No spine is asked."""

from __future__ import annotations

import posixpath
import re
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from jarvis_core import this_clone
from jarvis_core.errors import JarvisError
from jarvis_sync.git.repository import Repository
from jarvis_sync.publishing.folder_source import memory_paths
from jarvis_sync.reading import adr, agent_files, memory_file
from jarvis_sync.reading.decoding import MAX_FILE_BYTES
from jarvis_sync.reading.memory_file import Vocabulary
from jarvis_sync.reading.problems import RejectedError

if TYPE_CHECKING:
    from jarvis_core.rows.publishing import Document


def on_disk(repo: Repository, path: str) -> Path:
    """A person's own folder lies in the main worktree, and the other worktrees share it."""
    is_own = path.partition("/")[0] == this_clone.OWN_FOLDER
    own = this_clone.own_folder(repo.checkout) if is_own else None
    return (own.parent if own else repo.root) / path


def shown(repo: Repository, path: str) -> str:
    """From the worktree's root, unless the file lies outside it."""
    file = on_disk(repo, path)
    return path if file == repo.root / path else str(file)


class WorkingMemories:
    def __init__(self, repo: Repository) -> None:
        self.repo = repo
        self.project_file = repo.project_file()
        self._documents: dict[str, Document | None] = {}

    @cached_property
    def folders(self) -> list[str]:
        """The sources that are folders, or will be."""
        return [
            source
            for source in self.project_file.sources
            if (self.repo.root / source).is_dir()
            or not (memory_file.is_memory(source) or agent_files.is_instruction(source))
        ]

    @cached_property
    def paths(self) -> list[str]:
        root = self.repo.root
        found = {source for source in self.project_file.sources if (root / source).is_file()}
        for folder in self.folders:
            if (place := on_disk(self.repo, folder)).is_dir():
                found |= {Path(folder, p).as_posix() for p in memory_paths(str(place))}
        return sorted(path for path in found if not self.project_file.excludes(path))

    def data(self, path: str) -> bytes:
        with on_disk(self.repo, path).open("rb") as file:
            return file.read(MAX_FILE_BYTES + 1)

    def document(self, path: str) -> Document | None:
        """None for a file that a sync would reject."""
        if path not in self._documents:
            try:
                reading = memory_file.read(path, self.data(path), Vocabulary())
                self._documents[path] = reading.document
            except RejectedError:
                self._documents[path] = None
        return self._documents[path]

    def named(self, target: str) -> str | None:
        """The path of the memory that a target means. Refuses one that could mean several."""
        wanted = _key(target.removeprefix(f"@{self.project_file.project}/").removeprefix("./"))

        def field(path: str, name: str) -> str:
            document = self.document(path)
            return str(document.get(name) or "") if document else ""

        def is_number(path: str) -> bool:
            # Only a file with that number in its name is worth reading.
            return _key(adr.number(path) or "") == wanted and bool(field(path, "adr_number"))

        for fits in (
            lambda path: _key(path) == wanted,
            lambda path: _key(posixpath.basename(path)) == wanted,
            is_number,
            lambda path: _key(field(path, "name")) == wanted,
            lambda path: _key(field(path, "title")) == wanted,
        ):
            found = [path for path in self.paths if wanted and fits(path)]
            if len(found) > 1:
                raise JarvisError(
                    f'"{target}" could mean any of {", ".join(found[:10])}.', "Give the path."
                )
            if found:
                return found[0]
        return None


def _key(name: str) -> str:
    """As `jarvis.name_key` in SQL, so that a name which is found here is found after the push."""
    folded = re.sub(r"\.(md|mdc|html)$", "", re.sub(r"[-_ \t]+", "-", name.strip().lower()))
    return re.sub(r"^(?:adr-?)?#?0*(\d+)$", r"#\1", folded)
