"""A clone's default branch as it was last fetched, and the project that it names.

The guard hook needs this before every tool call, and has no time to run git. So the answer is kept
in the worktree's git folder for as long as git's files of refs stay as they are.
"""

from __future__ import annotations

import json
import os

from jarvis_core import places

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypedDict

    class DefaultBranch(TypedDict):
        ref: str  # HEAD if the clone has no default branch, as in a checkout of one pull request
        commit: str
        project: str | None  # as its .jarvis.toml has it
        stamps: dict[str, int]  # when each of git's files last changed


_GIT_SECONDS = 2
_WATCHED = (
    "config",
    "packed-refs",
    "reftable/tables.list",
    "refs/remotes",
    "refs/remotes/origin",
    "jarvis/published-ref",
)


def of(root: str, git_folders: tuple[str, str]) -> DefaultBranch | None:
    """None if the repository has no commit, or git cannot read it."""
    own, shared = git_folders
    path = places.in_worktree(own, "default-branch.json")
    try:
        kept: DefaultBranch = json.loads(places.read(path))
        if kept["stamps"] == _stamps(shared, list(kept["stamps"])):
            return kept
    except (ValueError, KeyError, TypeError):
        pass
    watched = [*_WATCHED, os.path.relpath(f"{own}/HEAD", shared)]
    stamps = _stamps(shared, watched)
    if (tip := _tip(root, shared)) is None:
        return None
    ref, commit = tip
    # Git replaces a ref's file to move it, which changes the folder too.
    stamps |= _stamps(shared, [os.path.dirname(ref) or "refs/heads"])
    project = _project(root, commit)
    found: DefaultBranch = {"ref": ref, "commit": commit, "project": project, "stamps": stamps}
    if project or os.path.isdir(places.state_in(shared)):  # Jarvis writes nothing into other clones
        keep(path, found)
    return found


def _stamps(folder: str, names: list[str]) -> dict[str, int]:
    paths = {name: f"{folder}/{name}" for name in names}
    return {
        name: os.stat(path).st_mtime_ns if os.path.exists(path) else 0
        for name, path in paths.items()
    }


def _tip(root: str, shared: str) -> tuple[str, str] | None:
    from jarvis_core import quick_git
    from jarvis_core.project import USUAL_BRANCHES

    names = ["HEAD", *USUAL_BRANCHES]
    if b"bare=true" in places.read(f"{shared}/config").replace(b" ", b""):
        # No worktree has a bare clone's own HEAD, which stays on the remote's default branch.
        pointer = os.fsdecode(places.read(f"{shared}/HEAD")).strip()
        names.insert(1, pointer.removeprefix("ref: refs/heads/"))
    published = os.fsdecode(places.read(places.in_clone(shared, "published-ref")))
    patterns = [published] * bool(published) + [
        f"refs/{where}/{name}"
        for where in ("remotes/origin", "remotes/*", "heads")
        for name in names
    ]
    layout = "--format=%(refname) %(objectname) %(symref)"
    listed = quick_git.output(root, "for-each-ref", layout, *patterns, seconds=_GIT_SECONDS) or b""
    rows = [line.split(" ") for line in os.fsdecode(listed).splitlines()]
    for pattern in patterns:
        before, _, after = pattern.partition("*")
        for ref, commit, target in rows:
            if ref == pattern or (after and ref.startswith(before) and ref.endswith(after)):
                return target or ref, commit
    head = quick_git.output(root, "rev-parse", "-q", "--verify", "HEAD", seconds=_GIT_SECONDS)
    return ("HEAD", head.decode().strip()) if head else None


def _project(root: str, commit: str) -> str | None:
    from jarvis_core import quick_git
    from jarvis_core.errors import JarvisError
    from jarvis_core.project import PROJECT_FILE, ProjectFile

    data = quick_git.output(
        root, "cat-file", "blob", f"{commit}:{PROJECT_FILE}", seconds=_GIT_SECONDS
    )
    try:
        return ProjectFile.parse(data).project if data else None
    except JarvisError:  # the push and each sync have reported the broken file
        return None


def keep(path: str, found: object) -> None:
    import contextlib
    from pathlib import Path

    from jarvis_core.files import write_atomically

    with contextlib.suppress(OSError):  # in a read-only clone, git is run every time
        write_atomically(Path(path), json.dumps(found), 0o644)
