"""Finds the memory that a repository, and its agent, already have."""

import contextlib
import json
import os
import re
from pathlib import Path, PurePosixPath

from jarvis_core import limits, places
from jarvis_sync.git.history import inside
from jarvis_sync.git.repository import Repository
from jarvis_sync.publishing.folder_source import memory_paths
from jarvis_sync.reading import adr
from jarvis_sync.reading.decoding import MAX_FILE_BYTES
from jarvis_sync.reading.memory_file import Vocabulary, is_memory, read
from jarvis_sync.reading.problems import RejectedError

_AGENT_FOLDERS = (".claude/memory", ".claude/rules", ".cursor/rules")
_RECORD_FOLDER = re.compile(
    r"adrs?|(?:[\w-]+[-_])?decisions?(?:[-_](?:records?|log))?", re.IGNORECASE
)
_OTHER_PEOPLES = {"node_modules", "vendor", "third_party", "testdata", "fixtures"}


def sources(repo: Repository) -> list[str]:
    found = ["memory"]
    for name in _AGENT_FOLDERS:
        # A sparse checkout may have the folder in git only.
        if (repo.root / name).is_dir() or repo.git("ls-files", "--", f"{name}/"):
            found.append(name)
    for path in map(PurePosixPath, sorted(filter(is_memory, _working_files(repo)))):
        if adr.number(path.name) and not _OTHER_PEOPLES.intersection(path.parts):
            named = [folder for folder in path.parents if _RECORD_FOLDER.fullmatch(folder.name)]
            if named and not inside(found)(str(path)):
                found.append(str(named[-1]))
    return found


def unpublished(repo: Repository, folders: list[str], published: str | None) -> list[str]:
    """Memory files that are not, or not as they are now, in the published commit."""
    on_disk = {
        PurePosixPath(folder, path).as_posix()
        for folder in folders
        if (repo.root / folder).is_dir() and not (repo.root / folder).is_symlink()
        for path in memory_paths(str(repo.root / folder))
    }
    if not (published and folders and repo.commit(published)):
        return sorted(on_disk)
    differing = repo.git("diff", "--name-only", "--no-renames", "-z", published, "--", *folders)
    same = repo.tree(published, folders).keys() - set(differing.split("\0"))
    return sorted(on_disk - same)


def ignored(repo: Repository, folders: list[str]) -> list[str]:
    def has_ignored(folder: str) -> bool:
        listed = repo.git(
            "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--", folder
        )
        return any(map(is_memory, listed.split("\0")))

    return list(filter(has_ignored, folders))


def hard_rules(repo: Repository, paths: list[str]) -> list[str]:
    """Those of these working files that will be hard rules once they are pushed."""
    found = []
    for path in paths:
        with contextlib.suppress(OSError, RejectedError), (repo.root / path).open("rb") as file:
            if read(path, file.read(MAX_FILE_BYTES + 1), Vocabulary()).document["tier"] == "hard":
                found.append(path)
    return found


def auto_memory(repo: Repository) -> Path | None:
    """Claude Code's own notes on this repository, which lie outside it and are never pushed."""
    claude = Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")
    git_dir = repo.checkout.git_dir
    main_worktree = git_dir.parent if git_dir.name == ".git" else repo.root
    folder = claude / "projects" / re.sub(r"[^A-Za-z0-9]", "-", str(main_worktree)) / "memory"
    for path in (claude / "settings.json", repo.root / ".claude" / "settings.local.json"):
        with contextlib.suppress(OSError, ValueError, KeyError, TypeError):
            data = places.read(str(path), limits.SETTINGS)
            folder = Path(json.loads(data)["autoMemoryDirectory"]).expanduser()
    return folder if folder.is_dir() and any(memory_paths(str(folder))) else None


def _working_files(repo: Repository) -> list[str]:
    return repo.git("ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0")
