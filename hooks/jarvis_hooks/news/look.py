"""A look: the background process that asks the spine for news, between two prompts."""

import contextlib
import os
import signal
import sys
from pathlib import Path

from jarvis_core import settings, tie
from jarvis_core.client import Client, connect
from jarvis_core.errors import JarvisError
from jarvis_core.project import Checkout
from jarvis_core.usage import sending
from jarvis_hooks.news import fetching
from jarvis_hooks.news.mailbox import Mailbox
from jarvis_hooks.offline.projects import Project
from jarvis_hooks.presence import told
from jarvis_hooks.recalling import refresh

_SECONDS = 45  # so that a hung spine piles up no processes


def look(client: Client, mailbox: Mailbox) -> None:
    if not (checkout := Checkout.around(Path(mailbox.project.root))):
        return
    who = {"project": mailbox.project.name, "session": mailbox.session}
    fetched = fetching.fetch(client, mailbox, checkout, lambda: client.call("heartbeat", **who))
    fetching.leave(mailbox, fetched)


def main(root: str, project: str, session: str) -> None:
    signal.alarm(_SECONDS)
    os.nice(10)
    tie.enter(root)
    # Startup announces an outage, and the next look tries again.
    with contextlib.suppress(JarvisError):
        client = connect(revive=False)
        with contextlib.suppress(JarvisError):
            look(client, Mailbox(Project(root, project), session))
        refresh.keep_fresh(client, project)
        sending.send(client)
    told.forget_old(settings.in_home("news"))


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except Exception as error:
        from jarvis_hooks import failures

        failures.record("post-tool-use", error)
