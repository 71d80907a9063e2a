"""Revisions and blame."""

from typing import NotRequired, TypedDict


class Authorship(TypedDict):
    author: str
    commit: str | None
    at: str


class BlamedLine(Authorship):
    line: int
    text: str
    email: str | None
    publisher: str


class Revision(Authorship):
    id: int
    path: str
    old_path: str | None
    change: str
    title: str
    kind: str
    tier: str
    status: str
    email: str | None
    publisher: str


class Change(Authorship):
    """A revision with what it changed, and the memory's standing today."""

    id: int
    project: str
    path: str
    change: str
    title: str
    kind: str
    status: str
    stale: bool
    warning: NotRequired[str]
    was: dict[str, str]
    retires: list[str]
    lines: list[str]


class History(TypedDict):
    changes: list[Change]
    blame: list[BlamedLine]


class Redaction(TypedDict):
    changed: dict[str, int]  # the number of rows, by table
