"""Asks the spine which memories and notes a prompt or an error text calls for."""

from __future__ import annotations

from jarvis_core import module, worktree
from jarvis_core.light_typing import TYPE_CHECKING, Literal
from jarvis_hooks.recalling import wording
from jarvis_hooks.recalling.given import Given, name_of, version_of
from jarvis_hooks.recalling.wording import Handed

if TYPE_CHECKING:
    from jarvis_core.client import Client
    from jarvis_core.project import Checkout
    from jarvis_core.rows.cues import Recalled

Occasion = Literal["prompt", "failure"]

_END_CHARACTERS = 10_000  # the spine reads this much of each end
_MOST_PATHS = 100


def ask(
    client: Client,
    project: str,
    checkout: Checkout | None,
    given: Given,
    because: Occasion,
    words: str,
) -> list[Recalled]:
    if len(words) > 2 * _END_CHARACTERS:
        words = f"{words[:_END_CHARACTERS]}\n{words[-_END_CHARACTERS:]}"
    # JSON can hold a NUL and half of a surrogate pair, and Postgres cannot.
    text = words.strip().replace("\0", " ").encode(errors="replace").decode()
    return client.call(
        "recall",
        project=project,
        words=text,
        because=because,
        module=checkout and module.in_use(checkout),
        branch=checkout and worktree.branch(checkout),
        loaded=given.paths("loaded", project)[:_MOST_PATHS],
        related=given.paths("related", project)[-_MOST_PATHS:],
    )


def hand_over(found: list[Recalled], project: str, given: Given) -> Handed:
    """Those that the context has not had. Worse matches never take their places."""
    with given:
        fresh = [each for each in found if not (given.has(*_entry(each)) or given.has_listed(each))]
        handed = wording.at_words(fresh, project)
        given.add("given", map(_entry, handed.memories))
        at_prompt = (each for each in handed.memories if each["because"] == "prompt")
        given.add("prompted", (_entry(each)[:1] for each in at_prompt))
    return handed


def _entry(memory: Recalled) -> tuple[str, str]:
    return name_of(memory["project"], memory["path"]), version_of(memory)
