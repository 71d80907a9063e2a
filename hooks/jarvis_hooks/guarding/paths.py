"""Finds the files and folders that the words of a command name."""

import os

UNKNOWN = "$_"  # stands for text that only running the line would tell
NOWHERE = f"/{UNKNOWN}"  # an unknown folder, which is in no project

_ROOT_VARIABLES = (
    "CLAUDE_PROJECT_DIR",
    "GEMINI_PROJECT_DIR",
    "CURSOR_PROJECT_DIR",
    "COPILOT_PROJECT_DIR",
    "GITHUB_WORKSPACE",
)


def absolute(path: str, folder: str) -> str:
    if path.startswith("$") and "/" in path:
        return os.path.join(NOWHERE, path.partition("/")[2].lstrip("/"))
    return os.path.join(folder, os.path.expanduser(as_the_shell_gets_it(path)))


def folder_named(path: str, folder: str) -> str:
    return NOWHERE if path.startswith("$") else os.path.normpath(absolute(path, folder))


def is_missing(target: str, folder: str) -> bool:
    """Whether a `cd` from `folder` would fail today. Of an unknown folder that cannot be said."""
    return "$" not in target and os.path.isdir(folder) and not os.path.isdir(target)


def repository_around(folder: str) -> str | None:
    root = os.path.normpath(folder)
    while not os.path.exists(f"{root}/.git"):
        if root == (root := os.path.dirname(root)):
            return None
    return root


def from_environment(name: str, start: str) -> str | None:
    """The variables that name a folder. No other is read, since an objection quotes the command."""
    if name == "HOME":
        return os.path.expanduser("~")
    if name in _ROOT_VARIABLES:
        return os.environ.get(name) or repository_around(start)
    return None


def as_the_shell_gets_it(text: str) -> str:
    """JSON can hold a NUL or half a character, on which every call to the file system fails."""
    return text.replace("\0", "").encode(errors="replace").decode()
