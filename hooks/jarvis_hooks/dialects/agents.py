"""What each coding agent expects of a hook: where it is registered, and how it answers."""

import json
import sys
from typing import Any, NamedTuple


class Agent(NamedTuple):
    settings_file: str
    events: dict[str, str]  # the agent's name for an event, and the hook that serves it
    timeout: int | None  # in the agent's own unit
    matchers: tuple[tuple[str, str], ...] = ()  # for an event, the tools that it is limited to


_CLAUDE_EVENTS = {
    "SessionStart": "session-start",
    "SubagentStart": "session-start",
    "UserPromptSubmit": "user-prompt-submit",
    "PreToolUse": "pre-tool-use",
    "SessionEnd": "session-end",
}
_GEMINI_EVENTS = {
    "SessionStart": "session-start",
    "BeforeAgent": "user-prompt-submit",
    "BeforeTool": "pre-tool-use",
    "SessionEnd": "session-end",
}
_CURSOR_EVENTS = {
    "sessionStart": "session-start",
    "beforeSubmitPrompt": "user-prompt-submit",
    "beforeShellExecution": "pre-tool-use",
    "preToolUse": "pre-tool-use",
    "sessionEnd": "session-end",
}
_CLAUDE_TOOLS = (("PreToolUse", "Bash|Monitor|Edit|MultiEdit|Write|NotebookEdit"),)
_CODEX_TOOLS = (("PreToolUse", "Bash|apply_patch"),)
_GEMINI_TOOLS = (("BeforeTool", "run_shell_command|write_file|replace"),)
_CURSOR_TOOLS = (("preToolUse", "Write|Delete"),)

AGENTS = {
    "claude": Agent(".claude/settings.json", _CLAUDE_EVENTS, 10, _CLAUDE_TOOLS),
    "codex": Agent(".codex/hooks.json", _CLAUDE_EVENTS, 3, _CODEX_TOOLS),  # its end allows no more
    "gemini": Agent(".gemini/settings.json", _GEMINI_EVENTS, 10_000, _GEMINI_TOOLS),
    "cursor": Agent(".cursor/hooks.json", _CURSOR_EVENTS, None, _CURSOR_TOOLS),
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


def emit(answer: dict[str, Any]) -> None:
    sys.stdout.buffer.write(json.dumps(answer, ensure_ascii=False).encode(errors="replace") + b"\n")
    sys.stdout.flush()
