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


class CheckIn(TypedDict):
    id: int
    peers_have_files: bool
    messages: list[int]
    text: str | None  # the waiting messages, ready for the agent


class Task(TypedDict):
    id: int
    task: str | None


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
