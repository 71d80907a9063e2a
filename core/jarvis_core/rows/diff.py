"""What a branch changes for agents."""

from typing import Literal, TypedDict

from jarvis_core.rows.memories import Card, Finding, Listed


class Version(Card):
    id: int | None  # None for a memory that the branch adds
    guards: dict[str, list[str]]


class Change(TypedDict):
    path: str
    change: Literal["added", "deleted", "retired", "loosened", "updated", "renamed"]
    before: Version | None
    after: Version | None
    loosens: bool  # whether something that held now holds less firmly, or not at all
    reasons: list[str]
    related: list[Listed]


class Tie(TypedDict):
    """Why a memory governs a file that the branch touches."""

    file: str
    because: str
    anchor: str | None  # as the memory writes it


class Bearing(TypedDict):
    memory: Listed
    ties: list[Tie]
    guards: dict[str, list[str]]


class Compared(TypedDict):
    changes: list[Change]
    findings: list[Finding]
    bearing: list[Bearing]
    is_import: bool  # too many memories are new for each to get its related ones
