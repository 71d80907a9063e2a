"""What Jarvis must know about a coding agent. The defaults follow Claude Code, as most agents do.

The guard hook imports every dialect, so these modules import nothing slow at their top.
"""

from __future__ import annotations

from collections import namedtuple
from collections.abc import Iterator, Mapping, Sequence

from jarvis_core import limits, places

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathlib import Path

    from jarvis_hooks.dialects.shapes import Answer, Event, ToolKind

# The commands that an agent may run without asking: those that only read, and those that save its
# own notes and handoff. None of them approves a gate, issues a token or changes a setting.
FREE_COMMANDS = (
    *("search", "show", "rules", "list", "blame", "log", "check", "why", "impact", "status"),
    *("note add", "note list", "note show", "note timeline", "handoff save", "handoff show"),
    *("agents", "message list", "guard list", "guard test", "module list", "module current"),
    *("workflow list", "workflow show", "workflow next", "workflow runs", "branch list"),
    *("vocab list", "provider list", "pack list", "skill list", "project list", "recall"),
)


class Agent(namedtuple("Agent", "settings_file events timeout matchers", defaults=[()])):
    """How an agent's hooks are registered."""

    settings_file: str
    events: dict[str, str]  # the agent's name for an event, and the hook that serves it
    timeout: int | None  # in the agent's own unit
    matchers: tuple[tuple[str, str], ...]  # for an event, the tools that it is limited to


class Run:
    """How a shell command ended."""

    def __init__(self, output: str, status: int | None, folder: str | None = None) -> None:
        self.output = output
        self.status = status  # None if the agent does not say
        self.folder = folder  # where it ran, if its input does not say


class Dialect:
    name: str  # as in `--agent`, and the agent's folder in the home is `.NAME`
    hooks: Agent
    tools: Mapping[str, ToolKind]  # those that are guarded
    reading_tools: Sequence[str] = ()

    # Setting it up

    program: str
    prompt_option: str | None = None  # takes the first prompt of a session; else an argument does
    signs: Sequence[str]  # paths that show that a repository's team uses this agent
    hooks_version: int | None = None  # the `version` that its settings file must state
    local_settings_file: str | None = None  # gets the same entries, and stays out of git
    mcp_file, mcp_key = ".mcp.json", "mcpServers"
    mcp_options: Mapping[str, object] = {}
    skill_folders: Sequence[str] = (".claude/skills",)  # that it reads, the best for it first
    next_step: str | None = None  # what the person must do in the agent before the hooks run

    def registration(self, event: str, command: str) -> dict[str, object]:
        """The entry that makes the agent run this command at this event."""
        return {"hooks": [{"type": "command", "command": command, "timeout": self.hooks.timeout}]}

    def listed_settings(self) -> dict[tuple[str, ...], list[str]]:
        """For a list in the settings file, given by its keys, the items that Jarvis adds."""
        return {}

    def own_files(self) -> dict[str, str]:
        """The text of each file that is wholly Jarvis's. A line that starts with # is a comment."""
        return {}

    # What it already knows

    keeps_context_on_resume = True
    keeps_prompts_on_resume = True  # what the prompt hook added to them
    may_start_without_hook = False

    def loads_itself(self, root: Path, event: Event) -> Iterator[Path]:
        """The files of the worktree that are in this context without Jarvis."""
        return iter(())

    # The tools, as `agent_files` names them, whose rule folders it loads, scoped rules included.
    rule_folders_of: Sequence[str] = ()

    def loads_in(self, root: Path, folder: Path) -> Iterator[Path]:
        """The instruction files of a subfolder that it loads on touching a file there."""
        return iter(())

    def has_inherited(self, event: Event, text: str) -> bool:
        """Whether a subagent starts with a copy of a conversation that holds this text."""
        return False

    def is_subagent(self, event: Event) -> bool:
        return event.get("hook_event_name") == "SubagentStart"

    # Answering it

    prompt_event: str | None = "UserPromptSubmit"  # None if that hook cannot add to the context
    delegating_tool: str | None = None  # starts a subagent, for an agent that has no such event

    def runs_claudes_hook(self, event: Event) -> bool:
        """Whether this agent sent an event that arrived through Claude Code's settings."""
        return False

    def identity(self, event: Event) -> str | None:
        """A value that differs between two events with the same content, if the agent has one."""
        return str(event.get("timestamp") or event.get("generation_id") or "") or None

    def tool_call(self, event: Event) -> tuple[object, object]:
        """The tool's name and its input, as they were sent."""
        return event.get("tool_name"), event.get("tool_input")

    def typed(self, event: Event) -> str:
        """The prompt, as the person wrote it."""
        return prompt if isinstance(prompt := event.get("prompt"), str) else ""

    def tool_event(self, event: Event) -> str:
        """The name of this event after a tool call, as the answer must give it."""
        has_failed = event.get("hook_event_name") == "PostToolUseFailure"
        return "PostToolUseFailure" if has_failed else "PostToolUse"

    def command_run(self, event: Event) -> Run:
        """Reads the event after a shell command. A failure is an event of its own."""
        if event.get("is_interrupt"):
            return Run("", 0)
        if isinstance(error := event.get("error"), str):
            status, output = leading_status(error, "Exit code ")
            return Run(output, status or 1)
        return Run(text_in(event.get("tool_response"), "stdout", "stderr"), 0)

    def delegation(self, event: Event, text: str) -> Answer:
        """Gives this text to the subagent that the event is about."""
        return self.context("SubagentStart", text, None)

    def context(self, event_name: str, text: str, notice: str | None) -> Answer:
        """Text for the model and, where the agent can show one, a notice for the person."""
        envelope = {"hookEventName": event_name, "additionalContext": text}
        return {"hookSpecificOutput": envelope} | ({"systemMessage": notice} if notice else {})

    def can_ask(self) -> bool:
        """Whether a guard's "ask" reaches a person or stops the call, and never passes or hangs."""
        return True

    def verdict(self, decision: str, reason: str) -> Answer:
        return {
            "hookSpecificOutput": {
                "hookEventName": "PreToolUse",
                "permissionDecision": decision,
                "permissionDecisionReason": reason,
            }
        }

    def silence(self, hook: str) -> Answer | None:
        """The answer of a hook that has nothing to say."""
        return None


def text_in(result: object, *keys: str) -> str:
    """A tool's result, which is text or has it under these keys."""
    values = [result.get(key) for key in keys] if isinstance(result, dict) else [result]
    return "\n".join(value for value in values if value and isinstance(value, str))


def leading_status(text: str, label: str) -> tuple[int | None, str]:
    """The exit status that the first line gives after this label, and the other lines."""
    first, _, rest = text.partition("\n")
    number = first.removeprefix(label).rstrip(">").removeprefix("-")
    is_stated = first.startswith(label) and number.isdecimal() and len(number) < 12
    return (int(number), rest) if is_stated else (None, text)


def unscoped(root: Path, pattern: str, key: str) -> Iterator[Path]:
    """The rule files that apply everywhere: they lack this frontmatter key, or it matches all."""
    if not (root / pattern.partition("/*")[0]).exists():  # spares compiling the patterns
        return
    import re

    scope = re.compile(rb"(?m)^%s *:(.*(?:\n[ \t-]+[^-\n].*)*)" % key.encode())
    for path in root.glob(pattern):
        found = path.is_file() and scope.search(places.read(str(path), limits.TEXT))
        if found is None or (found and found[1].strip(b"[]'\" \t\r\n-") == b"**"):
            yield path
