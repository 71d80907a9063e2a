"""GitHub Copilot CLI. It also runs the hooks in Claude Code's settings, as does VS Code."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping

from jarvis_hooks.dialects import claude
from jarvis_hooks.dialects.dialect import Agent, Dialect, Run, leading_status, text_in, unscoped

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathlib import Path

    from jarvis_hooks.dialects.shapes import Answer, Event, ToolKind

# A repository cannot give Copilot a list of allowed commands, so a hook answers for them. It has
# no start event after compaction, so the event before it has to do.
_EVENTS = claude.EVENTS | {"PermissionRequest": "permission-request", "PreCompact": "pre-compact"}
_INSTRUCTIONS = ("AGENTS.md", "CLAUDE.md", "GEMINI.md", ".github/copilot-instructions.md")


class Copilot(Dialect):
    name = program = "copilot"
    prompt_option = "--interactive"
    signs = (".github/copilot-instructions.md", ".github/instructions", ".github/copilot")
    skill_folders = (".claude/skills", ".agents/skills")
    # When its hooks use Claude Code's event names, Copilot also uses Claude Code's names for most
    # tools.
    tools: Mapping[str, ToolKind] = {
        "powershell": "powershell",
        "apply_patch": "edit",
        # Copilot in VS Code
        "run_in_terminal": "shell",
        "create_file": "edit",
        "replace_string_in_file": "edit",
        "insert_edit_into_file": "edit",
        "edit_notebook_file": "edit",
    }
    _guarded = "Bash|PowerShell|powershell|Edit|Write|apply_patch"
    _matchers = (
        ("PreToolUse", _guarded),
        ("PostToolUse", f"{_guarded}|Read"),
        ("PermissionRequest", "Bash"),
    )
    hooks = Agent(".github/hooks/jarvis.json", _EVENTS, 10, _matchers)
    rule_folders_of = ("claude", "copilot")
    hooks_version = 1
    next_step = "Copilot CLI runs hooks once you trust this folder."
    keeps_context_on_resume = False

    def registration(self, event: str, command: str) -> dict[str, object]:
        return {"type": "command", "bash": command, "timeoutSec": self.hooks.timeout}

    def loads_itself(self, root: Path, event: Event) -> Iterator[Path]:
        if self.is_subagent(event) and event.get("agentName") != "general-purpose":
            return
        yield from (root / name for name in _INSTRUCTIONS)
        yield from unscoped(root, ".claude/rules/**/*.md", "paths")
        yield from unscoped(root, ".github/instructions/**/*.instructions.md", "applyTo")

    def loads_in(self, root: Path, folder: Path) -> Iterator[Path]:
        return (folder / name for name in _INSTRUCTIONS)

    def command_run(self, event: Event) -> Run:
        """A failed command counts as a success, whose last line states the status."""
        if "tool_result" not in event:
            run = super().command_run(event)
            return Run(run.output, run.status or None)  # VS Code states none
        text = text_in(event["tool_result"], "text_result_for_llm")
        output, _, last = text.rpartition("\n")
        _, label, number = last.rpartition("exit code ")
        status = leading_status(label + number, "exit code ")[0] if last[:1] == "<" else None
        return Run(text if status is None else output, status)

    def is_subagent(self, event: Event) -> bool:
        # Copilot sends a subagent's start without `hook_event_name`.
        return "agentName" in event or super().is_subagent(event)

    def runs_claudes_hook(self, event: Event) -> bool:
        # A Claude Code that was started from Copilot's shell inherits the variable.
        is_claude = os.environ.get("CLAUDE_CODE_SESSION_ID", "none") == event.get("session_id")
        return "COPILOT_CLI" in os.environ and not is_claude

    def context(self, event_name: str, text: str, notice: str | None) -> Answer:
        if "COPILOT_CLI" in os.environ:
            return {"additionalContext": text}
        return {"additionalContext": text} | super().context(event_name, text, notice)  # VS Code
