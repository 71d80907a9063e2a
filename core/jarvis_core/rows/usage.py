"""How much the memories were used."""

from typing import TypedDict


class Usage(TypedDict):
    path: str  # after "@project/" if the memory is another project's
    title: str
    tier: str
    retired: bool
    delivered: int
    read: int
    guarded: int


class Stats(TypedDict):
    since: str
    memories: list[Usage]  # the most used first
    sessions: int
    bytes_per_session: int
    most_bytes: int  # in one session
