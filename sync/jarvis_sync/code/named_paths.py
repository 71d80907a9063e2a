"""The paths that a memory names: in its text, in its links and under `anchors`."""

from __future__ import annotations

import posixpath
import re
import zlib
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import unquote

from jarvis_sync.code import senses
from jarvis_sync.reading.memory_file import MAX_PATH_BYTES

if TYPE_CHECKING:
    from jarvis_core.rows.code import Form

_FENCE = re.compile(r"[ \t>]*(`{3,}(?=[^`]*$)|~{3,})")
# Pasted output tells what a program once printed: a count, a test's result, a place in a trace.
_OUTPUT = re.compile(r"\s*(?:\d+\s+\S+/|(?:FAIL(?:ED)?|PASS(?:ED)?|ERROR|at|File) |[\w./-]+:\d)")
_CODE_SPAN = re.compile(r"(?<!`)(`{1,3})([^`]{1,1000})\1")
_ADDRESS = re.compile(r"(?<![\w+.-])[a-zA-Z][\w+.-]{1,20}://[^\s)`>]*")
_LINK = re.compile(
    r"\]\(\s*(?:<([^<>]{1,1000})>|((?:[^\s()]|\([^\s()]{0,100}\)){1,1000}))(?:\s+[\"'][^)]*)?\)"
    r"|^ {0,3}\[[^\]^][^\]]{0,200}\]: +([^\s<]{1,1000})\s*$"
)
_PART = r"(?:[\w.@+-]++|\[[\w.]+\]|(?<=/)\([\w-]+\)(?=/))++"
_PATH = re.compile(rf"(?<![\w/.@+~$<>{{}}*\\%:-])/?{_PART}/(?:{_PART}/)*+(?:{_PART})?")
_FILE_NAME = re.compile(r"[\w.-]*\w\.[a-zA-Z][a-zA-Z0-9]{0,7}(?=(?::[\d-]+)?$)")
_WITH_SPACES = re.compile(r"[\w.-]+/[\w./-]+(?: \w[\w./-]*){1,4}\.\w{1,5}")
_ENDING = re.compile(r"[^/.]\.[a-zA-Z]\w{0,9}$")
_PLACEHOLDER = re.compile(r"[{}<>$*…]|\.\.\.|XXX|NNN|(?:^|/)path/to/")
# Some of the work on a line is quadratic, so a longer one is read in pieces.
_PIECE = re.compile(r".{1,2000}\Z|.{1,2000} |.{1,2000}", re.DOTALL)
_GLOB = re.compile(r"[*?{]")


class Named(NamedTuple):
    line: int
    form: Form
    written: str
    places: list[str]  # where it may be meant, from the repository's root; the likeliest first
    digest: str = ""  # of its line
    text: str = ""  # its line


def in_memory(path: str, text: str) -> list[Named]:
    anchors = list(_anchors(path, text)) if "anchors" in text[:65536].lower() else []
    anchored = {each.line for each in anchors}
    found = [each for each in _in_text(path, text) if each.line not in anchored]
    return [each for each in anchors + found if each.places]


def _anchors(path: str, text: str) -> Iterator[Named]:
    from jarvis_sync.reading import frontmatter
    from jarvis_sync.reading.keys import Keys

    lines = text.split("\n")
    for first, listed in Keys(frontmatter.split(text).fields, ()).items("anchors"):
        for written in filter(None, map(str.strip, re.split(r",(?![^{]*\})", listed))):
            below = (n for n, line in enumerate(lines[first - 1 :], first) if written in line)
            file = written.partition("#")[0].replace("\\", "/")
            if is_glob(file):
                file = _GLOB.split(file)[0].rpartition("/")[0]
            # An anchor that leads out of the repository is kept, and so is reported.
            places = _places(path, file or ".") or [written[:200]]
            yield Named(next(below, first), "anchor", written[:1000], places)


def is_glob(path: str) -> bool:
    return bool(_GLOB.search(path))


