"""Works out which of a repository's files are in an agent's context without Jarvis.

Dialects import this late, because the guard hook has no time for it.
"""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from jarvis_core import limits, places
from jarvis_hooks.dialects.shapes import Event

# These are compiled only if a file has an @.
_IMPORT = r"(?<!\S)@([\w.][\w./-]*\w)"
_CODE = r"(?ms)^ *```.*?(?:^ *```|\Z)|`[^`\n]*`"
_MOST_HOPS = 4


def down_to(root: Path, event: Event) -> list[Path]:
    """The root, and each folder below it down to the one that the agent started in."""
    start = Path(str(event.get("cwd") or root)).resolve()
    below = [each for each in (start, *start.parents) if root in each.parents]
    return [root, *reversed(below)]


def with_imports(files: Iterable[Path]) -> Iterator[Path]:
    """These files, and those that they bring in with `@path`."""
    seen: set[Path] = set()
    for _ in range(_MOST_HOPS + 1):
        files = [each for each in dict.fromkeys(files) if each not in seen and each.is_file()]
        seen.update(files)
        yield from files
        texts = ((each, _content(each).decode(errors="replace")) for each in files)
        files = [
            (each.parent / name).resolve()
            for each, text in texts
            if "@" in text
            for name in re.findall(_IMPORT, re.sub(_CODE, "", text))
            if len(name) < 255
        ]


def under_every_name(root: Path, files: Iterable[Path]) -> Iterator[str]:
    """The paths at which these files may be published: their own, a link's target, or a copy's."""
    for file in filter(Path.is_file, files):
        from jarvis_sync.reading.agent_files import INSTRUCTION_FILES

        names = [file, file.resolve()]
        for name in INSTRUCTION_FILES:
            if file.match(name):
                scope = file.parents[name.count("/")]
                others = filter(Path.is_file, (scope / each for each in INSTRUCTION_FILES))
                names += [each for each in others if each != file and _is_copy(each, file)]
        inside = (each for each in dict.fromkeys(names) if each.is_relative_to(root))
        yield from filter(str.isprintable, (each.relative_to(root).as_posix() for each in inside))


def blob_id(file: Path, like: str) -> str:
    """As git would name the file's content, by the same algorithm as the id `like`."""
    import hashlib

    data = _content(file)
    algorithm = "sha256" if len(like) == 64 else "sha1"
    return hashlib.new(algorithm, b"blob %d\0%s" % (len(data), data)).hexdigest()


def _is_copy(one: Path, other: Path) -> bool:
    from jarvis_sync.reading import own_block

    return own_block.removed(_content(one)) == own_block.removed(_content(other))


def _content(file: Path) -> bytes:
    return places.read(str(file), limits.TEXT)
