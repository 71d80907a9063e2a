"""The hook at each prompt. In a large worktree, git takes as long as the hook's own imports."""

from jarvis_hooks import light_pathlib
from jarvis_hooks.dialects.event import folders_of
from jarvis_hooks.dialects.shapes import Answer, Event
from jarvis_hooks.handlers import pre_compact
from jarvis_hooks.offline import projects
from jarvis_hooks.presence.changes import Changes


def respond(event: Event, agent: str) -> Answer | None:
    found = projects.enter(folders_of(event))
    if not found or "agent_id" in event:  # a subagent's prompt is the main agent's text
        return None
    if rules := pre_compact.restart(event, agent):
        return rules
    changes = Changes(found[0].root)
    try:
        light_pathlib.load()
        from jarvis_hooks.handlers import prompting  # while git is at work

        prompting.respond(event, agent, found, changes)
    finally:
        changes.close()
    return None
