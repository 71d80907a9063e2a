"""Whether the code under an anchor differs between commits."""

import hashlib
import re
from collections.abc import Callable

from jarvis_core.globs import matches_path
from jarvis_sync.code import named_paths, symbols
from jarvis_sync.git.repository import Repository
from jarvis_sync.git.trees import Trees
from jarvis_sync.reading.decoding import MAX_FILE_BYTES


class Anchors:
    def __init__(self, repo: Repository, trees: Trees, content: Callable[[str], bytes]) -> None:
        self._repo, self._trees, self._content = repo, trees, content
        self._symbol_digests: dict[tuple[str, str], str | None] = {}

    def digest(self, commit: str, place: str, anchor: str) -> str | None:
        """A hash of the anchor's code, whose file or folder is at `place`. None if it has none."""
        file, _, symbol = anchor.partition("#")
        if (entry := self._trees.at(commit, place)) is None:
            return None
        if named_paths.is_glob(file):
            inside = self._repo.entries(commit, [place]).items()
            return _hashed([repr(each).encode() for each in inside if matches_path(file, each[0])])
        if not symbol or not entry.is_file or re.fullmatch(r"L\d+(?:-L?\d+)?", symbol):
            return entry.id
        if (key := (entry.id, symbol)) not in self._symbol_digests:
            if len(data := self._content(entry.id)) > MAX_FILE_BYTES:
                return entry.id  # only its beginning was read, so the whole file counts
            lines = symbols.lines_of(self._repo, commit, place, data, symbol)
            self._symbol_digests[key] = _hashed(lines)
        return self._symbol_digests[key]

    def is_touched(self, before: str, after: str, file: str, anchor: str) -> bool:
        """Whether the change to `file`, which lies at or below the anchor's place, is under it."""
        path, _, symbol = anchor.partition("#")
        if named_paths.is_glob(path):
            return matches_path(path, file)
        return not symbol or self.digest(before, file, anchor) != self.digest(after, file, anchor)


def _hashed(lines: list[bytes]) -> str | None:
    return hashlib.sha256(b"\n".join(lines)).hexdigest()[:32] if lines else None
