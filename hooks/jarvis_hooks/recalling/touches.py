"""The files that a tool call has read, edited or created."""

from __future__ import annotations

import os
from itertools import islice

from jarvis_hooks.guarding.arguments import Arguments
from jarvis_hooks.guarding.paths import absolute, is_glob, last_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from jarvis_hooks.guarding.ledger import Ledger

# Programs that show the files among their operands. A search only passes through a file.
VIEWERS = frozenset(
    (
        *("cat", "bat", "tac", "nl", "head", "tail", "less", "more", "sed", "awk", "gawk"),
        *("jq", "yq", "get-content", "gc", "type"),
    )
)
_MOST_FILES = 30  # a call that touches more is a sweep, in which no single file matters


def of(actions: Ledger) -> list[str]:
    """Each file's real path."""
    named = [path for path, is_removed in actions.files if not is_removed]
    files = dict.fromkeys([*named, *filter(os.path.isfile, _viewed(actions))])
    if len(files) > _MOST_FILES:
        return []
    return list(dict.fromkeys(os.path.realpath(each) for each in files if not os.path.isdir(each)))


def _viewed(actions: Ledger) -> Iterator[str]:
    for words, folder, _ in actions.commands:
        if words and last_name(words[0]).lower() in VIEWERS:
            # A script or an option's value names no file, so those need not be told apart.
            for word in Arguments(words[1:]).operands:
                yield absolute(word, folder)
                if is_glob(word) and not os.path.exists(absolute(word, folder)):
                    yield from _expanded(word, folder)


def _expanded(pattern: str, folder: str) -> Iterator[str]:
    from glob import iglob

    return islice(iglob(absolute(pattern, folder)), _MOST_FILES + 1)
