"""Which files of a commit are memories: those in `sources`, less `exclude` and the stand-ins."""

from __future__ import annotations

import posixpath
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, NamedTuple

from jarvis_core import this_clone
from jarvis_core.errors import JarvisError
from jarvis_core.globs import matches_path
from jarvis_sync.git import history
from jarvis_sync.git.repository import GitError, Repository
from jarvis_sync.publishing import left_out
from jarvis_sync.publishing.left_out import Omission
from jarvis_sync.reading import pointers
from jarvis_sync.reading.memory_file import is_memory

if TYPE_CHECKING:
    from jarvis_core.rows.publishing import Finish, LeftOut, Source

LINK, _SUBMODULE = "120000", "160000"
_WAY_OUT = "list it under `exclude` in .jarvis.toml"


class Selection(NamedTuple):
    sources: list[str]
    exclude: tuple[str, ...] = ()
    accept: Mapping[str, list[str]] = {}  # decides no file, but is published with the others

    def excludes(self, path: str) -> bool:
        return any(matches_path(glob, path) for glob in self.exclude)

    def excluding(self, more: tuple[str, ...]) -> Selection:
        return self._replace(exclude=tuple(dict.fromkeys(self.exclude + more)))

    def as_lists(self) -> list[list[str]]:
        return [self.sources, list(self.exclude)]

    def is_published(self, source: Source) -> bool:
        """Whether the spine has this selection. A spine of release 0.1.0 keeps only the sources."""
        exclude = list(self.exclude)
        stored = (source.get("exclusions", exclude), source.get("accept", self.accept))
        return source["folders"] == self.sources and stored == (exclude, self.accept)


class Contents(NamedTuple):
    selection: Selection
    files: dict[str, str]  # each memory's blob id, by path
    stand_ins: dict[str, str]
    left_out: list[LeftOut]

    def wanted(self) -> Callable[[str], bool]:
        """Tells whether a path of an earlier commit counts as a memory."""
        is_inside = history.inside(self.selection.sources)
        return cache(
            lambda path: (
                is_inside(path) and not (path in self.stand_ins or self.selection.excludes(path))
            )
        )

    def finish(self, head: str, source: Source) -> Finish:
        finish: Finish = {"head": head, "folders": self.selection.sources}
        if "exclusions" in source:
            finish["exclusions"] = list(self.selection.exclude)
        if "accept" in source:
            finish["accept"] = dict(self.selection.accept)
        return finish | left_out.to_record(self.left_out, source)


def at(repo: Repository, commit: str, source: Source | None) -> Selection:
    """What the commit's .jarvis.toml selects.

    If the commit has none, this clone's own file decides. The sources that other clones have
    published are then kept too, unless this clone is private or has taken them out of its file.
    """
    if committed := repo.project_file_at(commit):
        return Selection(committed.sources, committed.exclude, committed.accept)
    own, checkout = repo.project_file(), repo.checkout
    earlier = [] if this_clone.is_private(checkout) else published(source).sources
    withdrawn = this_clone.offered(checkout) - set(own.sources)
    sources = [each for each in dict.fromkeys([*earlier, *own.sources]) if each not in withdrawn]
    return Selection(sources, own.exclude, own.accept)


def published(source: Source | None) -> Selection:
    if source is None:
        return Selection([])
    return Selection(source["folders"] or [], tuple(source.get("exclusions") or ()))


def excluded_since(repo: Repository, fork_point: str | None, trunk: str | None) -> tuple[str, ...]:
    """What the default branch has excluded since a branch left it. A merge keeps those entries."""
    if not (fork_point and trunk) or fork_point == trunk:
        return ()
    try:
        now = repo.project_file_at(trunk)
        then = now and now.exclude and repo.project_file_at(fork_point)
    except GitError:
        raise
    except JarvisError:  # a broken .jarvis.toml, which each sync reports
        return ()
    return (
        tuple(glob for glob in now.exclude if not then or glob not in then.exclude) if now else ()
    )


