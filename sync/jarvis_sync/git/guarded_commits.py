"""Counts how often people change what a path guard covers, to tell whether the guard is wise."""

from collections.abc import Sequence
from functools import cache

from jarvis_core.globs import matches_path
from jarvis_sync.git.repository import Repository

LAST = 500


def count(
    repo: Repository, globs: Sequence[str], excepted: Sequence[str] = (), *, additions: bool = True
) -> dict[str, int]:
    """For each glob, how many of HEAD's last commits changed a path that it covers."""
    commits = _changed_paths(repo, additions) if globs and repo.commit("HEAD") else []

    @cache
    def covers(glob: str, path: str) -> bool:
        return matches_path(glob, path) and not any(matches_path(each, path) for each in excepted)

    return {
        glob: sum(any(covers(glob, path) for path in paths) for paths in commits) for glob in globs
    }


def _changed_paths(repo: Repository, additions: bool) -> list[list[str]]:
    # A merge repeats its branch's changes, and a shallow clone's oldest commit seems to add all.
    log = repo.git(
        *("-c", f"log.showRoot={not repo.is_shallow}", "log", f"-{LAST}", "--no-merges", "-z"),
        *("--no-renames", "--no-show-signature", "--name-status", "--format=%H", "HEAD", "--"),
    )
    commits: list[list[str]] = []
    fields = iter(log.split("\0")[:-1])
    for field in fields:
        if len(status := field.strip()) > 1:
            commits.append([])
        elif (path := next(fields)) and (additions or status != "A"):
            commits[-1].append(path)
    return commits
