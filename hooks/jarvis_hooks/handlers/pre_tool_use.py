"""Stops a tool call that a hard rule guards against. It never answers "allow", which would also
skip the agent's own permission prompt."""

import os

from jarvis_hooks.guarding.command_line_actions import Actions
from jarvis_hooks.guarding.guards import Guards

# The tools of Claude Code and Codex, then Gemini CLI's, then Cursor's.
_SHELL_TOOLS = ("Bash", "Monitor", "run_shell_command", "Shell")
_FILE_TOOLS = ("Edit", "MultiEdit", "Write", "NotebookEdit", "write_file", "replace", "Delete")
_CANNOT_ASK = " This agent cannot put the question, so leave it to the person you work for."


def respond(event: dict[str, object], agent: str) -> dict[str, object] | None:
    roots = event.get("workspace_roots")
    named = [event.get("cwd"), *(roots if isinstance(roots, list) else [])]
    named.append(os.environ.get("CLAUDE_PROJECT_DIR"))
    homes = [os.path.abspath(each) for each in named if isinstance(each, str) and each]
    homes = homes or [os.getcwd()]
    objection = Guards().objection(_actions(event, homes[0]), homes)
    if objection is None:
        return None
    decision, reason = objection.decision, objection.reason
    # Codex, and Cursor but for its shell event, take "ask" for no answer and go ahead.
    can_ask = agent in ("claude", "gemini") or _is_cursors_shell(event)
    if decision == "ask" and not can_ask:
        decision, reason = "deny", reason + _CANNOT_ASK
    if agent == "cursor":
        return {"permission": decision, "user_message": reason, "agent_message": reason}
    if agent == "gemini":
        return {"decision": decision, "reason": reason, "systemMessage": reason}
    return {
        "hookSpecificOutput": {
            "hookEventName": "PreToolUse",
            "permissionDecision": decision,
            "permissionDecisionReason": reason,
        }
    }


def _is_cursors_shell(event: dict[str, object]) -> bool:
    return event.get("hook_event_name") == "beforeShellExecution"


def _actions(event: dict[str, object], folder: str) -> Actions:
    tool, given = event.get("tool_name"), event.get("tool_input")
    if _is_cursors_shell(event):
        tool, given = "Shell", event
    fields = given if isinstance(given, dict) else {}

    def text(*keys: str) -> str:
        return next((value for key in keys if isinstance(value := fields.get(key), str)), "")

    actions = Actions()
    folder = os.path.join(folder, text("dir_path", "workdir", "working_directory", "cwd"))
    if tool in _SHELL_TOOLS:
        actions.add_line(text("command"), folder)
    elif tool == "apply_patch":
        actions.add_patch(text("command", "input"), folder)
    elif tool in _FILE_TOOLS:
        path = text("file_path", "notebook_path", "path")
        actions.add_file(path, folder, removed=tool == "Delete")
    return actions
