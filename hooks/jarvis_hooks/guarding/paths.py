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


def last_name(path: str) -> str:
    return os.path.basename(path.rstrip("/"))


def is_glob(name: str) -> bool:
    # No file has a longer name, and compiling such a glob can take quadratic time.
    return any(sign in name for sign in "*?[") and max(map(len, name.split("/"))) <= 255


def start_of(path: str, size: int = 1_000_000) -> bytes:
    """The first bytes of a regular file. Nothing else is opened, since a pipe would block."""
    if not os.path.isfile(path):
        return b""
    try:
        with open(path, "rb") as file:
            return file.read(size)
    except OSError:
        return b""


def repository_around(folder: str) -> str | None:
    if len(folder) > 4096:  # longer than any real path
        return None
    root = os.path.normpath(folder)
    while not os.path.exists(f"{root}/.git"):
        if root == (root := os.path.dirname(root)):
            return None
    return root


def from_environment(name: str, start: str) -> str | None:
    """Reads a variable only if it names a folder.

    Others may be secret, and an objection quotes the command.
    """
    if name == "HOME":
        return os.path.expanduser("~")
    if name in _ROOT_VARIABLES:
        return os.environ.get(name) or repository_around(start)
    return None


def as_the_shell_gets_it(text: str) -> str:
    """Removes NULs and lone surrogates, which JSON can hold and file system calls fail on."""
    return text.replace("\0", "").encode(errors="replace").decode()