def contents(repo: Repository, commit: str, selection: Selection) -> Contents:
    entries = repo.entries(commit, selection.sources)
    entries |= _links_above(repo, commit, selection.sources, entries)
    if selection.exclude:
        entries = {path: each for path, each in entries.items() if not selection.excludes(path)}
    files = {
        path: blob
        for path, (mode, blob) in entries.items()
        if mode.startswith("100") and is_memory(path)
    }
    with repo.blobs() as read:

        def content(path: str) -> bytes:
            return read(entries[path][1])

        def exists(path: str) -> bool:
            return bool(repo.git("ls-tree", "--full-tree", commit, "--", path))

        stand_ins = pointers.stand_ins(files, content)
        others = {path: entries[path][0] for path in entries.keys() - files.keys()}
        omissions = list(_omissions(selection, files, others, content, exists))
    files = {path: blob for path, blob in files.items() if path not in stand_ins}
    return Contents(selection, files, stand_ins, left_out.findings(omissions))


def link_target(link: str, text: bytes) -> str | None:
    """Where a symbolic link leads, from the repository's root. None if it leads out of it."""
    written = text.decode("utf-8", "surrogateescape")
    target = posixpath.normpath(posixpath.join(posixpath.dirname(link), written))
    return None if target.startswith("/") or target.split("/")[0] == ".." else target


def _links_above(
    repo: Repository, commit: str, sources: list[str], entries: dict[str, tuple[str, str]]
) -> dict[str, tuple[str, str]]:
    """Git lists nothing for `.claude/rules` where `.claude` is a link or a submodule."""
    empty = [
        source
        for source in sources
        if "/" in source
        and source not in entries
        and not any(path.startswith(f"{source}/") for path in entries)
    ]
    above = {str(folder) for source in empty for folder in PurePosixPath(source).parents[:-1]}
    found = {}
    for folder in sorted(above):  # one at a time, or git would look inside the outer ones
        mode, *rest = repo.git("ls-tree", "--full-tree", commit, "--", folder).split() or [""]
        if mode in (LINK, _SUBMODULE):
            found[folder] = (mode, rest[1])
    return found


def _omissions(
    selection: Selection,
    files: dict[str, str],
    others: dict[str, str],
    content: Callable[[str], bytes],
    exists: Callable[[str], bool],
) -> Iterator[Omission]:
    """`others` has the mode of each entry that is no memory."""
    for path, mode in others.items():
        holders = (each for each in selection.sources if f"{path}/".startswith(f"{each}/"))
        source = next(holders, "." if "." in selection.sources else path)
        if mode == _SUBMODULE:
            remedy = f"Run `jarvis init` in it to make it a project of its own, or {_WAY_OUT}."
            yield Omission(path, source, "a submodule", remedy, remedy)
        elif mode == LINK and left_out.may_lead_to_memory(path):
            target = link_target(path, content(path))
            if not target:
                remedy = f"Commit a copy in its place, or {_WAY_OUT}."
                yield Omission(path, source, left_out.A_LINK_OUT, remedy, remedy)
            elif _is_accounted_for(target, selection, files, others):
                continue
            elif exists(target):
                remedy = f'Add its target, "{target}", to `sources`, or {_WAY_OUT}.'
                many = f"Add the link's target to `sources`, or {_WAY_OUT}."
                yield Omission(path, source, left_out.A_LINK, remedy, many)
            else:
                remedy = f'Git has no "{target}". Commit that, or correct or delete the link.'
                many = "Commit the link's target, or correct or delete the link."
                yield Omission(path, source, left_out.A_BROKEN_LINK, remedy, many)
        elif mode != LINK and not path.endswith(".md"):
            yield from filter(None, [left_out.in_another_format(path, source, _WAY_OUT)])


def _is_accounted_for(
    target: str, selection: Selection, files: dict[str, str], others: dict[str, str]
) -> bool:
    """Whether a link's target is a memory, holds some, is excluded, or is judged by itself."""
    if target in files or target in others or selection.excludes(target):
        return True
    return any(path.startswith(f"{target}/") for path in files) and any(
        each == "." or f"{target}/".startswith(f"{each}/") or each.startswith(f"{target}/")
        for each in selection.sources
    )
