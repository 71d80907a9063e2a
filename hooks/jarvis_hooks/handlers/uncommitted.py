"""Tells the spine of a session's uncommitted files, after the prompt hook has answered.

In a large worktree, `git status` takes longer than the rest of the hook, and only other agents need
its result. The session's mailbox keeps the list, and each check-in at a prompt sends it again.
"""

import contextlib
import os
import sys
from pathlib import Path

from jarvis_core import tie
from jarvis_core.client import Client
from jarvis_core.errors import JarvisError
from jarvis_core.project import Checkout
from jarvis_hooks import background
from jarvis_hooks.handlers.deadline import with_spine
from jarvis_hooks.news.mailbox import Mailbox
from jarvis_hooks.offline.projects import Project
from jarvis_hooks.presence import attendance

_SECONDS = 10  # for git, and for the spine


def report(mailbox: Mailbox, checkout: Checkout, agent: str) -> None:
    if mailbox.age("files") is None:
        mailbox.write("files", None)
    with contextlib.suppress(OSError):
        background.fork(lambda: _compare(mailbox, checkout, agent))


def _compare(mailbox: Mailbox, checkout: Checkout, agent: str) -> None:
    os.nice(10)
    from jarvis_hooks.presence import work

    files = work.changed_files(checkout, _SECONDS)
    has_ended = mailbox.age("files") is None
    if files is None or has_ended or files[: attendance.MOST_FILES] == mailbox.read("files"):
        return
    mailbox.write("files", files[: attendance.MOST_FILES])
    # The copy of a process that had threads cannot safely use the network.
    background.become(__name__, *mailbox.project, mailbox.session, agent)


def main(root: str, project: str, session: str, agent: str) -> None:
    def send(client: Client) -> None:
        files = Mailbox(Project(root, project), session).read("files")
        # Without a list the session has ended meanwhile, and a check-in would open it again.
        if checkout and files is not None:
            attendance.check_in(client, checkout, project, session, agent, files)

    tie.enter(root)
    checkout = Checkout.around(Path(root))
    with contextlib.suppress(JarvisError):
        with_spine(_SECONDS, send)


if __name__ == "__main__":
    main(*sys.argv[1:])
