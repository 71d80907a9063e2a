"""Who sent an event, and from which project."""

from pathlib import Path

from jarvis_core.light_typing import NamedTuple
from jarvis_core.project import Checkout
from jarvis_hooks.dialects.agents import sender
from jarvis_hooks.dialects.dialect import Dialect
from jarvis_hooks.dialects.event import folders_of, own_session_of
from jarvis_hooks.dialects.shapes import Event
from jarvis_hooks.offline import projects
from jarvis_hooks.offline.projects import Project
from jarvis_hooks.presence import told


class Visit(NamedTuple):
    event: Event
    dialect: Dialect
    project: Project
    checkout: Checkout
    outer: list[Project]  # those that have this project as a submodule
    session: str | None  # None in a subagent, which has no presence of its own

    @classmethod
    def of(cls, event: Event, agent: str) -> "Visit | None":
        """Returns None outside a project, or if another copy of the hook answers the event."""
        found = projects.enter(folders_of(event))
        if not (found and (checkout := Checkout.around(Path(found[0].root)))):
            return None
        dialect = sender(event, agent)
        if told.by_another_hook(checkout, dialect, agent, event):
            return None
        in_subagent = dialect.is_subagent(event) or "agent_id" in event
        session = None if in_subagent else own_session_of(event)
        return cls(event, dialect, found[0], checkout, found[1:], session)
