"""The most that Jarvis reads of each input, and the one function that reads up to a limit.

docs/security.md lists them all. The guard hook imports this module, so it imports nothing slow.
"""

from __future__ import annotations

import os

from jarvis_core.errors import TooLargeError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_KIB, _MIB, _GIB = 1 << 10, 1 << 20, 1 << 30


class Limit:
    def __init__(self, what: str, size: int, remedy: str) -> None:
        self.what, self.size, self.remedy = what, size, remedy

    def __str__(self) -> str:
        units = {"GiB": _GIB, "MiB": _MIB, "KiB": _KIB, "bytes": 1}
        return next(f"{self.size // n} {unit}" for unit, n in units.items() if self.size % n == 0)

    def check(self, size: int, place: object) -> None:
        if size > self.size:
            raise TooLargeError(
                f"{place} is over the limit of {self} for {self.what}.", self.remedy
            )

    def read(self, read: Callable[[int], bytes], place: object) -> bytes:
        """`read` is a buffered file's `read` or `readline`. An endless input is refused too."""
        data = read(self.size + 1)
        self.check(len(data), place)
        return data

    def read_file(self, path: str | os.PathLike[str]) -> bytes:
        with open(path, "rb") as file:  # noqa: PTH123 - pathlib is slow to import
            # Python sets aside all that is asked for, which takes longer than reading a small file.
            data = file.read(first := min(self.size + 1, 32 * _KIB))
            if len(data) == first:
                data += file.read(self.size + 1 - first)
        self.check(len(data), os.fspath(path))
        return data


_SHORTEN = "Shorten it, or check that it is the right one."

TEXT = Limit("a memory, a workflow, a file of a pack or skill, or text to save", _MIB, _SHORTEN)
FRONTMATTER = Limit("a memory's frontmatter", 64 * _KIB, _SHORTEN)
TOKEN = Limit("a token", 64 * _KIB, "Give the token alone, on one line.")
SECRETS = Limit("secrets to redact", _MIB, "Give them in several runs.")
PROJECT_FILE = Limit("a project file", _MIB, "Name folders in it, not each file.")
SETTINGS = Limit("a settings file", 16 * _MIB, _SHORTEN)
GIT_HOOK = Limit("a git hook", 128 * _MIB, "Move it away, and call it from a short script.")
PUSHED_REFS = Limit("the refs of one push", 64 * _MIB, "Push fewer at a time.")
EVENT = Limit("an agent's hook event", 64 * _MIB, "Do the work in smaller parts.")
LOOKED_AT = Limit("any other file that a hook looks at", 64 * _MIB, _SHORTEN)
GRAPH = Limit("a graph file", _GIB, "Import it in parts, the nodes first.")
GRAPH_LINE = Limit("a line of a graph file", 16 * _MIB, "Write one object a line.")
BACKUP_MANIFEST = Limit("a backup's manifest", 16 * _MIB, "Nothing was changed.")
BACKUP_ROW = Limit("a row of a backup", 128 * _MIB, "Nothing was changed.")
MCP_LINE = Limit("an MCP message on standard input", 16 * _MIB, "Send one message a line.")
MCP_BODY = Limit("an MCP request over HTTP", 64 * _KIB, _SHORTEN)
CLIENT_DOCUMENT = Limit("an OAuth client's metadata document", 16 * _KIB, "Tell its makers.")

GRAPH_LINES = 10_000_000
GUARD_SECONDS = 5  # to judge a long command; an agent goes ahead when its hook takes 10
