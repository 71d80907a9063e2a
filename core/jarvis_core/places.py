"""Where Jarvis keeps things on this machine.

Every file and folder is listed here, and mypy refuses a name that is not. Paths are plain text,
because the guard hook has no time to import pathlib.
"""

from __future__ import annotations

import os

from jarvis_core import limits
from jarvis_core.errors import TooLargeError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

    # In JARVIS_HOME.
    InHome = Literal[
        "config.json",  # the settings
        "config.lock",
        "ties",  # the address and token of each clone that `connect --here` has tied
        "machine",  # this machine's random id
        "local.json",  # the local spine's ports and passwords
        "local.lock",
        "postgres",  # the local spine's data, unless Jarvis runs as root
        "postgrest.log",
        "serve-postgrest.log",  # of the PostgREST that `jarvis serve` runs
        "served-at",  # the address at which `jarvis serve` last ran
        "serve.lock",  # held while it runs there
        "relay",  # each relay's socket and lock
        "backups",  # of the local spine, from before each upgrade
        "accounts",  # for each spine, its tokens' checksums and whose they are
        "snapshots",  # for each account, its projects' opening texts
        "guards",  # and their guards
        "recall",  # and their scoped memories and numbered records
        "outbox",  # and its writes that wait for the spine
        "usage",  # and its counts for `jarvis stats`, until they are sent
        "news",  # what each session knows of the rules, and what waits for it
        "recalled",  # what each agent's context has been handed
        "checkouts",  # those that have been used, for `jarvis start`
        "folders",  # the blob ids of each plain folder's files
        "workflows",  # the user's own workflow files
        "hook-failures",  # each agent hook's last failure
        "crash.log",
    ]
    # In `jarvis/` of the git folder that all worktrees of a clone share.
    InClone = Literal[
        ".jarvis.toml",  # the project file as `init` saw it; in a private clone, the only one
        "as-written.toml",  # the project file as `init` wrote it, if it did
        "offered",  # the sources that `init` has offered, or seen listed
        "private",  # there after `init --private`, until a plain `init`
        "has-own-folder",  # there once `init --private` has made it; names the spine it may go to
        "off",  # there after `uninstall --local`, until `init`
        "tie",  # the name of its file among the home's `ties`
        "joined",  # the team's spine to which `connect` has brought the project
        "withholding",  # there if the person's private files are not to go to that spine
        "guard-pauses.json",  # the rules that a person has paused, and until when
        "agents",  # the agents that `init --agent` named
        "originals",  # the agents' settings from before `init`
        "hook",  # the script that git's hooks run
        "published-ref",  # the ref that the project is published from
        "hook-logs-commits",  # there after `init --log-commits`
        "tracked-remotes",  # the remotes of a bare clone that `init` gave tracking branches
        "checkout",  # the id of a repository that has no remote
        "caught-up",  # its time is that of the last sync in the background
        "promoted-at",  # the commit at which sync last looked for merged branches
        "config.json",  # the settings that `config --here` saved
        "citing.json",  # how many files cite each record
        "sync.lock",
        "skills.lock",
    ]
    # In `jarvis/` of a worktree's own git folder.
    InWorktree = Literal[
        "module",  # the module in use
        "sessions",  # the agent sessions that are open
        "told",  # what each session was told at its start
        "answered",  # the events that one copy of a hook has answered
        "mismatch",  # how the spine's project differs from a clone that `init` has not seen
        "default-branch.json",  # the default branch's commit and project
        "rules-from-git.json",  # that commit's rules and guards
        "module-rules-from-git.json",
    ]


def home() -> str:
    return _chosen("JARVIS_HOME", "XDG_DATA_HOME", ".local/share")


def cache() -> str:
    """Programs and models, which can be fetched again."""
    return _chosen("JARVIS_CACHE", "XDG_CACHE_HOME", ".cache")


def in_home(name: InHome) -> str:
    return f"{home()}/{name}"


def in_clone(git_folder: str, name: InClone) -> str:
    return f"{state_in(git_folder)}/{name}"


def in_worktree(git_folder: str, name: InWorktree) -> str:
    return f"{state_in(git_folder)}/{name}"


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


def submodules(root: str) -> list[str]:
    """Their paths from this root."""
    lines = (line.partition("=") for line in os.fsdecode(read(f"{root}/.gitmodules")).split("\n"))
    return [value.strip().strip('"') for key, _, value in lines if key.strip() == "path"]


def has_submodule(root: str, inner: str) -> bool:
    return os.path.relpath(inner, root) in map(os.path.normpath, submodules(root))


def state_in(git_folder: str) -> str:
    """What Jarvis keeps about a clone or a worktree. Inside git's folder, it is never committed."""
    return f"{git_folder}/jarvis"


def read(path: str, limit: limits.Limit = limits.LOOKED_AT) -> bytes:
    """A kept file's content. One that is missing, too large or unreadable is empty."""
    try:
        return limit.read_file(path)
    except (OSError, TooLargeError):
        return b""


def _line(path: str) -> str:
    return os.fsdecode(read(path)).strip()