def _in_text(path: str, text: str) -> Iterator[Named]:
    fence = ""
    for number, line in enumerate(text.split("\n"), 1):
        if (mark := _FENCE.match(line)) and (not fence or mark[1].startswith(fence)):
            fence = "" if fence else mark[1]
        elif fence and _OUTPUT.match(line):
            continue
        elif "/" in line or "`" in line or "](" in line:
            yield from _of_line(path, number, line.strip(), is_code=bool(fence))


def _of_line(path: str, number: int, line: str, *, is_code: bool) -> Iterator[Named]:
    seen: set[str] = set()
    digest = f"{zlib.crc32(line.encode()):08x}"
    for piece in _PIECE.findall(line):
        for form, written, places in _in_piece(path, piece, is_code=is_code):
            if not seen.intersection(places):
                seen.update(places)
                before, _, after = piece.partition(written)
                is_past = form == "text" and senses.says_it_is_gone(before, after)
                yield Named(number, "past" if is_past else form, written, places, digest, line)


def _in_piece(memory: str, line: str, *, is_code: bool) -> Iterator[tuple[Form, str, list[str]]]:
    spans = [] if is_code else list(_CODE_SPAN.finditer(line))

    def is_in_code(position: int) -> bool:
        return is_code or any(span.start() < position < span.end() for span in spans)

    rest = line
    for link in _LINK.finditer(line) if "](" in line or "]:" in line else ():
        if not is_in_code(link.start()):
            address = link[1] or link[2] or link[3]
            yield from _linked(memory, address)
            # The words of a link to a web page describe that page, which may be another project's.
            opening = rest.rfind("[", 0, link.start()) if "://" in address else -1
            start = link.start() if opening < 0 else opening
            rest = rest[:start] + " " * (link.end() - start) + rest[link.end() :]
    if "://" in rest:
        rest = _ADDRESS.sub(lambda address: " " * len(address[0]), rest)
    for span in spans:
        name = _FILE_NAME.match(span[2]) or _WITH_SPACES.fullmatch(span[2])
        if name and rest[span.start()] == "`":
            yield "text", name[0], _places(memory, name[0])
    for match in _PATH.finditer(rest) if "/" in rest else ():
        written = match[0].rstrip(".") or "."
        if rest[match.end() : match.end() + 1] in tuple("*{<$"):
            written = written[: written.rfind("/") + 1]  # the folder of a pattern
        is_path_like = written.endswith("/") or written.count("/") > 1 or _ENDING.search(written)
        if "/" in written.lstrip("/") and (is_path_like or is_in_code(match.start())):
            yield "text", written, [p for p in _places(memory, written.lstrip("@")) if p != "."]


def _linked(memory: str, address: str) -> Iterator[tuple[Form, str, list[str]]]:
    """A link with no file ending may be a web site's route, so it counts only as a mention."""
    written = re.split(r"[#?]|:\d+(?:-\d+)?$", address)[0]
    target = unquote(re.sub(r"^mdc:/?", "/", written)).replace("\0", "")
    if not target or re.match(r"[a-zA-Z][\w+.-]*:|//|www\.|~", target):
        return
    place = posixpath.normpath(posixpath.join(posixpath.dirname(memory), target)).lstrip("/")
    is_file = _ENDING.search(target) and not target.endswith(".html")
    is_sure = is_file and not address.startswith("/") and not _PLACEHOLDER.search(target)
    if _is_inside(place):
        # People also write a link from the repository's root, and an agent finds that file.
        others = [] if target.startswith(("/", "../")) else _places(memory, target)
        yield "link" if is_sure else "text", written, list(dict.fromkeys([place, *others]))


def _places(memory: str, written: str) -> list[str]:
    """A path is meant from the root, or from a folder that the memory is in."""
    folders = memory.split("/")[:-1]
    bases = ["/".join(folders[:depth]) for depth in (0, *range(len(folders), 0, -1))]
    if written.startswith(("/", "../")):
        bases = [""] if written[0] == "/" else bases[1:2]
    places = (posixpath.normpath(posixpath.join(base, written.lstrip("/"))) for base in bases)
    return [place for place in places if _is_inside(place)]


def _is_inside(place: str) -> bool:
    return 0 < len(place.encode()) <= MAX_PATH_BYTES and place.split("/")[0] != ".."
