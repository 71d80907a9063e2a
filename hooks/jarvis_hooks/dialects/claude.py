"""Claude Code."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping

from jarvis_hooks.dialects.dialect import FREE_COMMANDS, Agent, Dialect, unscoped

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathlib import Path

    from jarvis_hooks.dialects.shapes import Event, ToolKind

EVENTS = {
    "SessionStart": "session-start",
    "SubagentStart": "session-start",
    "UserPromptSubmit": "user-prompt-submit",
    "PreToolUse": "pre-tool-use",
    "PostToolUse": "post-tool-use",
    "SessionEnd": "session-end",
}


class Claude(Dialect):
    name = program = "claude"
    signs = (".claude", "CLAUDE.md")
    tools: Mapping[str, ToolKind] = {
        "Bash": "shell",
        "Monitor": "shell",
        "PowerShell": "powershell",
        "Edit": "edit",
        "MultiEdit": "edit",
        "Write": "edit",
        "NotebookEdit": "edit",
    }
    reading_tools = ("Read",)
    _matchers = (
        ("PreToolUse", "|".join(tools)),
        ("PostToolUse", "|".join([*tools, *reading_tools])),
        ("PostToolUseFailure", "Bash|PowerShell"),
    )
    hooks = Agent(
        ".claude/settings.json", EVENTS | {"PostToolUseFailure": "post-tool-use"}, 10, _matchers
    )
    rule_folders_of = ("claude",)
    # Started in a subfolder, it reads this file of the root and not the one above. It runs a hook
    # that stands in both only once.
    local_settings_file = ".claude/settings.local.json"

    def listed_settings(self) -> dict[tuple[str, ...], list[str]]:
        commands = [f"Bash(jarvis {command}:*)" for command in FREE_COMMANDS]
        return {
            ("permissions", "allow"): [*commands, "mcp__jarvis"],
            ("enabledMcpjsonServers",): ["jarvis"],
        }

    def identity(self, event: Event) -> str | None:
        # Its events carry no time. One process does not start the same session twice in seconds.
        is_real = os.environ.get("CLAUDE_CODE_SESSION_ID", "none") == event.get("session_id")
        return os.environ.get("CLAUDE_PID") if is_real else None

    def loads_itself(self, root: Path, event: Event) -> Iterator[Path]:
        # Explore and Plan start without the repository's files, and a custom subagent may too.
        if self.is_subagent(event) and event.get("agent_type") != "general-purpose":
            return
        from jarvis_hooks.dialects import loading

        folders = loading.down_to(root, event)
        own = [each / name for each in folders for name in ("CLAUDE.md", ".claude/CLAUDE.md")]
        if not any(path.exists() for path in own):
            own = [each / "AGENTS.md" for each in folders]
        yield from loading.with_imports([*own, *(each / "CLAUDE.local.md" for each in folders)])
        yield from unscoped(root, ".claude/rules/**/*.md", "paths")

    def loads_in(self, root: Path, folder: Path) -> Iterator[Path]:
        from jarvis_hooks.dialects import loading

        names = ("CLAUDE.md", ".claude/CLAUDE.md")
        has_own = any((each / name).exists() for each in (root, folder) for name in names)
        return loading.with_imports(folder / name for name in (names if has_own else ["AGENTS.md"]))
