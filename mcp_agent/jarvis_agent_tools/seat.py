"""Where an agent works: its project and session and, beside a checkout, its module and branch."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from jarvis_agent_tools.remedies import without_a_shell
from jarvis_agent_tools.role import AgentClient
from jarvis_agent_tools.saving import refresh_recall
from jarvis_core import module, outbox, settings, worktree
from jarvis_core.client import Client
from jarvis_core.errors import JarvisError
from jarvis_core.project import Checkout
from jarvis_core.rows.notes import SavedNote
from jarvis_core.rows.presence import CheckIn
from jarvis_core.untrusted import label
from jarvis_hooks.presence import branches, sessions
from jarvis_hooks.recalling import own_notes
from jarvis_hooks.recalling.given import Given


class Seat:
    def __init__(
        self,
        connect: Callable[[], Client],
        project: str,
        session: str,
        agent: str,
        checkout: Checkout | None = None,
        has_outbox: bool = False,
    ) -> None:
        """Only a server on the agent's own machine `has_outbox`, since that is one person's."""
        self._connect, self._agent = connect, agent
        self._checkout, self._has_outbox = checkout, has_outbox
        self._refused_before = outbox.refused() if has_outbox else []
        self.project = project
        # If hooks have checked this agent in, it is one agent and not two.
        self._hooked = sessions.own(checkout) if checkout else None
        self.session = self._hooked or session
        self.module = module.in_use(checkout) if checkout else None
        self.branch = worktree.branch(checkout) if checkout else None
        self.handoff_branch = branches.current(checkout) if checkout else None

    def spine(self) -> Client:
        return AgentClient(self._connect())

    def catch_up(self) -> None:
        """Delivers what was kept during an outage."""
        if self._has_outbox:
            outbox.deliver(self.spine())

    def refusals(self) -> list[str]:
        """Why the spine refused kept writes during this call, and where their text is."""
        return [
            f"A kept write was refused, and is in {path}: "
            + without_a_shell(label(outbox.cause_in(path)))
            for path in (outbox.refused() if self._has_outbox else ())
            if path not in self._refused_before
        ]

    def check_in(self) -> CheckIn:
        self.catch_up()
        return self.spine().call(
            "check_in",
            project=self.project,
            session=self.session,
            agent=self._agent,
            machine=settings.machine_id() if self._checkout else None,
            module=self.module,
            branch=self.branch,
        )

    def write(self, function: outbox.Write, **arguments: Any) -> Any:
        """The spine's answer, or None if the write waits in the outbox."""
        if self._has_outbox:
            return outbox.write(self.spine, function, project=self.project, **arguments)
        return self.spine().call(function, project=self.project, **arguments)

    def from_root(self, file: str) -> str:
        """Agents often give a file's absolute path."""
        if self._checkout and file.startswith("/") and "\0" not in file:
            if not (real := Path(file).resolve()).is_relative_to(root := self._checkout.root):
                raise JarvisError(f"{file} is outside {root}.", "Name a file of this repository.")
            return real.relative_to(root).as_posix()
        return file

    def tell_recall(self, note: SavedNote) -> None:
        """The other sessions on this machine will recall the note, and this one will not."""
        if self._checkout and note["files"]:
            refresh_recall(self.spine, self.project)
        if self._hooked:
            own_notes.record(self.project, [note["key"]], Given(self._hooked))


def only_project(connect: Callable[[], Client]) -> str:
    spine: Client = AgentClient(connect())
    return spine.call("mcp_project")["project"]
