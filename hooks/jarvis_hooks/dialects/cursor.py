"""Cursor. It can also run the hooks in Claude Code's settings."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from jarvis_core import limits, places
from jarvis_hooks.dialects.dialect import Agent, Dialect, Run, text_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathlib import Path

    from jarvis_hooks.dialects.shapes import Answer, Event, ToolKind

_EVENTS = {
    "sessionStart": "session-start",
    "beforeSubmitPrompt": "user-prompt-submit",
    "beforeShellExecution": "pre-tool-use",
    "preToolUse": "pre-tool-use",
    "postToolUse": "post-tool-use",
    "sessionEnd": "session-end",
}
# Cursor may take an empty answer for invalid JSON, and block the action.
_SILENCE: dict[str, Answer] = {
    "pre-tool-use": {"permission": "allow"},
    "user-prompt-submit": {"continue": True},
}


class Cursor(Dialect):
    name, program = "cursor", "cursor-agent"
    signs = (".cursor", ".cursorrules")
    skill_folders = (".cursor/skills", ".agents/skills", ".claude/skills")
    tools: Mapping[str, ToolKind] = {"Shell": "shell", "Write": "edit", "Delete": "delete"}
    hooks = Agent(".cursor/hooks.json", _EVENTS, None, (("preToolUse", "Write|Delete"),))
    hooks_version = 1
    mcp_file = ".cursor/mcp.json"
    may_start_without_hook = True  # a cloud agent has no sessionStart
    prompt_event = None
    rule_folders_of = ("cursor",)

    def registration(self, event: str, command: str) -> dict[str, object]:
        return {"command": command}

    def loads_itself(self, root: Path, event: Event) -> Iterator[Path]:
        import re

        yield from (root / "AGENTS.md", root / ".cursorrules")
        for path in root.glob(".cursor/rules/**/*.mdc"):
            if path.is_file() and re.search(
                rb"(?m)^alwaysApply: *true\s*$", places.read(str(path), limits.TEXT)
            ):
                yield path

    def loads_in(self, root: Path, folder: Path) -> Iterator[Path]:
        yield folder / "AGENTS.md"

    def command_run(self, event: Event) -> Run:
        return Run(text_in(event.get("tool_output")), None)

    def runs_claudes_hook(self, event: Event) -> bool:
        return "cursor_version" in event or "workspace_roots" in event

    def tool_call(self, event: Event) -> tuple[object, object]:
        if event.get("hook_event_name") == "beforeShellExecution":
            return "Shell", event
        return super().tool_call(event)

    def context(self, event_name: str, text: str, notice: str | None) -> Answer:
        if event_name == "PreToolUse":
            return _SILENCE["pre-tool-use"] | {"user_message": text, "agent_message": text}
        return {"additional_context": text}

    def can_ask(self) -> bool:
        return False  # only "deny" is known to be enforced

    def verdict(self, decision: str, reason: str) -> Answer:
        return {"permission": decision, "user_message": reason, "agent_message": reason}

    def silence(self, hook: str) -> Answer | None:
        return _SILENCE.get(hook)
