"""Findings that a team has accepted."""

from typing import TypedDict


class Acceptance(TypedDict):
    """One check's entry under `[accept]` in .jarvis.toml."""

    project: str
    check: str
    accepted: int
    unmatched: list[str]
    problem: str | None
