"""Finds the memory files that are not in force: unpushed, ignored, or outside the repository."""

import contextlib
import json
import os
import re
from pathlib import Path, PurePosixPath

from jarvis_core import limits, places
from jarvis_core.errors import JarvisError
from jarvis_sync.git.history import inside
from jarvis_sync.git.repository import Repository
from jarvis_sync.onboarding import survey
from jarvis_sync.publishing.folder_source import memory_paths
from jarvis_sync.reading import pointers
from jarvis_sync.reading.decoding import MAX_FILE_BYTES
from jarvis_sync.reading.memory_file import Vocabulary, is_memory, read
from jarvis_sync.reading.problems import RejectedError


def sources(repo: Repository) -> list[str]:
    """Kept for callers of release 0.1.0. `init` uses `Proposal`."""
    return ["memory", *(each.path for each in survey.of(repo).found)]


def unpublished(repo: Repository, folders: list[str], published: str | None) -> list[str]:
    """Memory files that are not, or not as they are now, in the published commit."""
    places_on_disk = {each: repo.root / each for each in folders}
    real = {each: path for each, path in places_on_disk.items() if path.resolve() == path}
    on_disk = {each for each, path in real.items() if path.is_file() and is_memory(each)} | {
        PurePosixPath(folder, name).as_posix()
        for folder, path in real.items()
        if path.is_dir()
        for name in memory_paths(str(path))
    }
    on_disk -= pointers.stand_ins(on_disk, lambda path: places.read(f"{repo.root}/{path}")).keys()
    if not (published and folders and repo.commit(published)):
        return sorted(on_disk)
    differing = repo.git("diff", "--name-only", "--no-renames", "-z", published, "--", *folders)
    same = repo.tree(published, folders).keys() - set(differing.split("\0"))
    return sorted(on_disk - same)


def uncommitted(repo: Repository, folders: list[str]) -> list[str]:
    """Memory files that were added, edited or deleted since HEAD."""
    asked = ("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--", *folders)
    paths = (entry[3:] for entry in repo.git(*asked).split("\0"))
    return list(filter(inside(folders), paths))


def waiting(repo: Repository, folders: list[str], published: str | None) -> list[str]:
    """Those of these sources that the published commit's project file does not name."""
    with contextlib.suppress(JarvisError):  # the sync has reported a broken file
        if published and repo.commit(published) and (in_force := repo.project_file_at(published)):
            return [each for each in folders if each not in in_force.sources]
    return []


def ignored(repo: Repository, folders: list[str]) -> list[str]:
    asked = ("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--", *folders)
    paths = list(filter(is_memory, repo.git(*asked).split("\0"))) if folders else []
    return [folder for folder in folders if any(map(inside([folder]), paths))]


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
