"""A project's folder of decision records, and how its records are named and worded."""

import posixpath
import re
from collections import Counter
from collections.abc import Hashable, Iterable
from datetime import datetime
from pathlib import Path
from typing import NamedTuple, TypeVar

from jarvis_core.project import USUAL_BRANCHES
from jarvis_sync.reading import adr
from jarvis_sync.reading.decoding import decode
from jarvis_sync.reading.status import read_status
from jarvis_sync.reading.status_words import STATUS_WORDS
from jarvis_sync.writing import record_head
from jarvis_sync.writing.record_head import Head
from jarvis_sync.writing.working_memories import WorkingMemories

Item = TypeVar("Item", bound=Hashable)

_NAME = re.compile(
    r"(?P<prefix>(?:[A-Za-z][A-Za-z0-9]*[-_ ])*?[A-Za-z]*?)"
    r"(?P<number>(?:19|20)\d\d-\d\d-\d\d|\d{1,14})(?P<gap>[-_. ]*?)(?P<words>[^\W_].*?)?\.\w+"
)
_PAGE_ENDINGS = (".md", ".mdc", ".mdx", ".markdown", ".rst", ".adoc")
_NEIGHBOURS = 12  # the newest records show the style of today
_PLAIN_WORDS = {"active": ("accepted", "approved", "active"), "proposed": ("proposed", "draft")}


class Name(NamedTuple):
    """`ADR-007-use-kafka.md` or `0007-use-kafka/README.md`, in its parts."""

    path: str
    prefix: str
    number: str
    gap: str
    words: str
    ending: str = ".md"  # or "/README.md", for a record that has a folder of its own

    @classmethod
    def of(cls, path: str) -> "Name | None":
        folder, name = posixpath.split(path)
        ending = ".md"
        if adr.is_index(name) and adr.number(path):
            name, ending = f"{posixpath.basename(folder)}.md", f"/{name}"
        found = _NAME.fullmatch(name)
        if not found or re.fullmatch(r"(?i)(?:m?adr[-_ ])?template", found["words"] or ""):
            return None
        prefix, number, gap, words = found.groups("")
        return cls(path, prefix, number, gap, words, ending)

    @property
    def folder(self) -> str:
        return _folder(self.path if self.ending == ".md" else _folder(self.path))

    @property
    def digits(self) -> str:
        return self.number.replace("-", "") or "0"

    @property
    def value(self) -> int:
        return int(self.digits)

    @property
    def is_day(self) -> bool:
        return bool(re.fullmatch(r"(?:19|20)\d\d-?[01]\d-?[0-3]\d", self.number))


