"""At each prompt: keeps the agent's presence fresh, and hands it its messages."""

import contextlib
from typing import Any

from jarvis_core.errors import JarvisError
from jarvis_hooks.dialects.agents import context_envelope, emit
from jarvis_hooks.dialects.event import checkout_of
from jarvis_hooks.handlers.deadline import with_spine
from jarvis_hooks.presence import sessions, work


def respond(event: dict[str, Any], agent: str) -> None:
    checkout, name = checkout_of(event), sessions.name_in(event)
    project_file = checkout and checkout.project_file(or_last_good=True)
    if not (checkout and project_file and name):
        return
    project = project_file.project

    # Startup announces an outage; saying so at every prompt would only be noise.
    with contextlib.suppress(JarvisError):
        inbox = with_spine(
            1.2,
            lambda client: sessions.check_in(
                client, checkout, project, name, agent, work.changed_files(checkout)
            ),
        )
        # Cursor's prompt hook cannot add to the context, so there `jarvis message list` has them.
        if inbox["messages"] and agent != "cursor":
            hook = "BeforeAgent" if agent == "gemini" else "UserPromptSubmit"
            emit(context_envelope(agent, hook, inbox["text"], None))
            receipt = {"project": project, "session": name, "messages": inbox["messages"]}
            with_spine(0.5, lambda client: client.call("acknowledge", **receipt))
