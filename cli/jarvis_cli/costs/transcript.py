"""One transcript: a file of JSON lines, which its agent may be writing at this moment."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple


class Tokens(NamedTuple):
    input: int = 0  # neither read from the cache nor written to it
    output: int = 0
    cache_read: int = 0
    cache_write: int = 0

    @classmethod
    def of(cls, usage: dict[str, Any], *keys: str) -> "Tokens":
        """`keys` are the agent's names for the four counts."""
        counts = [usage.get(key) or 0 for key in keys]
        if not all(isinstance(each, int) and each >= 0 for each in counts):
            raise TypeError("not a count")
        return cls(*counts)

    def less_cache(self) -> "Tokens":
        """For an agent whose input count includes the cache's."""
        return self._replace(input=max(self.input - self.cache_read - self.cache_write, 0))


class Transcript:
    """Each agent's subclass knows where its files are, and what their lines mean."""

    agent: str
    signs: tuple[bytes, ...]  # a line with none of these says nothing of cost, and is not parsed

    def __init__(self, path: Path) -> None:
        self.path = path
        self.session = path.stem  # a subagent's transcript has its parent's
        self.folder: str | None = None  # where the agent started
        # An agent repeats a message on several lines, and the last has the final counts.
        self.messages: dict[str, Tokens] = {}
        self.usd: float | None = None
        self.damaged_lines = 0

    def identify(self) -> None:
        """Sets `session` and `folder`, and reads little for that."""
        raise NotImplementedError

    def take(self, line: dict[str, Any]) -> None:
        raise NotImplementedError

    def read(self) -> None:
        for line in self.lines(*self.signs):
            try:
                self.take(line)
            except (KeyError, TypeError, AttributeError):
                self.damaged_lines += 1

    def lines(self, *signs: bytes) -> Iterator[dict[str, Any]]:
        with self.path.open("rb") as file:
            for raw in (each for each in file if any(sign in each for sign in signs)):
                try:
                    line = json.loads(raw.decode("utf-8-sig", errors="replace"))
                except (ValueError, RecursionError):
                    self.damaged_lines += raw.endswith(b"\n")  # a cut last line is normal
                    continue
                if isinstance(line, dict):
                    yield line

    def first(self, sign: bytes) -> dict[str, Any]:
        found = next(self.lines(sign), {})
        self.damaged_lines = 0  # `read` counts them
        return found
