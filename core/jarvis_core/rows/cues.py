"""Recalled memories, and the globs and record numbers by which a file recalls them."""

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
    body: NotRequired[str | None]  # of a scoped memory that is short enough to come in full
    only_on: NotRequired[list[str] | None]  # the branches of a note that is not merged yet


class Cue(TypedDict):
    """The globs and the number of one memory, and that memory or its successor."""

    path: str
    paths: list[str]
    number: str | None
    aliases: list[str]
    memory: Recalled


class Cues(TypedDict):
    stamp: str
    cues: list[Cue] | None
