"""News for an agent that works without a prompt. This never waits for the spine.

A hook starts a look in the background, and a later hook prints what that look has fetched.
"""

from __future__ import annotations

from jarvis_hooks.dialects.event import session_of
from jarvis_hooks.news.mailbox import Mailbox

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from jarvis_core.rows.startup import Section
    from jarvis_hooks.dialects.shapes import Event
    from jarvis_hooks.news.delivery import Fetched
    from jarvis_hooks.offline.projects import Project

_LOOK_EVERY_SECONDS = 15


class WaitingNews:
    def __init__(self, event: Event, project: Project, *, is_subagent: bool) -> None:
        """A subagent is told no news, because it would keep it from the session's own agent."""
        self._mailbox = Mailbox(project, session) if (session := session_of(event)) else None
        self._fetched: Fetched | None = None
        if self._mailbox and not is_subagent:
            self._fetched = self._mailbox.read("waiting")

    @property
    def rules(self) -> list[Section]:
        """Those that this hook or a later one will tell."""
        news = self._fetched["news"] if self._fetched else None
        return news["sections"] if news else []

    def tell(self, say: Callable[[str], None], text: str) -> None:
        """Says the hook's own `text`, after any news that fits beside it."""
        news = None
        if self._mailbox and self._fetched:
            from jarvis_hooks.news.delivery import Delivery

            news = Delivery(self._mailbox, self._fetched, beside=text)
        if whole := "\n".join(filter(None, (news.text if news else "", text))):
            say(whole)
        if news:
            news.confirm()
        if self._mailbox:
            _look(self._mailbox, at_once=bool(news and news.messages))


def _look(mailbox: Mailbox, *, at_once: bool) -> None:
    """Starts a look if one is due. After a message it is due `at_once`, to tell the spine."""
    age = mailbox.age("looked")
    if not at_once and age is not None and 0 <= age < _LOOK_EVERY_SECONDS:
        return
    if mailbox.age("rules") is None:  # the session began without a spine
        return
    from jarvis_hooks import background

    try:
        mailbox.touch("looked")
        background.start("jarvis_hooks.news.look", *mailbox.project, mailbox.session)
    except OSError:
        return
