"""The agents at work, and the messages between them."""

from typing import NotRequired, TypedDict


class Agent(TypedDict):
    id: int
    session: str
    agent: str
    name: str
    person: str
    project: str
    module: str | None
    branch: str | None
    task: str | None
    files: list[str]
    started_at: str
    seen_at: str


class Inbox(TypedDict):
    messages: list[int]
    text: str | None  # the waiting messages, ready for the agent
    rules_version: NotRequired[str]  # a 0.1.0 spine has none


class CheckIn(Inbox):
    id: int
    peers_have_files: bool


class Task(TypedDict):
    id: int
    task: str | None


class Unsaved(TypedDict):
    since: str | None
    seconds: float | None


class SentMessage(TypedDict):
    id: int
    recipients: list[int]


Message = TypedDict(
    "Message",
    {
        "id": int,
        "from": str,
        "text": str,
        "at": str,
        "recipients": list[int],
        "waiting": list[int],
        "teammate": NotRequired[bool],
    },
)
