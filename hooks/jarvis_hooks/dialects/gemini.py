"""Gemini CLI."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator, Mapping

from jarvis_hooks.dialects.dialect import (
    FREE_COMMANDS,
    Agent,
    Dialect,
    Run,
    leading_status,
    text_in,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathlib import Path

    from jarvis_hooks.dialects.shapes import Answer, Event, ToolKind

_EVENTS = {
    "SessionStart": "session-start",
    "BeforeAgent": "user-prompt-submit",
    "BeforeTool": "pre-tool-use",
    "AfterTool": "post-tool-use",
    "SessionEnd": "session-end",
}
_POLICY_FILE = ".gemini/policies/jarvis.toml"
# The lowest priority, so that any rule of the user's own outranks these.
_POLICY = """\
[[rule]]
toolName = "run_shell_command"
commandPrefix = {commands}
decision = "allow"
priority = 0

[[rule]]
mcpName = "jarvis"
toolName = "*"
decision = "allow"
priority = 0
"""


class Gemini(Dialect):
    name = program = "gemini"
    prompt_option = "--prompt-interactive"
    signs = (".gemini", "GEMINI.md")
    skill_folders = (".gemini/skills", ".agents/skills")
    tools: Mapping[str, ToolKind] = {
        "run_shell_command": "shell",
        "write_file": "edit",
        "replace": "edit",
    }
    delegating_tool = "invoke_agent"
    reading_tools = ("read_file",)
    _matchers = (
        ("BeforeTool", "|".join([*tools, delegating_tool])),
        ("AfterTool", "|".join([*tools, *reading_tools, delegating_tool])),
    )
    hooks = Agent(".gemini/settings.json", _EVENTS, 10_000, _matchers)
    mcp_file = hooks.settings_file
    next_step = "Gemini CLI runs hooks once you trust this folder, and only when started in it."
    keeps_context_on_resume = keeps_prompts_on_resume = False
    prompt_event = "BeforeAgent"

    def listed_settings(self) -> dict[tuple[str, ...], list[str]]:
        # Setting `policyPaths` hides the user's own folder of policies, so it is listed too.
        return {("policyPaths",): ["~/.gemini/policies", _POLICY_FILE]}

    def own_files(self) -> dict[str, str]:
        commands = json.dumps([f"jarvis {command}" for command in FREE_COMMANDS], indent=4)
        return {_POLICY_FILE: _POLICY.format(commands=commands)}

    def loads_itself(self, root: Path, event: Event) -> Iterator[Path]:
        from jarvis_hooks.dialects import loading

        if not self.is_subagent(event):
            yield from loading.with_imports([root / "GEMINI.md"])

    def loads_in(self, root: Path, folder: Path) -> Iterator[Path]:
        from jarvis_hooks.dialects import loading

        return loading.with_imports([folder / "GEMINI.md"])

    def typed(self, event: Event) -> str:
        # Headless, it puts the startup hook's text in front of the first prompt.
        return super().typed(event).rpartition("</hook_context>")[2]

    def tool_event(self, event: Event) -> str:
        return "AfterTool"

    def command_run(self, event: Event) -> Run:
        """Its text states the status after the output, and only if it is not 0."""
        text = text_in(event.get("tool_response"), "llmContent")
        text = text.removeprefix("<untrusted_context>\n").removesuffix("\n</untrusted_context>")
        body, _, last = text.rpartition("\n")
        text = body if last.startswith("Process Group PGID: ") else text
        output, _, last = text.rpartition("\n")
        status = leading_status(last, "Exit Code: ")[0]
        output = (text if status is None else output).removeprefix("Output: ")
        return Run("" if output == "(empty)" else output, status or 0)

    def is_subagent(self, event: Event) -> bool:
        return event.get("tool_name") == self.delegating_tool or super().is_subagent(event)

    def context(self, event_name: str, text: str, notice: str | None) -> Answer:
        # Gemini escapes "<" but not "&". Without this, a closing tag that Jarvis escaped inside
        # untrusted content would look the same as the real one.
        return super().context(event_name, text.replace("&lt;", "&amp;lt;"), notice)

    def delegation(self, event: Event, text: str) -> Answer:
        task = given if isinstance(given := event.get("tool_input"), dict) else {}
        # `tool_input` replaces the tool's input, although Gemini's manual says that it is merged.
        changed = task | {"prompt": f"{text}\n# Your task\n{task.get('prompt', '')}"}
        return {"hookSpecificOutput": {"hookEventName": "BeforeTool", "tool_input": changed}}

    def can_ask(self) -> bool:
        """Headless Gemini hangs on a question.

        Its events do not say whether it is headless, so this looks at its process.
        """
        from jarvis_hooks import processes

        pid = processes.of_agent()[0]
        options = {word.partition("=")[0] for word in processes.arguments(pid)}
        in_ci = "true" in (os.environ.get("CI"), os.environ.get("GITHUB_ACTIONS"))
        return processes.has_terminal(pid) and not (in_ci or options & {"-p", "--prompt"})

    def verdict(self, decision: str, reason: str) -> Answer:
        return {"decision": decision, "reason": reason, "systemMessage": reason}
