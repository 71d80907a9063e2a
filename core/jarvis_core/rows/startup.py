"""What an agent starts with, and so what a snapshot holds."""

from typing import Literal, NotRequired, TypedDict


class Section(TypedDict):
    # A hook adds "manner".
    kind: Literal["opening", "rule", "overflow", "warning", "news", "work", "manner"]
    text: str
    # Only for a rule that its file states in full: one of the project's own that is not stale.
    path: NotRequired[str]
    blob: NotRequired[str]
    label: NotRequired[str]  # for any other rule: its path, after "@project/" if it is another's
    # Only for a warning: the path or label of its rule, and the sentence that the rule's card has.
    about: NotRequired[str]
    warning: NotRequired[str]
    offer: NotRequired[bool]  # the line that offers a first handoff


class Guard(TypedDict):
    decision: str
    # "commands" or "paths". A spine says "some_commands" or "some_paths" for a narrowed guard,
    # which a 0.1.0 client then leaves alone, where it would enforce it too widely.
    on: str
    glob: str
    title: str
    path: str
    advice: NotRequired[str]  # the rule's own words on what to do instead
    on_branches: NotRequired[list[str]]
    except_commands: NotRequired[list[str]]
    except_paths: NotRequired[list[str]]
    released_in: NotRequired[list[str]]


class KnownRule(TypedDict):
    id: int | None  # None for a rule that was read from git, whose digest is its blob
    path: str
    digest: str


class KnownRules(TypedDict):
    version: str
    rules: list[KnownRule]


class RuleNews(TypedDict):
    known: KnownRules  # what a session knows once it has read the text
    text: str | None
    sections: list[Section]  # the rules that the text states


class Startup(TypedDict):
    text: str
    sections: NotRequired[list[Section]]  # the text in its parts; a 0.1.0 spine has none
    rules: int
    shortened: int
    left_out: int
    skipped: NotRequired[int]
    guards: list[Guard]
    known: NotRequired[KnownRules]  # only from a spine that is newer than 0.1.0
    cues_stamp: NotRequired[str]  # the `stamp` of `file_cues`, which spares a hook that call
