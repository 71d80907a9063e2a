"""Checks what an agent is about to do against the guards of the hard rules."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from functools import cache

from jarvis_core import places
from jarvis_core.globs import matches_command, matches_path, may_match_within
from jarvis_hooks.guarding.objection import NO_PAUSING, Objection
from jarvis_hooks.guarding.prose import Wording
from jarvis_hooks.offline import projects
from jarvis_hooks.offline.guards_snapshot import NARROWING, as_enforced, guards_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from jarvis_core.rows.startup import Guard
    from jarvis_hooks.guarding.ledger import Ledger
    from jarvis_hooks.guarding.narrowing import Narrowing

_FOR_PEOPLE = ("/guard-pauses.json", ".git/jarvis/off")  # writing either lifts guards


class Guards:
    """The guards of each checkout that an action touches, read from the snapshots once."""

    def __init__(
        self, root: str = "", guards: list[Guard] | None = None, *, alone: bool = False
    ) -> None:
        """If `guards` is given, it replaces the guards of the project at `root`.

        With `alone`, no other guard counts, and no pause.
        """
        self._by_root = {} if guards is None else {root: as_enforced(guards)}
        self._is_alone = alone
        self._holding_in = cache(projects.holding_in)
        self._fold, self._paused = cache(_folding), cache(_paused)
        self._narrowings: dict[str, Narrowing] = {}
        self.projects: dict[str, projects.Project] = {}  # those that were met, by their roots
        self.waived: list[tuple[Objection, str]] = []  # what matched and passed, and why

    def objection(self, actions: Ledger, homes: list[str]) -> Objection | None:
        """Returns a denial if there is one, or else a question, or else None.

        The guards of the folders in `homes` apply to a command wherever it runs.
        """
        self._narrowings, self.waived = {}, []
        question = None
        for objection in self._objections(actions, homes):
            if objection.decision == "deny":
                return objection
            question = question or objection
        return question

    def _objections(self, actions: Ledger, homes: list[str]) -> Iterator[Objection]:
        if not self._is_alone:
            yield from _against_pausing(actions)
        folders = dict.fromkeys([*homes, *(folder for _, folder, _ in actions.commands)])
        roots = {folder: self._roots_of(folder) for folder in folders}
        for number, (_, folder, _) in enumerate(actions.commands):
            for root in dict.fromkeys(root for each in (*homes, folder) for root in roots[each]):
                yield from self._against_command(actions, number, root)
        yield from self._against_files(actions)
        for folder in actions.disk.unsearched:
            yield from self._against_unsearched(folder)
        if not actions.is_whole:  # any guard might have matched
            guards = (g for each in roots.values() for root in each for g in self._unpaused(root))
            yield from (Objection(guard | {"decision": "ask"}, None) for guard in guards)

    def _against_command(self, actions: Ledger, number: int, root: str) -> Iterator[Objection]:
        words, _, wrapped = actions.commands[number]
        wording = Wording(words)
        for guard in self._by_root[root]:
            if guard["on"] == "commands" and wording.matches(guard["glob"]):
                # If a wrapped command matches too, that command is judged instead, because only
                # there can a message be told from an action. Likewise, a branch or an exception
                # is known only once the variables are filled in.
                better = wrapped + actions.filled_in(number) if _is_narrowed(guard) else wrapped
                if not any(matches_command(guard["glob"], other) for other in better):
                    yield from self._upheld(Objection(guard, wording.whole), root, actions, number)

    def _against_files(self, actions: Ledger) -> Iterator[Objection]:
        """A search can list thousands of files, so each folder is looked up only once."""
        roots_of, real = cache(self._roots_of), cache(os.path.realpath)

        @cache
        def matching(named: str, removed: bool) -> list[tuple[str, Guard, str]]:
            found = []
            for path in _spellings(named, removed, real):
                if path.lower().endswith(_FOR_PEOPLE) and not self._is_alone:
                    return [("", NO_PAUSING, path)]
                roots = roots_of(path if os.path.isdir(path) else os.path.dirname(path))
                is_emptied = removed and not os.path.isfile(path)
                for root, guard, inside in self._on_path(path, roots):
                    fold = self._fold(root)
                    if matches_path(fold(guard["glob"]), fold(inside), or_holds=is_emptied):
                        found.append((root, guard, inside))
            return found

        for position, file in enumerate(actions.files):
            for root, guard, inside in matching(*file):
                yield from self._upheld(Objection(guard, inside), root, actions, position)

    def _upheld(self, objection: Objection, root: str, actions: Ledger, at: int) -> list[Objection]:
        """Nothing if the rule is paused or lets this pass. `at` numbers the command or the file."""
        guard, cause, objection.root = objection.guard, None, root
        if guard is not NO_PAUSING and self._is_paused(guard, root):
            cause = "the rule is paused"
        elif _is_narrowed(guard):
            if root not in self._narrowings:
                from jarvis_hooks.guarding.narrowing import Narrowing

                guards = self._by_root[root]
                self._narrowings[root] = Narrowing(actions, root, guards, self._fold(root))
            narrowing = self._narrowings[root]
            judge = narrowing.of_command if guard["on"] == "commands" else narrowing.of_file
            cause = judge(objection, at)
        if cause:
            self.waived.append((objection, cause))
        return [] if cause else [objection]

    def _is_paused(self, guard: Guard, root: str) -> bool:
        return not self._is_alone and guard["path"] in self._paused(root)

    def _unpaused(self, root: str) -> list[Guard]:
        return [guard for guard in self._by_root[root] if not self._is_paused(guard, root)]

    def _against_unsearched(self, folder: str) -> list[Objection]:
        return [
            Objection(guard | {"decision": "ask"}, None)
            for root, guard, inside in self._on_path(folder, self._roots_of(folder))
            if may_match_within(self._fold(root)(guard["glob"]), self._fold(root)(inside))
            and not self._is_paused(guard, root)
        ]

    def _on_path(self, path: str, roots: list[str]) -> list[tuple[str, Guard, str]]:
        """The path guards of these projects, each with the path as seen from its project's root."""
        return [
            (root, guard, path[len(root) :].strip("/"))
            for root in roots
            for guard in self._by_root[root]
            if guard["on"] == "paths"
        ]

    def _roots_of(self, path: str) -> list[str]:
        found = [] if self._is_alone else self._holding_in(tuple(projects.checkouts_around(path)))
        if not found:
            return [root for root in self._by_root if f"{path}/".startswith(f"{root}/")][:1]
        for project in found:
            self.projects[project.root] = project
            if project.root not in self._by_root:
                self._by_root[project.root] = as_enforced(guards_of(project))
        return [project.root for project in found]


