"""Notes."""

from typing import NotRequired, TypedDict


class NewNote(TypedDict, total=False):
    """A note as `api.save_notes` takes it."""

    text: str
    key: str | None
    kind: str | None
    refs: list[str]
    module: str | None
    branch: str | None
    at: str | None
    story_of: str | None
    title: str | None
    reason: str | None
    files: list[str] | None  # paths from the repository's root


class NoteVersion(TypedDict):
    kind: str
    text: str
    author: str
    at: str
    teammate: NotRequired[bool]  # a 0.1.0 spine does not say, and has none of the next three
    title: NotRequired[str | None]
    reason: NotRequired[str | None]
    files: NotRequired[list[str]]


class PromotedTo(TypedDict):
    path: str
    status: str
    stale: bool
    warning: str | None


class Retirement(TypedDict):
    by: str
    at: str
    warning: str


class Note(NoteVersion):
    key: str
    refs: list[str]
    module: str | None
    branches: list[str]
    story_of: NotRequired[str | None]
    promoted_to: NotRequired[PromotedTo | None]
    retired: NotRequired[Retirement | None]


class SavedNote(Note):
    change: str


class NoteWithHistory(Note):
    project: str
    history: list[NoteVersion]
    story: NotRequired[Note | None]
