"""Reads the input of an agent's tool as actions."""

from __future__ import annotations

import os

from jarvis_hooks.guarding.command_line_actions import Actions

TYPE_CHECKING = False
if TYPE_CHECKING:
    from jarvis_hooks.dialects.shapes import ToolKind


def actions_of(kind: ToolKind | None, given: object, folder: str) -> Actions:
    fields = given if isinstance(given, dict) else {"input": given}

    def text(*keys: str) -> str:
        return next((value for key in keys if isinstance(value := fields.get(key), str)), "")

    actions = Actions()
    folder = os.path.join(folder, text("dir_path", "workdir", "working_directory", "cwd"))
    if kind == "shell":
        actions.add_line(text("command"), folder)
    elif kind == "powershell":
        actions.add_powershell(text("command"), folder)
    elif kind:
        path = text("file_path", "notebook_path", "path", "filePath", "absolute_path")
        actions.add_file(path, folder, removed=kind == "delete")
        if not path:  # Copilot calls a patch an edit
            actions.add_patch(text("command", "input", "patch"), folder)
    return actions
