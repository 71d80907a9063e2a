"""The server beside one agent, with this machine's token or login."""

import secrets
from contextlib import suppress
from datetime import UTC, datetime

from jarvis_agent_tools.role import AgentClient
from jarvis_agent_tools.seat import Seat, only_project
from jarvis_agent_tools.server import Server, agent_of
from jarvis_agent_tools.tools import Call
from jarvis_core import client
from jarvis_core.errors import JarvisError
from jarvis_core.project import Checkout

_PARTING_SECONDS = 1  # a client waits about two for its server to end


class Session:
    def __init__(self, project: str | None, checkout: Checkout | None, own: str | None) -> None:
        """`project` is the default, and `own` is that of the checkout."""
        self._project, self._checkout, self._own = project, checkout, own
        self._name, self._started = f"mcp-{secrets.token_hex(6)}", datetime.now(UTC)
        self._visited: set[str] = set()

    def serve(self) -> None:
        try:
            Server(self._seat, self._project).run("stdio")
        finally:
            self._check_out()

    def _seat(self, call: Call, named: str) -> Seat:
        project = named or self._project or only_project(_connect)
        checkout = self._checkout if project == self._own else None
        seat = Seat(_connect, project, self._name, agent_of(call), checkout, has_outbox=True)
        if seat.session == self._name:  # hooks end the sessions that they began
            self._visited.add(project)
        return seat

    def _check_out(self) -> None:
        """If this fails, the agent is absent after thirty minutes anyway."""
        for project in self._visited:
            with suppress(JarvisError):
                spine = AgentClient(client.connect(revive=False, is_resident=True))
                spine.within(_PARTING_SECONDS).call(
                    "close_session",
                    project=project,
                    session=self._name,
                    started_at=self._started.isoformat(),
                )


def _connect() -> client.Client:
    return client.connect(is_resident=True)
