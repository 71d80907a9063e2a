"""The types of what agents send and take.

Importing `typing` would add a tenth to the guard's time. So the modules that the guard needs import
this one only under `TYPE_CHECKING`, which they define themselves.
"""

from jarvis_core.light_typing import Literal, TypedDict

Answer = dict[str, object]
ToolKind = Literal["shell", "powershell", "read", "edit", "delete"]


class Event(TypedDict, total=False):
    """The keys that Jarvis reads. Each agent sends some of them, and many others."""

    hook_event_name: str
    session_id: str
    cwd: str
    source: str  # why a session starts: startup, resume, compact and so on
    transcript_path: str
    agent_id: str  # only in a subagent
    agent_type: str
    tool_name: str
    tool_input: dict[str, object] | str
    tool_use_id: str
    tool_response: object
    error: str  # only after a tool call that failed
    is_interrupt: bool
    prompt: str
    # Copilot's
    tool_result: dict[str, object]
    timestamp: str | int
    agentName: str
    toolName: str
    toolInput: dict[str, object]
    # Cursor's
    cursor_version: str
    conversation_id: str
    generation_id: str
    workspace_roots: list[str]
    command: str
    tool_output: str
