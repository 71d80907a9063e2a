"""News for an agent that works without a prompt. This never waits for the spine.

A hook starts a look in the background, and a later hook prints what that look has fetched.
"""

from __future__ import annotations

from jarvis_hooks import background
from jarvis_hooks.news.mailbox import Mailbox

TYPE_CHECKING = False
if TYPE_CHECKING:
    from jarvis_hooks.news.delivery import Delivery

_LOOK_EVERY_SECONDS = 15


def waiting(mailbox: Mailbox) -> Delivery | None:
    """Only for the session's own agent. A subagent would keep the text from its parent."""
    if mailbox.age("waiting") is None:
        return None
    from jarvis_hooks.news.delivery import Delivery

    return Delivery(mailbox, mailbox.read("waiting"))


def look(mailbox: Mailbox, *, at_once: bool = False) -> None:
    """Starts a look if one is due. After a delivery it is due `at_once`, to tell the spine."""
    age = mailbox.age("looked")
    if not at_once and age is not None and 0 <= age < _LOOK_EVERY_SECONDS:
        return
    if mailbox.age("rules") is None:  # the session began without a spine
        return
    try:
        mailbox.touch("looked")
        background.start("jarvis_hooks.news.look", *mailbox.project, mailbox.session)
    except OSError:
        return
