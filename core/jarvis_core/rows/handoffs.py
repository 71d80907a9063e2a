"""Handoffs and claims."""

from typing import NotRequired, TypedDict


class Done(TypedDict):
    date: str
    text: str


class Decision(Done):
    reason: str | None


class LoggedCommit(TypedDict):
    commit: str
    subject: str


class Work(TypedDict):
    commits: list[LoggedCommit]
    files: list[str]


class UnloggedWork(Work):
    session: str
    at: str


class EndedItem(TypedDict):
    section: str
    text: str
    work: Work | None
    date: str
    ended_at: str


Folded = TypedDict("Folded", {"count": int, "from": str, "to": str})


class Claim(TypedDict):
    by: str
    holder: str
    until: str


class TakenClaim(TypedDict):
    by: str
    module: str | None
    until: str


class Handoff(TypedDict):
    person: str | None
    module: str | None
    branch: NotRequired[str | None]  # a 0.1.0 spine knows no branches
    copied_from: NotRequired[str | None]
    shared: bool
    teammate: NotRequired[bool]  # a 0.1.0 spine does not say
    updated_at: str | None
    now: str
    next: str
    running: str
    done: list[Done]
    decisions: list[Decision]
    questions: list[str]
    unlogged: list[UnloggedWork]
    folded: Folded | None
    claim: Claim | None
    history: NotRequired[list[EndedItem]]
    later_branch: NotRequired[str | None]


class SavedHandoff(Handoff):
    shared_branches: NotRequired[list[str]]


class PrunedHandoff(Handoff):
    pruned: int
