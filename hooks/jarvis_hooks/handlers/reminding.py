"""Recalls memories for an event, and counts those that are handed over."""

from __future__ import annotations

import contextlib
from collections.abc import Callable

from jarvis_core.errors import JarvisError
from jarvis_core.light_typing import TYPE_CHECKING
from jarvis_core.usage import tally
from jarvis_hooks.dialects.event import session_of
from jarvis_hooks.handlers import deadline
from jarvis_hooks.handlers.visit import Visit
from jarvis_hooks.recalling import by_words, level, wording
from jarvis_hooks.recalling.given import Given, name_of

if TYPE_CHECKING:
    from jarvis_hooks.dialects.shapes import Event
    from jarvis_hooks.recalling.at_files import Matched

SECONDS = 0.8  # for all of a hook's calls to the spine, so that it ends within a second


def at_words(
    visit: Visit, given: Given, because: by_words.Occasion, words: str
) -> Callable[[], str]:
    """Asks the spine, and returns a function that waits for the memories and hands them over.

    Startup announces an outage, and `doctor` a spine without recall. Here both mean silence.
    """
    project, checkout = visit.project, visit.checkout
    is_wanted = words.strip() and level.at_words(project.root)
    if not is_wanted or project.mismatch == "unrelated":
        return lambda: ""
    answer = deadline.begin(
        SECONDS,
        lambda client: by_words.ask(client, project.name, checkout, given, because, words),
        in_all=True,
    )

    def hand_over() -> str:
        from jarvis_hooks.recalling import native  # while the spine is at work

        with contextlib.suppress(JarvisError, OSError):
            if found := answer():
                own = [each["path"] for each in found if each["project"] == project.name]
                native.note(visit.dialect, visit.event, project, own, given)
                return _counted(visit, by_words.hand_over(found, project.name, given))
        return ""

    return hand_over


def after_tool(
    event: Event, agent: str, given: Given, matched: Matched | None, failure: str
) -> str:
    from jarvis_hooks.recalling import by_file, native

    if not (visit := Visit.of(event, agent)):
        return ""
    texts = []
    if matched:
        project, index, matches = matched
        start = name_of(project.name, "")
        own = [each.name.removeprefix(start) for each in matches if each.name.startswith(start)]
        with contextlib.suppress(OSError):
            native.note(visit.dialect, event, project, own, given)
            handed = by_file.hand_over(matches, index, project.root, visit.project.name, given)
            texts.append(_counted(visit, handed))
    texts.append(at_words(visit, given, "failure", failure)())
    return "\n".join(filter(None, texts))


def _counted(visit: Visit, handed: wording.Handed) -> str:
    if handed.text:
        home, session = visit.project.name, session_of(visit.event)
        paths = [wording.target(each, home) for each in handed.memories]
        tally.record(home, "delivered", paths, session=session, text=handed.text)
    return handed.text
