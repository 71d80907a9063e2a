"""Where Jarvis keeps things on this machine.

Paths are plain text here, because the guard hook has no time to import pathlib.
"""

import os


def home() -> str:
    """Settings, the local spine, snapshots and the outbox."""
    return _chosen("JARVIS_HOME", "XDG_DATA_HOME", ".local/share")


def cache() -> str:
    """Programs and models, which can be fetched again."""
    return _chosen("JARVIS_CACHE", "XDG_CACHE_HOME", ".cache")


def _chosen(variable: str, xdg_variable: str, under_home: str) -> str:
    usual = os.environ.get(xdg_variable) or f"~/{under_home}"
    return os.path.abspath(os.path.expanduser(os.environ.get(variable) or f"{usual}/jarvis"))


def git_folders(root: str) -> tuple[str, str] | None:
    """A worktree's own git folder, and the one that all worktrees of its clone share."""
    own = shared = os.path.join(root, ".git")
    if os.path.isfile(own):
        own = shared = os.path.join(root, _line(own).removeprefix("gitdir:").strip())
        if os.path.isfile(pointer := f"{own}/commondir"):
            shared = os.path.join(own, _line(pointer))
    return (own, shared) if os.path.exists(f"{shared}/HEAD") else None


def has_submodule(root: str, inner: str) -> bool:
    line = b"path=" + os.fsencode(os.path.relpath(inner, root)).replace(b" ", b"")
    return line in read(f"{root}/.gitmodules").translate(None, b' \t\r"').split(b"\n")


def state_in(git_folder: str) -> str:
    """What Jarvis keeps about a clone or a worktree. Inside git's folder, it is never committed."""
    return f"{git_folder}/jarvis"


def read(path: str) -> bytes:
    """A kept file's content. One that is missing or cannot be read is empty."""
    try:
        with open(path, "rb") as file:
            return file.read()
    except OSError:
        return b""


def _line(path: str) -> str:
    return os.fsdecode(read(path)).strip()
