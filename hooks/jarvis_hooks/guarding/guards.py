"""Checks what an agent is about to do against the guards of the hard rules."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from functools import cache

from jarvis_core.globs import matches_command, matches_path, may_match_within
from jarvis_hooks.guarding.command_line_actions import Actions
from jarvis_hooks.guarding.prose import Wording
from jarvis_hooks.offline import projects
from jarvis_hooks.offline.guards_snapshot import guards_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from jarvis_core.rows.startup import Guard


class Objection:
    def __init__(self, guard: Guard, subject: str | None) -> None:
        self.guard = guard
        self.subject = subject  # the command or path that matched; None if it cannot be read

    @property
    def decision(self) -> str:
        return self.guard["decision"]

    @property
    def reason(self) -> str:
        guard = self.guard
        if self.subject is None:
            return (
                "This line is too long, is nested too deeply, or reaches too many files, to be "
                "checked against the team's hard rules."
            )
        verb = "forbids" if self.decision == "deny" else "needs a person's consent for"
        subject = self.subject if len(self.subject) <= 200 else self.subject[:200] + "…"
        action = f"`{subject}`" if guard["on"] == "commands" else f"changing {subject or '.'}"
        reason = (
            f'The team\'s hard rule "{guard["title"]}" ({guard["path"]}) {verb} {action}, '
            f"which matches `{guard['glob']}`."
        )
        # The agent shows this in its terminal, where a title's escape codes would act.
        return "".join(c if c.isprintable() or c == "\u3000" else ascii(c)[1:-1] for c in reason)


class Guards:
    """The guards of each checkout that an action touches, read from the snapshots once."""

    def __init__(self, root: str = "", guards: list[Guard] | None = None) -> None:
        """If `guards` is given, it replaces the guards of the project at `root`."""
        self._by_root = {} if guards is None else {root: guards}
        self._holding_in = cache(projects.holding_in)

    def objection(self, actions: Actions, homes: list[str]) -> Objection | None:
        """Returns a denial if there is one, or else a question, or else None.

        The guards of the folders in `homes` apply to a command wherever it runs.
        """
        found = []
        folders = dict.fromkeys([*homes, *(folder for _, folder, _ in actions.commands)])
        roots = {folder: self._roots_of(folder) for folder in folders}
        for words, folder, wrapped in actions.commands:
            for root in dict.fromkeys(root for each in (*homes, folder) for root in roots[each]):
                found += self._against_command(root, words, wrapped)
        found += self._against_files(actions.files)
        for folder in actions.disk.unsearched:
            found += self._against_unsearched(folder)
        if not actions.is_whole:  # any guard might have matched
            guards = (g for each in roots.values() for root in each for g in self._by_root[root])
            found += [Objection(guard | {"decision": "ask"}, None) for guard in guards]
        return min(found, key=lambda each: each.decision != "deny", default=None)

    def _against_command(self, root: str, words: list[str], wrapped: list[str]) -> list[Objection]:
        wording = Wording(words)
        return [
            Objection(guard, wording.whole)
            for guard in self._by_root[root]
            if guard["on"] == "commands"
            and wording.matches(guard["glob"])
            # If a wrapped command matches too, that command is judged instead, because only there
            # can a message be told from an action.
            and not any(matches_command(guard["glob"], inner) for inner in wrapped)
        ]

    def _against_files(self, files: list[tuple[str, bool]]) -> Iterator[Objection]:
        """Stops at the first denial.

        A search can list thousands of files, so each folder is looked up only once.
        """
        roots_of, real = cache(self._roots_of), cache(os.path.realpath)
        for named, removed in dict.fromkeys(files):
            for path in _spellings(named, removed, real):
                roots = roots_of(path if os.path.isdir(path) else os.path.dirname(path))
                is_emptied = removed and not os.path.isfile(path)
                for guard, inside in self._on_path(path, roots):
                    if matches_path(guard["glob"], inside, or_holds=is_emptied):
                        yield Objection(guard, inside)
                        if guard["decision"] == "deny":
                            return

    def _against_unsearched(self, folder: str) -> list[Objection]:
        return [
            Objection(guard | {"decision": "ask"}, None)
            for guard, inside in self._on_path(folder, self._roots_of(folder))
            if may_match_within(guard["glob"], inside)
        ]

    def _on_path(self, path: str, roots: list[str]) -> list[tuple[Guard, str]]:
        """The path guards of these projects, each with the path as seen from its project's root."""
        return [
            (guard, path[len(root) :].strip("/"))
            for root in roots
            for guard in self._by_root[root]
            if guard["on"] == "paths"
        ]

    def _roots_of(self, path: str) -> list[str]:
        found = self._holding_in(tuple(projects.checkouts_around(path)))
        if not found:
            return [root for root in self._by_root if f"{path}/".startswith(f"{root}/")][:1]
        for project in found:
            if project.root not in self._by_root:
                self._by_root[project.root] = guards_of(project)
        return [project.root for project in found]


def _spellings(path: str, removed: bool, real: Callable[[str], str]) -> list[str]:
    """A path as it is named, and where its links lead. Removing a link leaves its target alone."""
    folder, name = os.path.split(path)
    entry = os.path.normpath(os.path.join(real(folder), name))
    target = real(path) if not removed and os.path.islink(entry) else entry
    return list(dict.fromkeys([os.path.normpath(path), entry, target]))
