"""Edits the text of a project file, and keeps its comments and its layout.

The file also remembers which sources `init` has offered, so that no teammate's `init` brings back
one that was taken out. That is a comment, because release 0.1.0 warns of any key that it lacks.
"""

import hashlib
import json
import re
from collections.abc import Iterable

from jarvis_core.errors import JarvisError
from jarvis_core.project import ProjectFile

_OFFERED = "# Checksums of the sources that `jarvis init` has offered, and will not add again:"
_OFFERED_LINES = re.compile(
    rf"(?m)^{re.escape(_OFFERED)}\r?\n((?:#(?: [0-9a-f]{{6}})+ *\r?(?:\n|\Z))*)"
)
_PER_LINE = 14
_STRING = r"""(?:"(?:[^"\\\n]|\\.)*"|'[^'\n]*')"""
_GAP = r"(?:[\s,]|#.*)*+"


def was_offered(text: str, source: str) -> bool:
    return _checksum(source) in _checksums(text)


def with_offered(text: str, sources: Iterable[str]) -> str:
    before = _checksums(text)
    checksums = sorted(before | set(map(_checksum, sources)))
    if len(checksums) == len(before):
        return text
    rows = (checksums[at : at + _PER_LINE] for at in range(0, len(checksums), _PER_LINE))
    end = _line_end(text)
    block = end.join([_OFFERED, *(f"# {' '.join(row)}" for row in rows), ""])
    if _OFFERED_LINES.search(text):
        return _OFFERED_LINES.sub(block, text, count=1)
    return f"{text.rstrip()}{end}{end}{block}"


def with_more(text: str, place: str, sources: list[str], exclude: list[str]) -> str:
    before = ProjectFile.parse(text.encode(), place)
    if sources:
        text = _extended(text, "sources", before.sources, sources)
    if exclude:
        text = _extended(text, "exclude", [], exclude)
    wanted = before._replace(sources=before.sources + sources, exclude=(*before.exclude, *exclude))
    try:
        if ProjectFile.parse(text.encode(), place) == wanted:
            return text
    except JarvisError:
        pass
    raise JarvisError(
        f"{place} is written in a way that Jarvis cannot edit safely.",
        f"Add these to `sources` yourself: {', '.join(map(_quoted, sources))}.",
    )


def _extended(text: str, key: str, default: list[str], items: list[str]) -> str:
    end, quoted = _line_end(text), list(map(_quoted, items))
    value = rf"(?P<one>{_STRING})|\[(?P<items>(?:{_GAP}{_STRING})*+)(?P<rest>{_GAP})\]"
    found = re.search(rf"""(?im)^[ \t]*["']?{key}["']?[ \t]*=[ \t]*(?P<value>{value})""", text)
    if found is None:  # a key must stand above the first table
        above = re.search(r"(?m)(?:^(?:#.*|[ \t\r]*)\n)*(?:^[ \t]*\[|\Z)", text)
        at = above.start() if above else len(text)
        line = f"{key} = {_array([*map(_quoted, default), *quoted], end)}{end}"
        return text[:at] + end * (text[at - 1] != "\n") + line + text[at:]
    if "\n" not in found["value"]:
        had = re.findall(_STRING, found["value"])
        return text[: found.start("value")] + _array(had + quoted, end) + text[found.end() :]
    indents = re.findall(r"""\n([ \t]*)["']""", found["items"]) or ["    "]
    comma = "," * (bool(found["items"]) and "," not in re.sub("#.*", "", found["rest"]))
    lines = "".join(f"{end}{indents[-1]}{each}," for each in quoted)
    head = text[: found.end("items")]
    return f"{head}{comma}{found['rest'].rstrip()}{lines}{end}]{text[found.end() :]}"


def _array(quoted: list[str], end: str) -> str:
    line = f"[{', '.join(quoted)}]"
    return line if len(line) <= 88 else end.join(["[", *(f"    {each}," for each in quoted), "]"])


def _quoted(item: str) -> str:
    return json.dumps(item, ensure_ascii=False)


def _line_end(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"


def _checksums(text: str) -> set[str]:
    return set(re.findall(r"\w+", "".join(_OFFERED_LINES.findall(text))))


def _checksum(source: str) -> str:
    return hashlib.sha256(source.encode()).hexdigest()[:6]
