"""Reads the hard rules in force out of a commit.

This repeats what `jarvis.rule_ids`, `jarvis.retirements` and `jarvis.matches` decide in SQL.
tests/hooks/test_from_git.py proves that the two agree.
"""

from __future__ import annotations

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import chain
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import unquote

from jarvis_core.errors import JarvisError
from jarvis_core.project import Checkout
from jarvis_sync.git.repository import Repository
from jarvis_sync.publishing import selection
from jarvis_sync.reading import succession
from jarvis_sync.reading.decoding import decode
from jarvis_sync.reading.memory_file import Vocabulary, read, skim
from jarvis_sync.reading.problems import RejectedError

if TYPE_CHECKING:
    from jarvis_core.rows.publishing import Document

_RETIRING = ("supersedes", "reverses")
_VOCABULARY = Vocabulary(relations=_RETIRING)
_ENDING = 8  # the form of a name that is the end of a path


class Memory(NamedTuple):
    path: str
    blob: str
    document: Document


def hard_rules(root: str, commit: str) -> tuple[list[Memory], list[str]]:
    """The rules, and the path and line of each file that was rejected."""
    repo, readable, hard, rejected = _repository(root), {}, [], []
    files = selection.contents(repo, commit, selection.at(repo, commit, None)).files
    with repo.blobs() as content:
        for path, blob in sorted(files.items()):
            try:
                if skim(path, data := content(blob), _VOCABULARY)["tier"] == "hard":
                    hard.append(path)
                readable[path] = data
            except RejectedError as error:
                rejected.append(f"{path}:{error.line}")

    @cache
    def whole(path: str) -> Memory:
        return Memory(path, files[path], read(path, readable[path], _VOCABULARY).document)

    # Parsing every record would outlast the hook, and is needed only if a rule may be retired.
    memories = list(map(whole, hard))
    names = _Names(memories)
    suspects = (whole(path) for path, data in readable.items() if names.may_be_replaced_in(data))
    if hard and any(map(names.is_touched_by, chain(memories, suspects))):
        memories = list(map(whole, readable))
    retired = set(_retired(memories))
    rules = [
        each
        for each in memories
        if (each.document["tier"], each.document["status"]) == ("hard", "active")
        and each.path not in retired
    ]
    return rules, rejected


def require_no_commit(root: str) -> None:
    """No default branch was found. Unless the repository is empty, raises with git's reason."""
    if _repository(root).commit("HEAD"):
        raise JarvisError("git did not name the default branch in time.", "Try again.")


def _repository(root: str) -> Repository:
    checkout = Checkout.around(Path(root))
    assert checkout is not None
    return Repository(checkout)


def _retired(memories: list[Memory]) -> Iterator[str]:
    names = _Names(memories)
    for memory in memories:
        for link in memory.document["links"]:
            if link["relation"] not in _RETIRING:
                continue
            other = names.meant_by(memory, link["target"], link["path"])
            replaced, successor = (memory, other) if link["inbound"] else (other, memory)
            if replaced is None or replaced is successor:
                continue
            # A file that says that it was replaced is believed, even if its successor is missing.
            if successor is None or successor.document["status"] not in ("proposed", "rejected"):
                yield replaced.path


class _Names:
    def __init__(self, memories: list[Memory]) -> None:
        self._by_key: dict[str, list[tuple[int, str, Memory]]] = defaultdict(list)
        for memory in memories:
            path, number = PurePosixPath(memory.path), memory.document["adr_number"]
            numbered = f"{path.parent}/{number}" if number and "/" in memory.path else None
            others = (path.stem, memory.document["name"], memory.document["title"], number)
            names = [(1, memory.path), (1, numbered), *enumerate(others, 2)]
            names += [(7, alias) for alias in memory.document["aliases"]]
            starts = range(len(path.parts))[1:-1][-8:]
            names += [(_ENDING, "/".join(path.parts[start:])) for start in starts]
            for form, name in names:
                if name:
                    self._by_key[_key(name)].append((form, name, memory))
        endings = (unicodedata.normalize("NFKC", key.rpartition("/")[2]) for key in self._by_key)
        self._words = {tuple(re.findall(r"[^\W_]+", ending)) for ending in endings}
        self._paths = {memory.path for memory in memories}

    def may_be_replaced_in(self, data: bytes) -> bool:
        """False only if the text has no word for replacing, or no part of these memories' names."""
        text = unicodedata.normalize("NFKC", decode(data)[0]).lower()
        if not succession.REPLACING.search(text):
            return False
        text = unquote(text)
        return any(all(word in text for word in words) for words in self._words)

    def is_touched_by(self, writer: Memory) -> bool:
        """Whether a link of the writer's could retire one of these memories."""
        return any(
            writer.path in self._paths
            if link["inbound"]
            else self._by_key.keys() & {_key(link["target"]), _key(link["path"] or "")}
            for link in writer.document["links"]
            if link["relation"] in _RETIRING
        )

    def meant_by(self, writer: Memory, target: str, path: str | None) -> Memory | None:
        """The one memory that fits best. `path` is the target as seen from the writer's folder."""
        if path is None:  # in another project
            return None
        exact = (target, f"{target}.md", path, f"{path}.md")
        ranks: dict[tuple[bool, bool, int, bool], dict[str, Memory]] = defaultdict(dict)
        for key in {_key(target), _key(path)}:
            for form, name, memory in self._by_key.get(key, ()):
                rank = (memory is writer, name not in exact, form, key != _key(path))
                if form != _ENDING or key == _key(target):
                    ranks[rank][memory.path] = memory
        best = list(ranks[min(ranks)].values()) if ranks else []
        return best[0] if len(best) == 1 else None


def fold(name: str) -> str:
    return re.sub(r"[-_ \t]+", "-", unicodedata.normalize("NFC", name[:500]).strip(" ").lower())


def _key(name: str) -> str:
    bare = re.sub(r"\.(md|mdc|html)$", "", fold(name))
    return re.sub(r"(^|/)(?:adr-?)?#?0*([0-9]+)$", r"\1#\2", bare)
