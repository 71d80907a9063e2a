"""Tells the spine that a session is at work."""

from __future__ import annotations

from jarvis_core import module, settings, worktree
from jarvis_core.light_typing import TYPE_CHECKING

if TYPE_CHECKING:
    from jarvis_core.client import Client
    from jarvis_core.project import Checkout
    from jarvis_core.rows.presence import CheckIn

MOST_FILES = 200  # as many as the spine keeps


def check_in(
    client: Client, checkout: Checkout, project: str, name: str, agent: str, files: list[str] | None
) -> CheckIn:
    return client.call(
        "check_in",
        project=project,
        session=name,
        agent=agent,
        machine=settings.machine_id(),
        module=module.in_use(checkout),
        branch=worktree.branch(checkout),
        files=files and files[:MOST_FILES],
    )
