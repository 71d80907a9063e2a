"""Which files are decision records, and the numbers by which they are known."""

import posixpath
import re
from functools import lru_cache
from pathlib import PurePosixPath

FOLDERS = ("adr", "adrs", "decisions")

_FOLDER = re.compile(
    rf"(?:[\w.-]*[-_ .])?(?:{'|'.join(FOLDERS)}|decision[-_ ]?(?:records?|logs?))", re.IGNORECASE
)
# Folders of proposals, whose files are records only if they state a status.
_PROPOSALS = re.compile(r"rf[cd]s?|[a-z]{1,2}eps|[a-z]ips|proposals|enhancements", re.IGNORECASE)
# "0004-x", "ADR-4", "SHOP-ADR-0004-x", "rfc_12" or "ARCH-004-x", but not "phase-2" or "UTF-8".
_NUMBERED = re.compile(
    r"(?P<prefix>(?i:(?:[a-z]+[-_]){0,3}(?:m?adr|rf[cd]|decision)(?:[-_][a-z]+(?=[-_]0))?)[-_ ]?"
    r"|[A-Za-z]{2,12}[-_](?=0\d\d)|[A-Z]{2,12}[-_](?=\d{3}))?(?P<number>\d{1,14})(?!\d)"
)
_DATED = re.compile(r"\d{4}-\d\d-\d\d")
_INDEX = re.compile(r"_?(?:readme|index|toc|summary|contributing|changelog)(?:[._-]\w\w)?")
_TEMPLATE = re.compile(
    r"(?:[\W_]|0|[nx]{3}+[nx]?|m?adr|rfc|[a-z]ep|decision|record|short|long|full|bare|minimal)*+"
    r"templates?(?:[\W_]+(?:short|long|full|bare|minimal|adr))*|(?:\w+-)*?(?:[nx]{3,4}|yyyy)\b.*"
)


def number(path: str) -> str | None:
    numbered = _NUMBERED.match(_name(path))
    return numbered["number"] if numbered else None


def is_dated(path: str) -> bool:
    """Whether the number that begins the file's name is only a year."""
    return bool(_DATED.match(_name(path)))


def has_own_prefix(path: str) -> bool:
    """Whether the number follows letters that could as well be a ticket's, as in "ENG-441"."""
    numbered = _NUMBERED.match(_name(path))
    prefix = (numbered and numbered["prefix"]) or ""
    return bool(prefix) and not re.search(r"(?i)adr|rf[cd]|decision|ep[-_]", prefix)


def in_folder(path: str) -> bool:
    """Whether the file is in a folder of decision records, at any depth."""
    return _is_below(_FOLDER, path.rpartition("/")[0])


def among_proposals(path: str) -> bool:
    return _is_below(_PROPOSALS, path.rpartition("/")[0])


@lru_cache(maxsize=1024)
def _is_below(name: re.Pattern[str], folder: str) -> bool:
    return any(map(name.fullmatch, folder.split("/")))


def is_index(path: str) -> bool:
    return bool(_INDEX.fullmatch(posixpath.splitext(_name(path))[0].lower()))


def is_template(path: str) -> bool:
    """Whether a file is the form for new records. "0007-email-template.md" is a record."""
    file = PurePosixPath(path.lower())
    is_zero = int(number(path) or 1) == 0 and file.stem.endswith("template")
    is_filed_so = file.parent.name in ("template", "templates")
    return is_zero or is_filed_so or bool(_TEMPLATE.fullmatch(file.stem))


def codes(path: str, title: str) -> list[str]:
    """A record's number with the prefix that its file name, title or folder gives: "TEP-0010"."""
    if not (numbered := _NUMBERED.match(_name(path))):
        return []
    digits = numbered["number"]
    titled = re.match(rf"\W*([A-Z]{{2,12}}(?:-[A-Za-z]+){{0,3}})[- ]?0*{int(digits)}\b", title)
    folders = [
        part.removesuffix("s") for part in path.split("/")[:-1] if _PROPOSALS.fullmatch(part)
    ]
    prefixes = {numbered["prefix"], titled and titled[1], *folders}
    # "ADR-4" is the same name as "4" already.
    named = {prefix.strip("-_ ").upper() for prefix in prefixes if prefix} - {"ADR"}
    spellings = {digits, *(f"{int(digits):0{width}}" for width in (1, 3, 4))}
    return sorted(f"{prefix}-{spelling}" for prefix in named for spelling in spellings)


def _name(path: str) -> str:
    """The file's name or, for the README of a numbered folder, that folder's."""
    *folders, name = path.split("/")
    is_front_page = name.lower() in ("readme.md", "index.md")
    if is_front_page and folders and re.match(r"(?i)(?:[a-z]+-)?\d{3,}-[^\W\d]", folders[-1]):
        return f"{folders[-1]}.md" if not _FOLDER.fullmatch(folders[-1]) else name
    return name
