"""The files that a tool call has read, edited or created."""

from __future__ import annotations

import os
from itertools import islice

from jarvis_hooks.guarding.arguments import Arguments
from jarvis_hooks.guarding.paths import absolute, is_glob, last_name, repository_around, start_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from jarvis_hooks.guarding.ledger import Ledger

# Programs that show the files among their operands. A search only passes through a file.
_WHOLE_VIEWERS = frozenset(("cat", "bat", "batcat", "tac", "nl", "less", "more", "type"))
VIEWERS = _WHOLE_VIEWERS | {
    *("head", "tail", "sed", "awk", "gawk", "jq", "yq", "get-content", "gc"),
    *("git show", "git blame"),
}
_RANGE_KEYS = ("offset", "limit", "view_range", "start_line", "end_line", "startLine", "endLine")
_MOST_FILES = 30  # a call that touches more is a sweep, in which no single file matters


def of(actions: Ledger) -> list[str]:
    """Each file's real path."""
    named = [path for path, is_removed in actions.files if not is_removed]
    files = dict.fromkeys([*named, *filter(os.path.isfile, _viewed(actions))])
    if len(files) > _MOST_FILES:
        return []
    return list(dict.fromkeys(os.path.realpath(each) for each in files if not os.path.isdir(each)))


def is_of_a_range(asked: object) -> bool:
    """Whether the input of a reading tool asks for only some of the lines."""
    return isinstance(asked, dict) and any(asked.get(key) for key in _RANGE_KEYS)


def shown_whole(files: list[str], actions: Ledger, output: str) -> list[str]:
    """Those that a command line printed from start to end, as `head -5` seldom does."""
    programs = {program_of(words) for words, *_ in actions.commands if words}
    if programs <= {*_WHOLE_VIEWERS, "cd"}:
        return files
    return [each for each in files if _is_in(output, each)]


def _is_in(output: str, file: str) -> bool:
    lines = start_of(file).decode("utf-8-sig", errors="replace").strip().splitlines()
    return all(line.strip() in output for line in (*lines[:3], *lines[-3:]))


def program_of(words: list[str]) -> str:
    """Its name, and for git also that of its command."""
    if (name := last_name(words[0]).lower()) != "git":
        return name
    return " ".join([name, *_of_git(words).operands[:1]])


def _of_git(words: list[str]) -> Arguments:
    return Arguments(words[1:], "-C -c --git-dir --work-tree", in_order=True)


def _viewed(actions: Ledger) -> Iterator[str]:
    yield from actions.inputs
    for words, folder, _ in actions.commands:
        if not words or (program := program_of(words)) not in VIEWERS:
            continue
        if program.startswith("git "):
            yield from _viewed_by_git(_of_git(words), folder)
            continue
        # A script or an option's value names no file, so those need not be told apart.
        for word in Arguments(words[1:]).operands:
            yield absolute(word, folder)
            if is_glob(word) and not os.path.exists(absolute(word, folder)):
                yield from _expanded(word, folder)


def _viewed_by_git(git: Arguments, folder: str) -> Iterator[str]:
    """In `REVISION:PATH`, the path is from the root unless it starts with ./ or ../."""
    folder = os.path.join(folder, *git.values("-C"))
    for word in Arguments(git.operands[1:]).operands:
        _, colon, path = word.rpartition(":")
        is_rooted = colon and not path.startswith(("./", "../"))
        yield absolute(path, (is_rooted and repository_around(folder)) or folder)


def _expanded(pattern: str, folder: str) -> Iterator[str]:
    from glob import iglob

    return islice(iglob(absolute(pattern, folder)), _MOST_FILES + 1)
