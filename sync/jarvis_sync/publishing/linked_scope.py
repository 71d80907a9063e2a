"""An instruction file holds wherever a symbolic link makes agents load it.

With `AGENTS.md -> .agents/AGENTS.md`, the file governs the repository and not just `.agents/`.
"""

import posixpath
from collections.abc import Iterable
from pathlib import PurePosixPath

from jarvis_sync.git.repository import Repository
from jarvis_sync.publishing.selection import LINK, link_target
from jarvis_sync.reading import agent_files

_PATHS_AT_ONCE = 1000  # a command line is limited


def at(repo: Repository, commit: str, paths: Iterable[str]) -> dict[str, str]:
    """For each of these files that is linked to from a folder above its own, the topmost one."""
    nested = _nested(paths)
    above = {folder for scope in nested.values() for folder in PurePosixPath(scope).parents}
    places = {str(folder / name) for folder in above for name in agent_files.INSTRUCTION_FILES}
    names = sorted(places)
    links: dict[str, str] = {}
    for start in range(0, len(names), _PATHS_AT_ONCE):
        entries = repo.entries(commit, names[start : start + _PATHS_AT_ONCE])
        links |= {p: blob for p, (mode, blob) in entries.items() if mode == LINK and p in places}
    if not links:
        return {}
    folders: dict[str, str] = {}
    with repo.blobs() as content:
        for link in sorted(links, key=lambda link: len(posixpath.dirname(link))):
            target, folder = link_target(link, content(links[link])), posixpath.dirname(link)
            if target in nested and (not folder or nested[target].startswith(f"{folder}/")):
                folders.setdefault(target, folder)
    return folders


def changed_since(
    repo: Repository, published: str | None, paths: Iterable[str], now: dict[str, str]
) -> list[str]:
    """The files to read again, because a link to them has come or gone since that commit."""
    nested = _nested(paths)
    if not (nested and published):
        return []
    if not repo.commit(published):
        return list(nested)
    then = at(repo, published, nested)
    return [path for path in nested if then.get(path) != now.get(path)]


def _nested(paths: Iterable[str]) -> dict[str, str]:
    """The instruction files in subfolders, each with its folder."""
    endings = tuple(agent_files.INSTRUCTION_FILES)
    files = ((path, agent_files.recognise(path)) for path in paths if path.endswith(endings))
    return {path: file.scope for path, file in files if file and file.is_instruction and file.scope}
