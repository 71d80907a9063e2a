"""Hands a session what was fetched for it, once.

Hooks run in parallel, and beside a look, so what was fetched may have been printed meanwhile. A
delivery is recorded only after it is printed: a crash may repeat one, and never loses one.
"""

from __future__ import annotations

from jarvis_core.usage import tally
from jarvis_hooks.news.mailbox import Mailbox
from jarvis_hooks.offline.wire import wire_size

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypedDict

    from jarvis_core.rows.presence import Inbox
    from jarvis_core.rows.startup import RuleNews, Section

    class Fetched(TypedDict):
        inbox: Inbox
        news: RuleNews | None
        since: str | None  # the version of the rules that `news` starts from


MOST_BYTES = 9300
_REMEMBERED_MESSAGES = 200  # two full inboxes


class Delivery:
    """Print `text`, and then call `confirm`, even if the text is empty."""

    def __init__(self, mailbox: Mailbox, fetched: Fetched | None, beside: str = "") -> None:
        """`beside` is what else the hook prints. News that does not fit there is fetched again."""
        self.text = ""
        self.messages: list[int] = []
        self.rules: list[Section] = []  # those that the text states
        self._mailbox = mailbox
        self._news: RuleNews | None = None
        self._has_turn = bool(fetched) and mailbox.lock()
        if not (fetched and self._has_turn):
            return
        known = mailbox.read("rules")
        news, inbox, room = fetched["news"], fetched["inbox"], MOST_BYTES - wire_size(beside)
        is_next = fetched["since"] == (known and known["version"])
        if news and is_next and wire_size(text := news["text"] or "") <= room:
            self._news, self.text, self.rules = news, text, news["sections"]
        both = "\n".join(filter(None, (self.text, inbox["text"])))
        if not mailbox.repeats(inbox["messages"]) and wire_size(both) <= room:
            self.text, self.messages = both, inbox["messages"]

    def confirm(self) -> None:
        if not self._has_turn:
            return
        mailbox = self._mailbox
        if self.messages:
            shown = [*(mailbox.read("shown") or ()), *self.messages]
            mailbox.write("shown", shown[-_REMEMBERED_MESSAGES:])
        if self._news:
            mailbox.write("rules", self._news["known"])
        mailbox.clear("waiting")
        mailbox.unlock()
        if self.text:
            rules = (each for each in self.rules if each["kind"] == "rule")
            paths = [rule.get("path") or rule["label"] for rule in rules]
            project = mailbox.project.name
            tally.record(project, "delivered", paths, session=mailbox.session, text=self.text)
