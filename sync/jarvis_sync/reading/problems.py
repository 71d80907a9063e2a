"""What can be wrong with a file, and where."""

from collections.abc import Iterable
from difflib import get_close_matches
from typing import NamedTuple


class Problem(NamedTuple):
    path: str
    line: int
    message: str

    def __str__(self) -> str:
        return f"{self.path}:{self.line}: {self.message}"


class RejectedError(Exception):
    """The file cannot be stored as it is."""

    def __init__(self, line: int, message: str) -> None:
        super().__init__(f"line {line}: {message}")
        self.line = line
        self.message = message


def nearest(word: str, choices: Iterable[str], likeness: float = 0.0) -> str | None:
    return next(iter(get_close_matches(word[:100], list(choices), 1, likeness)), None)


def quoted(value: str) -> str:
    """A value from a file, short enough to repeat in a message."""
    return f'"{value[:60]}…"' if len(value) > 60 else f'"{value}"'
