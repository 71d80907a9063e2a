"""What each coding agent expects of a hook: where it is registered, and how it answers."""

from typing import Any, NamedTuple


class Agent(NamedTuple):
    settings_file: str
    events: dict[str, str]  # the agent's name for an event, and the hook that serves it
    timeout: int | None  # in the agent's own unit


_STARTS = {"SessionStart": "session-start", "SubagentStart": "session-start"}

AGENTS = {
    "claude": Agent(".claude/settings.json", _STARTS, timeout=10),
    "codex": Agent(".codex/hooks.json", _STARTS, timeout=10),
    "gemini": Agent(".gemini/settings.json", {"SessionStart": "session-start"}, timeout=10_000),
    "cursor": Agent(".cursor/hooks.json", {"sessionStart": "session-start"}, timeout=None),
}
DEFAULT_AGENT = "claude"


def context_envelope(agent: str, event: str, text: str, notice: str | None) -> dict[str, Any]:
    """Text for the model and, where the agent can show one, a notice for the person."""
    if agent == "cursor":
        return {"additional_context": text}
    envelope: dict[str, Any] = {
        "hookSpecificOutput": {"hookEventName": event, "additionalContext": text}
    }
    if notice and agent != "codex":  # Codex fails a hook for a key that it does not know
        envelope["systemMessage"] = notice
    return envelope
