"""Memories as recall hands them over."""

from typing import Literal, NotRequired, TypedDict

from jarvis_core.rows.memories import Found


class Replaced(TypedDict):
    path: str
    title: str


class Recalled(Found):
    id: int | str
    because: NotRequired[Literal["prompt", "failure", "path", "cited"]]
    sentence: str
    version: str
    replaces: Replaced | None  # the retired memory that matched
