"""The shapes of the tools' answers. As in the read-only server, a field's type makes it safe."""

from jarvis_mcp.results import Label, Line, Prose, Shape


class Reply(Shape):
    messages: str | None = None  # the spine has marked each as its sender's
    note: str | None = None

    def add_note(self, *sentences: str) -> None:
        self.note = " ".join(filter(None, [self.note, *sentences])) or None


class SavedNote(Reply):
    change: str  # added, updated, unchanged or queued
    key: Label | None = None
    id: Line | None = None  # for the read-only server's `fetch`


class Handoff(Reply):
    change: str  # saved, queued or unchanged
    handoff: Prose | None = None
    person: Label | None = None
    module: Label | None = None
    branch: Label | None = None
    shared: bool | None = None
    updated_at: str | None = None


class Task(Reply):
    id: int
    task: str | None = None


class Agent(Shape):
    id: int
    you: bool = False
    agent: Label
    name: Label
    module: Label | None = None
    branch: Label | None = None
    task: Prose | None = None
    files: list[Line]
    seen_at: str


class Agents(Reply):
    agents: list[Agent]


class Sent(Reply):
    id: int
    recipients: list[int]
