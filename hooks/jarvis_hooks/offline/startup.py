"""What `api.startup` answers, and so what a snapshot holds."""

import json
from typing import Literal, NotRequired, TypedDict


class Section(TypedDict):
    kind: Literal["opening", "rule", "overflow", "news", "work"]
    text: str
    # Only for a rule whose file says all that there is to say: the project's own, and not stale.
    path: NotRequired[str]
    blob: NotRequired[str]


class Startup(TypedDict):
    text: str
    sections: NotRequired[list[Section]]  # the text in its parts; a 0.1.0 spine has none
    rules: int
    shortened: int
    left_out: int
    skipped: NotRequired[int]
    guards: list[dict[str, str]]


def wire_size(text: str) -> int:
    """The bytes that a text takes up inside the hook's JSON envelope."""
    return len(json.dumps(text, ensure_ascii=False).encode(errors="replace")) - 2