def _against_pausing(actions: Ledger) -> list[Objection]:
    if not any(map(actions.mentions, ("pause", "resume", "uninstall"))):  # true of most calls
        return []
    from jarvis_hooks.guarding import pause_attempts

    command = pause_attempts.find(actions)
    return [Objection(NO_PAUSING, command)] if command else []


def _is_narrowed(guard: Guard) -> bool:
    return any(key in guard for key in NARROWING)


def _paused(root: str) -> list[str]:
    git_folders = places.git_folders(root)
    if not (git_folders and os.path.exists(places.in_clone(git_folders[1], "guard-pauses.json"))):
        return []
    from jarvis_hooks.guarding import pauses

    return [pause["path"] for pause in pauses.in_force(root)]


def _folding(root: str) -> Callable[[str], str]:
    """Makes two paths of this worktree equal if its file system takes them for one file."""
    git_folders = places.git_folders(root)
    config = places.read(f"{git_folders[1]}/config") if git_folders else b""
    is_found_by_git = b"ignorecase=true" in config.lower().replace(b" ", b"")
    return _without_case if is_found_by_git or os.path.exists(f"{root}/.GIT") else str


def _without_case(text: str) -> str:
    if text.isascii():
        return text.lower()
    import unicodedata

    return unicodedata.normalize("NFC", text).lower()  # macOS also ignores how é is composed


def _spellings(path: str, removed: bool, real: Callable[[str], str]) -> list[str]:
    """A path as it is named, and where its links lead. Removing a link leaves its target alone."""
    folder, name = os.path.split(path)
    entry = os.path.normpath(os.path.join(real(folder), name))
    target = real(path) if not removed and os.path.islink(entry) else entry
    return list(dict.fromkeys([os.path.normpath(path), entry, target]))
