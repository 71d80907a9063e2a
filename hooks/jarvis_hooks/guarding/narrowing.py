"""Whether a guard that matches also holds, given its rule's branches and exceptions."""

from __future__ import annotations

import os
from functools import cache, cached_property

from jarvis_core.globs import alternatives, matches_command, matches_path
from jarvis_hooks.guarding.arguments import Arguments
from jarvis_hooks.guarding.prose import Wording

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from jarvis_core.rows.startup import Guard
    from jarvis_hooks.guarding.branches import Branches
    from jarvis_hooks.guarding.ledger import Ledger
    from jarvis_hooks.guarding.objection import Objection
    from jarvis_hooks.guarding.released import Released


class Narrowing:
    """For the guards of one project. `fold` normalises a path as its file system does.

    Each public method returns why the call may pass, or None if the guard holds. It also sets the
    objection's `branch`.
    """

    def __init__(
        self, actions: Ledger, root: str, guards: list[Guard], fold: Callable[[str], str]
    ) -> None:
        self._actions, self._root, self._fold = actions, root, fold
        self._rules_with_paths = {guard["path"] for guard in guards if guard["on"] == "paths"}
        self._updated_by = cache(self._branches_of)

    def of_command(self, objection: Objection, number: int) -> str | None:
        guard = objection.guard
        if self._is_excepted(guard, number):
            return "except_commands lets it pass"
        if "except_paths" in guard and guard["path"] not in self._rules_with_paths:
            changed = self._changed_by(number)
            if changed and all(self._is_excepted_path(guard, path) for path in changed):
                return "except_paths lets its files pass"
        return _off_branch(objection, self._updated_by(number)) if "on_branches" in guard else None

    def of_file(self, objection: Objection, position: int) -> str | None:
        """`position` is the file's place among the files of the call."""
        guard, path = objection.guard, objection.subject or ""
        number, is_its_own = self._actions.file_causes[position]
        if self._is_excepted_path(guard, path):
            return "except_paths lets it pass"
        if is_its_own and not self._actions.inner(number)[1:] and self._is_excepted(guard, number):
            return "except_commands lets it pass"
        if "on_branches" in guard:
            branch = self._checked_out(f"{self._root}/{path}", number)
            if cause := _off_branch(objection, [branch]):
                return cause
        if "released_in" in guard and not self._is_released(guard, path):
            return f"it is not released in {', '.join(guard['released_in'])}"
        return None

    def _is_excepted(self, guard: Guard, number: int) -> bool:
        """An exception may name what is around the command, as `STAGE=dev deploy*` does."""
        if not (globs := guard.get("except_commands")):
            return False
        commands = self._actions.commands
        own = commands[number][0]
        if any(map(Wording(own).matches, globs)):
            return True
        for at in self._actions.around(number):
            words, _, wrapped = commands[at]
            has_line = any(" " in word and word not in own for word in words[1:])
            if has_line or sum(not commands[each][2] for each in self._actions.inner(at)) > 1:
                break  # each command in a shell's line needs an exception of its own
            for glob in filter(Wording(words).matches, globs):
                # Only in the innermost command can a message be told from an option.
                if not any(matches_command(glob, text) for text in wrapped):
                    return True
        return False

    def _is_excepted_path(self, guard: Guard, path: str) -> bool:
        globs = () if path.startswith("../") else guard.get("except_paths", ())
        return any(matches_path(self._fold(glob), self._fold(path)) for glob in globs)

    def _changed_by(self, number: int) -> list[str]:
        inner, actions = self._actions.inner(number), self._actions
        files = zip(actions.files, actions.file_causes, strict=True)
        return [
            os.path.relpath(os.path.realpath(path), os.path.realpath(self._root))
            for (path, _), (cause, is_its_own) in files
            if is_its_own and cause in inner
        ]

    def _branches_of(self, number: int) -> list[str]:
        """Those that the command pushes to, or else the one that it runs on."""
        found: list[str] = []
        for at in self._actions.inner(number):
            words, folder, wrapped = self._actions.commands[at]
            if not wrapped:
                is_push = words[:2] == ["git", "push"]
                found += self._pushed_by(at) if is_push else [self._checked_out(folder, at)]
        return found

    def _pushed_by(self, number: int) -> list[str]:
        from jarvis_hooks.guarding.pushes import Push

        commands = self._actions.commands
        words, folder, _ = commands[number]
        settings: list[str] = []
        for outer, start, _ in (commands[at] for at in self._actions.around(number)):
            named = outer[0].removeprefix("GIT_DIR=") if outer[0].startswith("GIT_DIR=") else ""
            if outer[0] == "git":
                options = Arguments(outer[1:], "-c -C --git-dir --work-tree", in_order=True)
                settings, named = settings + options.values("-c"), options.value("--git-dir")
            folder = os.path.normpath(os.path.join(start, named)) if named else folder
        if not (worktree := self._line.worktree(folder) or self._line.worktree(self._root)):
            return []
        return Push(words[2:], worktree, worktree.branch_at(number), settings).branches()

    def _checked_out(self, path: str, number: int) -> str:
        worktree = self._line.worktree(path) or self._line.worktree(self._root)
        return worktree.branch_at(number) if worktree else ""

    def _is_released(self, guard: Guard, path: str) -> bool:
        """For a folder, whether a guarded file in it is."""
        fold = self._fold
        folder = "" if fold("A") == "a" else path.partition("/")[0]
        if (files := self._released.files(guard["released_in"], folder)) is None:
            return True
        start = f"{fold(path)}/".lstrip("/")
        return any(
            matches_path(fold(guard["glob"]), fold(name))
            and not self._is_excepted_path(guard, name)
            for name in files
            if f"{fold(name)}/".startswith(start)
        )

    @cached_property
    def _line(self) -> Branches:
        from jarvis_hooks.guarding.branches import Branches

        return Branches(self._actions)

    @cached_property
    def _released(self) -> Released:
        from jarvis_hooks.guarding.released import Released

        return Released(self._root)


def _off_branch(objection: Objection, branches: list[str]) -> str | None:
    globs = objection.guard["on_branches"]
    named = list(dict.fromkeys(filter(None, branches)))
    for branch in sorted(named, key=lambda name: "$" in name):  # what is certain comes first
        if any(_may_be(branch, glob) for glob in globs):
            objection.branch = branch
            return None
    return f"the branch is {', '.join(named[:5]) or 'none'}, and the rule is for {', '.join(globs)}"


def _may_be(branch: str, glob: str) -> bool:
    """Of a name with a variable in it, only the start is known."""
    known, variable, _ = branch.partition("$")
    if not variable:
        return matches_command(glob, branch)
    plain = (each.replace("?", "*").replace("[", "*") for each in alternatives(glob))
    return any(
        start.startswith(known) or (star and known.startswith(start))
        for start, star, _ in (each.partition("*") for each in plain)
    )
