"""The hard rules and guards of a clone's default branch, for a machine with no spine or snapshot.

Reading every memory file is slow, so the result is kept until the branch moves.
"""

from __future__ import annotations

import json
import os

from jarvis_core import places
from jarvis_core.reader import READER_VERSION
from jarvis_hooks.offline import default_branch
from jarvis_hooks.offline.projects import Project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from jarvis_core.rows.startup import Startup


def startup(project: Project, module: str | None = None) -> Startup | None:
    """As `api.startup` would answer. None if the repository has no commit."""
    git_folders = places.git_folders(project.root)
    if not (git_folders and (branch := default_branch.of(project.root, git_folders))):
        from jarvis_hooks.offline import rule_files

        rule_files.require_no_commit(project.root)
        return None
    name: places.InWorktree = "module-rules-from-git.json" if module else "rules-from-git.json"
    path = places.in_worktree(git_folders[0], name)
    # An upgrade may read the same files in another way.
    key = [branch["commit"], project.name, module, READER_VERSION, os.stat(__file__).st_mtime_ns]
    if not branch["project"]:  # this clone's own project file then names the sources
        own = (f"{project.root}/.jarvis.toml", places.in_clone(git_folders[1], ".jarvis.toml"))
        key += [os.stat(each).st_mtime_ns for each in own if os.path.exists(each)]
    try:
        kept = json.loads(places.read(path))
        if kept["key"] == key:
            found: Startup = kept["startup"]
            return found
    except (ValueError, KeyError, TypeError):
        pass

    from jarvis_hooks.offline import rule_files, rules_page

    rules, rejected = rule_files.hard_rules(project.root, branch["commit"])
    found = rules_page.startup(project.name, rules, module, rejected)
    default_branch.keep(path, {"key": key, "startup": found})
    return found


def origin(project: Project) -> str:
    """Where the rules were read, in words."""
    git_folders = places.git_folders(project.root)
    branch = default_branch.of(project.root, git_folders) if git_folders else None
    if branch is None or branch["ref"] == "HEAD":
        return "the commit that is checked out"
    name = branch["ref"].removeprefix("refs/remotes/").removeprefix("refs/heads/")
    return f"the default branch ({name[:60]}, at {branch['commit'][:7]})"
