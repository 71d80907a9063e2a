"""Asks the spine what a session has not heard yet, and updates this machine's guards."""

from __future__ import annotations

import contextlib
from collections.abc import Callable

from jarvis_core import module
from jarvis_core.client import Client
from jarvis_core.errors import NotAllowedError, OutdatedError
from jarvis_core.light_typing import TYPE_CHECKING
from jarvis_core.project import Checkout
from jarvis_hooks.news.mailbox import Mailbox

if TYPE_CHECKING:
    from jarvis_core.rows.presence import Inbox
    from jarvis_core.rows.startup import KnownRule, Startup
    from jarvis_hooks.news.delivery import Fetched


def begin(mailbox: Mailbox, startup: Startup | None) -> None:
    """Records the rules that a session starts with. `startup` is None if it could not be loaded."""
    from_git: list[KnownRule] = [
        {"id": None, "path": each["path"], "digest": each["blob"]}
        for each in (startup.get("sections", ()) if startup else ())
        if "path" in each
    ]
    if startup and "known" in startup:
        mailbox.write("rules", startup["known"])
    elif startup and "sections" not in startup:  # a 0.1.0 spine does not say which rules it gave
        mailbox.write("rules", None)
    else:
        mailbox.write("rules", {"version": None, "rules": from_git})


def fetch(
    client: Client, mailbox: Mailbox, checkout: Checkout, check_in: Callable[[], Inbox]
) -> Fetched:
    """While the rules are as the session knows them, `check_in` is the only call."""
    known = mailbox.read("rules")
    since = known and known["version"]
    inbox: Inbox = {"messages": [], "text": None}
    try:
        inbox = _unprinted(client, mailbox, check_in)
        version = inbox.get("rules_version")
    except NotAllowedError:  # a reader's agent has no presence, so it asks for the rules each time
        version = "unknown"
    news = None
    if version and version != since and mailbox.project.mismatch != "unrelated":
        project, in_use = mailbox.project.name, module.in_use(checkout)
        with contextlib.suppress(OutdatedError):
            rules = known and known["rules"]
            found = client.call("rule_news", project=project, known=rules, module=in_use)
            if (version := found["known"]["version"]) != since:
                _refresh_guards(client, project, in_use, version)
                news = found
    return {"inbox": inbox, "news": news, "since": since}


def leave(mailbox: Mailbox, fetched: Fetched) -> None:
    """Leaves it for the hook after the next tool call."""
    if fetched["inbox"]["messages"] or fetched["news"]:
        mailbox.write("waiting", fetched)


def acknowledge(client: Client, mailbox: Mailbox, messages: list[int]) -> None:
    project, session = mailbox.project.name, mailbox.session
    client.call("acknowledge", project=project, session=session, messages=messages)


def _unprinted(client: Client, mailbox: Mailbox, check_in: Callable[[], Inbox]) -> Inbox:
    inbox = check_in()
    if printed := mailbox.repeats(inbox["messages"]):
        acknowledge(client, mailbox, printed)
        return check_in()
    return inbox


def _refresh_guards(client: Client, project: str, in_use: str | None, version: str) -> None:
    from jarvis_hooks.offline import snapshot

    kept = snapshot.load(project, in_use)
    if not (kept and "known" in kept[0] and kept[0]["known"]["version"] == version):
        snapshot.save(project, client.call("startup", project=project, module=in_use), in_use)
