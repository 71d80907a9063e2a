"""Matches touched files against the snapshot. Most tool calls end here, so this imports little."""

from __future__ import annotations

import os

from jarvis_hooks.offline import projects
from jarvis_hooks.recalling import level, matching
from jarvis_hooks.recalling.given import Given, name_of
from jarvis_hooks.recalling.index import Index

TYPE_CHECKING = False
if TYPE_CHECKING:
    from jarvis_hooks.offline.projects import Project
    from jarvis_hooks.recalling.matching import Match

    Matched = tuple[Project, Index, list[Match]]


def first_matched(
    files: list[str], whole: list[str], own: list[Project], given: Given
) -> Matched | None:
    """Where the files are of two projects, the second one's memories come with its next file.

    `whole` are the documents among them that the agent has seen from start to end.
    """
    try:
        for project, paths in by_project(whole, own).items() if whole else ():
            if level.at_files(project.root):
                mark_seen(project.name, paths, given)
        for project, paths in by_project(files, own).items():
            index = Index(project.name)
            if matches := _new_matches(project, index, paths, given):
                return project, index, matches
    except OSError:  # with no record of what was said, every call would say it again
        pass
    return None


def by_project(files: list[str], own: list[Project]) -> dict[Project, list[str]]:
    """The files of the session's own projects, in any worktree, as paths from their roots."""
    names, found = {each.name for each in own}, dict["Project", list[str]]()
    holders = {tuple(projects.checkouts_around(own[0].root)): own}
    for file in files:
        if (roots := tuple(projects.checkouts_around(os.path.dirname(file)))) not in holders:
            holders[roots] = projects.holding_in(roots)
        for project in holders[roots]:
            if project.name in names:
                found.setdefault(project, []).append(os.path.relpath(file, project.root))
    return found


def mark_seen(project: str, paths: list[str], given: Given) -> None:
    """Keeps back what the agent opened or wrote, until it changes or has a warning."""
    index = Index(project)
    for name in (name_of(project, path) for path in paths):
        if version := index.get(f"version {name}"):
            given.add("given", [(name, version)])
        else:
            given.add("known", [(name,)])


def _new_matches(project: Project, index: Index, files: list[str], given: Given) -> list[Match]:
    def is_new(match: Match) -> bool:
        is_had = given.has(match.name, match.version) and given.holds("related", match.name)
        return not (is_had or given.holds("passed", match.name, match.file))

    if not level.at_files(project.root) or project.mismatch == "unrelated":
        return []
    found = [each for file in files for each in matching.of_file(index, project.root, file, is_new)]
    given.add("related", ((each.name,) for each in found))
    return [each for each in found if not given.has(each.name, each.version)]
