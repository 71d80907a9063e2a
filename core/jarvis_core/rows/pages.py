"""What each of the pages reads."""

from typing import Literal, NotRequired, TypedDict

from jarvis_core.rows.history import Authorship
from jarvis_core.rows.memories import Card, Found, Shown
from jarvis_core.rows.presence import Agent


class Change(Authorship):
    id: int
    project: str
    path: str
    change: str
    title: str
    kind: str
    tier: str
    status: str
    was: dict[str, str]  # the earlier path, title, tier or status, if it changed
    retires: list[str]
    # Only in the history of one memory.
    body: NotRequired[str]
    body_line: NotRequired[int]
    body_before: NotRequired[str]
    body_line_before: NotRequired[int]


class Changes(TypedDict):
    total: int
    changes: list[Change]


class Commit(Authorship, Changes):
    pass


class PlacedFinding(TypedDict):
    check: str
    severity: str
    project: str | None
    subject: str
    line: int | None
    detail: str
    remedy: str
    id: int | None  # None if the subject is not a memory
    title: str | None


class CheckCount(TypedDict):
    check: str
    severity: str
    count: int


class Findings(TypedDict):
    total: int
    checks: list[CheckCount]
    findings: list[PlacedFinding]


class FittedRule(TypedDict):
    id: int
    project: str
    title: str
    description: str
    module: str | None
    has_guards: bool
    private: bool
    stale: bool
    outdated: bool  # the code has moved on from it
    fit: Literal["whole", "shortened", "left_out"]


class StartupSize(TypedDict):
    rules: int
    shortened: int
    left_out: int
    bytes: int
    room: int  # the bytes that are left
    places: int  # for more rules


class Overview(TypedDict):
    rules: list[FittedRule]
    startup: StartupSize
    findings: Findings
    commits: list[Commit]
    agents: list[Agent]


class Entry(Found):
    id: int | str
    # Only from a search.
    score: NotRequired[float]
    snippet: NotRequired[str]
    imported: NotRequired[bool]


class Memories(TypedDict):
    topics: list[str]
    total: int | None  # a search is not counted
    has_more: bool
    memories: list[Entry]


class Neighbour(Card):
    id: int
    relations: NotRequired[list[str]]  # a successor has none


class Neighbours(TypedDict):
    total: int
    nodes: list[Neighbour]


class Counts(TypedDict):
    delivered: int
    read: int
    guarded: int


class Memory(TypedDict):
    memory: Shown
    deleted: bool
    private: bool
    revisions: int
    first_at: str | None
    successors: list[Neighbour]
    targets: dict[str, int]
    outbound: Neighbours
    inbound: Neighbours
    citations: int
    use: Counts


class Day(Counts):
    day: str


class Used(Counts):
    id: int
    path: str
    title: str
    tier: str
    retired: bool


class Use(TypedDict):
    sessions: int
    bytes_per_session: int
    most_bytes: int
    days: list[Day]
    totals: dict[str, int]  # the length of each list
    idle_guards: int
    most: int  # the highest count in the list
    memories: list[Used]
