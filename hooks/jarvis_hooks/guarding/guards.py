"""Holds what an agent is about to do against the guards of the hard rules."""

import os
from collections.abc import Callable, Iterator
from functools import cache

from jarvis_core.globs import matches_command, matches_path, may_match_within
from jarvis_hooks.guarding.command_line_actions import Actions
from jarvis_hooks.guarding.prose import Wording
from jarvis_hooks.offline.guards_snapshot import Guard, project_around, stored_guards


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
                "This line is nested too deeply, or reaches too many files, to be checked against "
                "the team's hard rules."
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
        """`guards`, if given, hold in `root` in place of its project's."""
        self._by_root = {} if guards is None else {root: guards}

    def objection(self, actions: Actions, homes: list[str]) -> Objection | None:
        """A denial, else a question, else nothing. Those of `homes` bind a command anywhere."""
        found = []
        folders = dict.fromkeys([*homes, *(folder for _, folder, _ in actions.commands)])
        roots = {folder: self._root_of(folder) for folder in folders}
        for words, folder, wrapped in actions.commands:
            for root in dict.fromkeys(roots[each] for each in (*homes, folder)):
                found += self._against_command(root, words, wrapped)
        found += self._against_files(actions.files)
        for folder in actions.disk.unsearched:
            found += self._against_unsearched(folder)
        if not actions.is_whole:  # any guard might have matched
            guards = (guard for root in roots.values() for guard in self._by_root.get(root, ()))
            found += [Objection(guard | {"decision": "ask"}, None) for guard in guards]
        return min(found, key=lambda each: each.decision != "deny", default=None)

    def _against_command(self, root: str, words: list[str], wrapped: list[str]) -> list[Objection]:
        wording = Wording(words)
        return [
            Objection(guard, wording.whole)
            for guard in self._by_root.get(root, ())
            if guard["on"] == "commands"
            and wording.matches(guard["glob"])
            # What also matches without the wrapper is judged there, where prose can be told.
            and not any(matches_command(guard["glob"], inner) for inner in wrapped)
        ]

    def _against_files(self, files: list[tuple[str, bool]]) -> Iterator[Objection]:
        """Ends at a denial. A search can list thousands of files, so a folder is looked up once."""
        root_of, real = cache(self._root_of), cache(os.path.realpath)
        for named, removed in dict.fromkeys(files):
            for path in _spellings(named, removed, real):
                root = root_of(path if os.path.isdir(path) else os.path.dirname(path))
                is_emptied = removed and not os.path.isfile(path)
                inside = path[len(root) :].strip("/")
                for guard in self._on_paths(root):
                    if matches_path(guard["glob"], inside, or_holds=is_emptied):
                        yield Objection(guard, inside)
                        if guard["decision"] == "deny":
                            return

    def _against_unsearched(self, folder: str) -> list[Objection]:
        root = self._root_of(folder)
        return [
            Objection(guard | {"decision": "ask"}, None)
            for guard in self._on_paths(root)
            if may_match_within(guard["glob"], folder[len(root) :].strip("/"))
        ]

    def _on_paths(self, root: str) -> list[Guard]:
        return [guard for guard in self._by_root.get(root, ()) if guard["on"] == "paths"]

    def _root_of(self, path: str) -> str:
        place = project_around(path)
        if place is None:
            return next((root for root in self._by_root if f"{path}/".startswith(f"{root}/")), "")
        if place[0] not in self._by_root:
            self._by_root[place[0]] = stored_guards(place[1])
        return place[0]


def _spellings(path: str, removed: bool, real: Callable[[str], str]) -> list[str]:
    """A path as it is named, and where its links lead. Removing a link leaves its target alone."""
    folder, name = os.path.split(path)
    entry = os.path.normpath(os.path.join(real(folder), name))
    target = real(path) if not removed and os.path.islink(entry) else entry
    return list(dict.fromkeys([os.path.normpath(path), entry, target]))
