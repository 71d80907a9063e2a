"""Which files git tracks, ignores or sees as modified. Starting git would take too long."""

import os
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import cached_property

from jarvis_core import places
from jarvis_core.globs import matches_path
from jarvis_hooks.guarding.call import Call
from jarvis_hooks.guarding.paths import is_glob, repository_around, start_of
from jarvis_hooks.guarding.searches.git_index import Entry, read_index
from jarvis_hooks.guarding.searches.walk import walk

_EXCLUDING = (":!", ":^", ":(exclude)")
_FROM_ROOT = (":/", ":(top)")


class Repository:
    """The repository around a call's folder. Paths are relative to that folder, as in git."""

    def __init__(self, call: Call) -> None:
        self._call, self._folder = call, os.path.normpath(call.folder)
        self._is_there = bool(root := repository_around(call.folder))
        self._root = root or self._folder
        self._git, self._common = places.git_folders(self._root) or (f"{self._root}/.git",) * 2
        self._rules: dict[str, list[str]] = {}

    def named(self, pathspecs: list[str]) -> list[str]:
        """The pathspecs that are plain paths, or globs that the shell would also expand."""
        return [self._anchored(each) for each in pathspecs if not each.startswith(_EXCLUDING)]

    def tracked(self, pathspecs: list[str]) -> Iterator[str]:
        return map(self._shown, self._selected(iter(self._index), pathspecs))

    def modified(self, pathspecs: list[str]) -> Iterator[str]:
        for name in self._selected(iter(self._index), pathspecs, cost=0.25):
            if self._index[name].differs_from(f"{self._root}/{name}"):
                yield self._shown(name)

    def untracked(
        self,
        pathspecs: list[str],
        *,
        ignored: bool,
        others: bool,
        in_new_folders: bool = True,
        kept: list[str] | None = None,
    ) -> Iterator[str]:
        known = {name[:at] for name in self._index for at, sign in enumerate(name) if sign == "/"}

        def is_wanted(name: str) -> bool:
            path = f"{self._root}/{name}"
            if name in self._index or any(matches_path(glob, name) for glob in kept or []):
                return False
            if os.path.isdir(path) and name not in known:
                is_repository = name == ".git" or os.path.exists(f"{path}/.git")
                return in_new_folders and not is_repository and (ignored or not self.ignores(path))
            return name in known or (ignored if self.ignores(path) else others)

        names = walk(self._call, self._root, is_wanted) if self._is_there else iter(())
        files = (name for name in names if not os.path.isdir(f"{self._root}/{name}"))
        return map(self._shown, self._selected(files, pathspecs))

    def ignores(self, path: str) -> bool:
        """The last rule that matches decides, as in git. The user's global rules are not read."""
        name, is_ignored = self._inside(path), False
        starts = [0, *(at + 1 for at, sign in enumerate(name) if sign == "/")]
        for at in starts:
            rules = self._rules_in(name[:at])
            self._call.disk.may_look(self._root, len(rules) // 16)
            for rule in rules:
                if rule.startswith("!") == is_ignored and matches_path(rule.lstrip("!"), name[at:]):
                    is_ignored = not is_ignored
        return is_ignored

    def has_branch(self, name: str) -> bool:
        refs = [f"refs/{kind}/{name}" for kind in ("heads", "tags", "remotes/origin")]
        packed = start_of(f"{self._common}/packed-refs").decode(errors="replace")
        return any(os.path.isfile(f"{self._common}/{ref}") or f" {ref}\n" in packed for ref in refs)

    def _selected(
        self, names: Iterator[str], pathspecs: list[str], cost: float = 1
    ) -> Iterator[str]:
        included = self._patterns(self.named(pathspecs) or ["."])
        excluded = self._patterns(
            [each.removeprefix(s) for each in pathspecs for s in _EXCLUDING if each.startswith(s)]
        )
        for name in names:
            if included.cover(name) and not excluded.cover(name):
                if not self._call.disk.may_look(self._folder, cost):
                    return
                yield name

    def _patterns(self, pathspecs: list[str]) -> "_Patterns":
        filled = (name for each in pathspecs for name in self._call.disk.filled(each))
        patterns = _Patterns({self._inside(name) for name in filled})
        self._call.shell.actions.spend(len(patterns.globs) * len(self._index) // 200)
        return patterns

    def _anchored(self, pathspec: str) -> str:
        for sign in _FROM_ROOT:
            if pathspec.startswith(sign):
                return f"{self._root}/{pathspec.removeprefix(sign)}"
        return pathspec

    def _inside(self, path: str) -> str:
        return f"{os.path.normpath(self._call.path(path))}/".removeprefix(f"{self._root}/")[:-1]

    def _shown(self, name: str) -> str:
        return f"{self._root}/{name}".removeprefix(f"{self._folder}/")

    def _rules_in(self, prefix: str) -> list[str]:
        if prefix not in self._rules:
            files = [] if prefix else [f"{self._common}/info/exclude"]
            text = b"\n".join(map(start_of, [*files, f"{self._root}/{prefix}.gitignore"]))
            lines = text.decode(errors="replace").splitlines()
            self._rules[prefix] = [line for line in lines if line.strip() and line[0] != "#"]
        return self._rules[prefix]

    @cached_property
    def _index(self) -> dict[str, Entry]:
        data = start_of(f"{self._git}/index", 50_000_000)
        if not self._call.disk.may_look(self._folder, len(data) // 1000):
            return {}
        return read_index(data, is_sha256=b"= sha256" in start_of(f"{self._common}/config"))


class _Patterns:
    """Pathspecs, from the root. A folder covers what is in it, and `*` spans folders."""

    def __init__(self, pathspecs: set[str]) -> None:
        self._plain = pathspecs
        self.globs = list(filter(is_glob, pathspecs))

    def cover(self, name: str) -> bool:
        if any(fnmatchcase(name, glob) for glob in self.globs):
            return True
        while name and name not in self._plain:
            name = name.rpartition("/")[0]
        return name in self._plain
