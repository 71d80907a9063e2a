"""Goes through a folder, within the time that a line is allowed."""

import os
from collections import deque
from collections.abc import Callable, Iterator

from jarvis_hooks.guarding.call import Call

# These folders are huge, and tools fill them. They come last, and only their first entries count.
_GENERATED = frozenset((".git", "node_modules", ".venv", "venv", ".tox", ".next", ".terraform"))
_MOST_GENERATED = 2000


def walk(
    call: Call,
    start: str,
    is_wanted: Callable[[str], bool] = lambda _: True,
    enters: Callable[[str], bool] = lambda _: True,
) -> Iterator[str]:
    """The paths below `start`, relative to it, nearest first. Links are not followed.

    An unwanted folder is skipped with all that is in it. `enters` is asked about a folder after
    that folder has been yielded.
    """
    top = os.path.normpath(call.path(start))
    ordinary, generated = deque([""]), deque[str]()
    generated_left = _MOST_GENERATED
    while waiting := ordinary or generated:
        prefix = waiting.popleft()
        for entry in _entries(f"{top}/{prefix}"):
            generated_left -= waiting is generated
            if generated_left < 0 or not call.disk.may_look(top):
                return
            if is_wanted(name := prefix + entry.name):
                yield name
                if entry.is_dir(follow_symlinks=False) and enters(name):
                    (generated if entry.name in _GENERATED else waiting).append(f"{name}/")


def _entries(folder: str) -> Iterator[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            yield from entries
    except OSError:  # the real program would not get in either
        return
