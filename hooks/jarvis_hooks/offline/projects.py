"""Which projects' rules apply in a folder.

A clone's project is the one that its default branch names, or else the one that `init` recorded.
The working tree comes last, so that a branch or an edit cannot switch the guards off. A clone in
which `jarvis uninstall --local` was run has no project.
"""

import os
from collections import namedtuple
from collections.abc import Iterator

from jarvis_core import limits, places, tie
from jarvis_hooks.offline import default_branch

_PROJECT_FILE = ".jarvis.toml"


class Project(namedtuple("Project", "root name")):
    root: str
    name: str

    @property
    def mismatch(self) -> str:
        """What the last start found: that the spine is "behind" this clone, or "unrelated"."""
        folders = places.git_folders(self.root)
        found = places.read(places.in_worktree(folders[0], "mismatch")) if folders else b""
        return found.decode(errors="replace")


def checkouts_around(path: str) -> Iterator[str]:
    """The root of each worktree that holds this path, nearest first."""
    root = os.path.abspath(path)
    while True:
        if os.path.exists(f"{root}/.git"):
            yield root
        if root == (parent := os.path.dirname(root)):
            return
        root = parent


def holding_in(roots: tuple[str, ...]) -> list[Project]:
    """Among nested worktrees, the nearest project and those that have it as a submodule."""
    found: list[Project] = []
    for root in roots:
        if found and not places.has_submodule(root, found[-1].root):
            break
        if _shows_signs(root) and (name := _name(root)):
            found.append(Project(root, name))
    # A clone that Jarvis has never seen may be on a branch without the project's file.
    if roots and not found and (name := _name(roots[0])):
        found.append(Project(roots[0], name))
    return found


def around(path: str) -> list[Project]:
    return holding_in(tuple(checkouts_around(path)))


def enter(folders: list[str]) -> list[Project]:
    """The projects around the first of a session's folders that has any.

    From then on the hook uses that clone's spine, wherever the agent has started the hook.
    """
    found = next(filter(None, map(around, folders)), [])
    if found:
        tie.enter(found[0].root, look_once=True)
    return found


def _shows_signs(root: str) -> bool:
    if os.path.exists(f"{root}/{_PROJECT_FILE}"):
        return True
    return any(os.path.isdir(places.state_in(folder)) for folder in places.git_folders(root) or ())


def _name(root: str) -> str | None:
    if (git_folders := places.git_folders(root)) is None:
        return None
    if os.path.exists(places.in_clone(git_folders[1], "off")):
        return None
    branch = default_branch.of(root, git_folders)
    if branch and branch["project"] and branch["ref"] != "HEAD":
        return branch["project"]
    kept = places.in_clone(git_folders[1], ".jarvis.toml")
    named = _named_in(kept) or (branch and branch["project"])
    return named or _named_in(f"{root}/{_PROJECT_FILE}")


def _named_in(path: str) -> str | None:
    if not (data := places.read(path, limits.PROJECT_FILE)):
        return None
    # Importing tomllib takes longer than the guard does, so the usual file is read here.
    key, _, value = data.partition(b"\n")[0].partition(b" = ")
    name = value.strip(b'"')
    if key == b"project" and value == b'"%s"' % name and name.translate(None, b"-_.").isalnum():
        return name.decode()

    from jarvis_core.errors import JarvisError
    from jarvis_core.project import ProjectFile

    try:
        return ProjectFile.parse(data).project
    except JarvisError:  # the startup hook reports the broken file
        return None
