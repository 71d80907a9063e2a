"""Sources, and the documents that are published to them."""

from typing import Any, NotRequired, TypedDict

from jarvis_core.rows.code import Code, Scan
from jarvis_core.rows.graph import Terms


class StatedLink(TypedDict):
    line: int
    relation: str
    inbound: bool
    target: str
    path: str | None  # the target as seen from the file's folder; None in another project


class UnreadStatus(TypedDict):
    line: int
    detail: str


class Classification(TypedDict):
    tier: str
    type: str
    kind: str


class Document(Classification):
    """What the reader makes of one memory file: a `jarvis.document`."""

    title: str
    name: str | None
    aliases: list[str]
    description: str
    topic: str
    status: str
    unread_status: UnreadStatus | None
    adr_number: str | None
    module: str | None
    refs: list[str]
    url: str | None
    verified: str | None
    verify_every: int | None
    guards: dict[str, list[str]]
    paths: list[str]
    extra: dict[str, Any]  # the frontmatter that Jarvis does not read
    links: list[StatedLink]
    body: str
    body_line: int
    reader: int


class Entry(TypedDict):
    """The change to one file. With only a path, it is a deletion."""

    path: str
    old_path: NotRequired[str]
    blob: NotRequired[str]
    document: NotRequired[Document]


class CommitFacts(TypedDict, total=False):
    """Empty for a plain folder."""

    commit: str
    author: str
    email: str
    authored_at: str | None
    committed_at: str | None
    rewritten: bool


class PublishStep(CommitFacts):
    changes: list[Entry]


class FileProblem(TypedDict):
    path: str
    line: int
    message: str


class Rejection(FileProblem):
    blob: str


class LeftOut(TypedDict):
    """A file that lies in a source and is not read, or a source that has many such."""

    path: str
    detail: str
    remedy: str


class Finish(TypedDict, total=False):
    """What the last call of a sync records about the source."""

    head: str
    folders: list[str]
    exclusions: list[str]
    accept: dict[str, list[str]]
    left_out: list[LeftOut]
    root_commit: str | None
    shared: bool
    reader: int
    rejected: list[Rejection]
    code: Code


class Publication(TypedDict):
    steps: list[PublishStep]
    finish: Finish


class Source(TypedDict):
    """A folder that was never synced has None for each column of its row."""

    kind: str | None
    name: str | None
    shared: bool | None
    person: str | None
    machine: str | None
    remote: str | None
    checkout: str | None
    root_commit: str | None
    branch: str | None
    branch_is_set: bool | None
    folders: list[str] | None
    exclusions: NotRequired[list[str] | None]
    accept: NotRequired[dict[str, list[str]] | None]
    left_out: NotRequired[list[LeftOut] | None]
    scan: NotRequired[Scan | None]
    head: str | None
    replayed: str | None
    unfinished: bool | None
    reread: bool | None
    reader: NotRequired[int | None]
    outdated: NotRequired[list[str]]  # the paths that an older reader has read since
    generation: int
    role: str
    tip_was_published: bool
    unchanged: int
    rejected: list[Rejection]
    vocabulary: Terms


class Manifest(TypedDict):
    files: dict[str, str]  # the blob id, by path
    deleted: list[str]


class SavedDrafts(TypedDict):
    warnings: list[FileProblem]


class Published(TypedDict):
    generation: int
    warnings: list[FileProblem]