class House:
    """The house style of one folder of records."""

    def __init__(self, memories: WorkingMemories, folder: str, prefix: str | None = None) -> None:
        self.folder = folder
        self._memories = memories
        names = [name for name in _names(memories) if name.folder == folder]
        self._prefix = _commonest((n.prefix for n in names), "") if prefix is None else prefix
        series = (name for name in names if name.prefix == self._prefix)
        self.records = sorted(series, key=lambda name: name.value, reverse=True)
        pages = [path for path in _pages(memories) if _folder(path) == folder]
        self._is_numbered = not pages or _is_series(self.records, len(pages))
        if not self._is_numbered:
            self._prefix = ""
            self.records = [Name(path, "", "", "", Path(path).stem) for path in pages]
        self._neighbours = [n for n in self.records[:_NEIGHBOURS] if memories.document(n.path)]
        self.ending = _commonest((name.ending for name in self._neighbours), ".md")
        learnt = [
            record_head.learn(decode(memories.data(name.path))[0], name.digits)
            for name in self._neighbours
        ]
        self.head: Head = _commonest((head for head, _ in learnt), record_head.USUAL)
        self._statuses = [stated for _, stated in learnt if stated]

    @classmethod
    def find(cls, memories: WorkingMemories, replaced: Iterable[str] = ()) -> "House | None":
        """A replaced record's folder; else the nearest to the current one; else the largest."""
        for path in replaced:
            if ((name := Name.of(path)) or adr.in_folder(path)) and _is_record(memories, path):
                folder = name.folder if name else _folder(path)
                if re.fullmatch(r"(?i)_?(archived?|superseded|retired|old)", Path(folder).name):
                    folder = _folder(folder)
                return cls(memories, folder, name.prefix if name else None)
        by_folder: dict[str, list[str]] = {}
        for name in _names(memories):
            by_folder.setdefault(name.folder, []).append(name.path)
        totals = Counter(map(_folder, memories.paths))
        sizes = {
            folder: len(paths)
            for folder, paths in by_folder.items()
            if any(_is_record(memories, path) for path in paths[-_NEIGHBOURS:])
            and (adr.in_folder(paths[0]) or 2 * len(paths) >= totals[folder])
        }
        sizes = sizes or Counter(_folder(path) for path in _pages(memories) if adr.in_folder(path))
        sizes = sizes or {each: 0 for each in memories.folders if adr.in_folder(f"{each}/x.md")}

        def nearness(folder: str) -> tuple[int, int]:
            shared = posixpath.commonpath([Path.cwd(), memories.repo.root / folder])
            return len(shared), sizes[folder]

        return cls(memories, max(sizes, key=nearness)) if sizes else None

    def next_number(self) -> str:
        """Empty where the records have no numbers."""
        if not self._is_numbered:
            return ""
        if not self.records:
            return f"{max(self._numbers_in_use(), default=0) + 1:04}"
        newest = self.records[0]
        if newest.is_day:
            return (
                datetime.now()
                .astimezone()
                .date()
                .strftime("%Y-%m-%d" if "-" in newest.number else "%Y%m%d")
            )
        width = _commonest((len(n.number) for n in self.records if n.number[0] == "0"), 1)
        return str(max([newest.value, *self._numbers_in_use()]) + 1).zfill(width)

    def _numbers_in_use(self) -> list[int]:
        """Includes records that are archived, in another format, or only on the default branch."""
        repo = self._memories.repo
        paths = repo.git("ls-files", "-z", "--cached", "--others", "--", self.folder).split("\0")
        branches = (
            f"refs/{place}/{name}"
            for place in ("heads", "remotes/*")
            for name in ("HEAD", *USUAL_BRANCHES)
        )
        for tip in set(repo.git("for-each-ref", "--format=%(objectname)", *branches).split()):
            listed = repo.git("ls-tree", "-r", "-z", "--name-only", tip, "--", self.folder)
            paths += listed.split("\0")
        pages = (path for path in paths if path.lower().endswith(_PAGE_ENDINGS))
        names = filter(None, map(Name.of, pages))
        return [name.value for name in names if name.prefix == self._prefix and not name.is_day]

    def stem(self, number: str, slug: str) -> str:
        if self.records and not _commonest((bool(name.words) for name in self._neighbours), True):
            return f"{self._prefix}{number}"
        worded = [name for name in self._neighbours if name.words]
        joints = (re.search(r"[-_ ]", name.words) for name in worded)
        joint = _commonest((found[0] for found in joints if found), "-")
        if not _commonest((name.words[0].isupper() for name in worded), False):
            slug = slug.lower()
        gap = _commonest((name.gap for name in worded), "-")
        return f"{self._prefix}{number}{gap}{slug.replace('-', joint)}"

    def wording(self, status: str | None) -> str:
        """A status as the neighbours write it: "accepted" may be "✅ Accepted" here."""
        asked = (status or "active").strip()
        words = _PLAIN_WORDS.get(asked.lower(), (asked.lower(),))
        openings = filter(None, (re.match(r"(\W*)(\w+)([*_`]*)", each) for each in self._statuses))
        fitting = [
            found[0]
            for found in openings
            if re.fullmatch(r"[^\[(~<]*", found[1])
            and (found[2].lower() in words or _is_translation(found[2], asked.lower()))
        ]
        word = words[0] if asked.lower() in _PLAIN_WORDS else asked
        if _commonest((each.strip("*_` ")[:1].islower() for each in self._statuses), False):
            return _commonest(fitting, word)
        return _commonest(fitting, word[:1].upper() + word[1:])


def _is_translation(word: str, status: str) -> bool:
    return word.lower() not in STATUS_WORDS and read_status(word) == status


def _names(memories: WorkingMemories) -> list[Name]:
    return [name for path in memories.paths if (name := Name.of(path))]


def _pages(memories: WorkingMemories) -> list[str]:
    pages = (path for path in memories.paths if not (adr.is_index(path) or adr.is_template(path)))
    return [path for path in pages if not path.lower().endswith("template.md")]


def _is_series(names: list[Name], pages: int) -> bool:
    """Whether the digits in these names count records. In `use-oauth2.md` they do not."""
    is_plain = any(adr.number(name.path) or name.number[0] == "0" for name in names)
    return is_plain or (len(names) > 1 and 2 * len(names) > pages)


def _is_record(memories: WorkingMemories, path: str) -> bool:
    document = memories.document(path)
    return bool(document and (document["adr_number"] or adr.in_folder(path)))


def _folder(path: str) -> str:
    return posixpath.dirname(path) or "."


def _commonest(items: Iterable[Item], default: Item) -> Item:
    """Of those that are equally common, the first."""
    return next((item for item, _ in Counter(items).most_common(1)), default)
