"""Follows the commands that change which branch is checked out, or where a push goes."""

import os

from jarvis_hooks.guarding.arguments import Arguments
from jarvis_hooks.guarding.clone import Worktree
from jarvis_hooks.guarding.paths import UNKNOWN, folder_named, last_name

_CREATING = "-b -B -c -C --create --force-create --orphan"
_PREVIOUS = ("-", "@{-1}")
_DETACHED = ""


class Step:
    """One command of a line, which has this number and runs in this folder of this worktree."""

    def __init__(
        self, by_root: dict[str, Worktree], worktree: Worktree, number: int, folder: str
    ) -> None:
        self._by_root = by_root  # all the line's worktrees, to which the command may add one
        self._worktree, self._number, self._folder = worktree, number, folder

    def follow(self, words: list[str]) -> None:
        subcommands = {
            "switch": self._switch,
            "checkout": self._checkout,
            "branch": self._branch,
            "rebase": self._rebase,
            "worktree": self._add_worktree,
            "tag": self._tag,
            "config": self._config,
            **dict.fromkeys(("pr", "mr"), self._pull_request),
        }
        subcommands[words[1]](words[2:])

    def _move(self, branch: str, *, works: bool = True) -> None:
        self._worktree.move(self._number, branch, works=works)

    def _switch(self, words: list[str]) -> None:
        arguments, worktree = Arguments(words, f"{_CREATING} --conflict"), self._worktree
        name = "".join(arguments.operands[:1])
        if new := arguments.value(_CREATING):
            works = arguments.has("-B -C --force-create") or not worktree.has_branch(new)
            worktree.create(new, "" if arguments.has("--no-track") else name)
            self._move(new, works=works)
        elif arguments.has("-d --detach"):
            self._move(_DETACHED)
        elif arguments.has("-t --track"):
            worktree.create(new := name.removeprefix("remotes/").partition("/")[2], name)
            self._move(new)
        elif name in _PREVIOUS:
            self._move(worktree.previous_branch)
        elif name:
            is_there = worktree.has_branch(name) or name in worktree.clone.remote_branches.values()
            self._move(name, works=is_there or "$" in name)

    def _checkout(self, words: list[str]) -> None:
        """Unlike `switch`, it also takes paths to restore, and commits, which detach HEAD."""
        arguments, git = Arguments(words, f"{_CREATING} --conflict"), self._worktree.clone.git
        name = "".join(arguments.operands[:1])
        has_paths = arguments.operands[1:] or arguments.dashes_at == 0
        if arguments.has(f"{_CREATING} --detach -t --track"):
            self._switch(words)
        elif has_paths or name in ("", "HEAD", "@") or arguments.has("-p --patch"):
            return
        elif name in _PREVIOUS or self._worktree.has_branch(name):
            self._switch([name])
        elif git("rev-parse", "-q", "--verify", f"{name}^{{commit}}"):
            self._move(_DETACHED)
        elif not git("ls-files", "--", os.path.join(self._folder, name)):
            self._switch([name])

    def _branch(self, words: list[str]) -> None:
        arguments = Arguments(words)
        if not (names := arguments.operands):
            return
        if arguments.has("-m -M --move"):
            self._worktree.create(names[-1], "")
            if names[:-1] in ([], [self._worktree.branch_at(self._number)]):
                self._move(names[-1])
        elif all(option in ("-f", "--force") for option, _ in arguments.options):
            self._worktree.create(names[0], "".join(names[1:2]))

    def _rebase(self, words: list[str]) -> None:
        """`git rebase UPSTREAM BRANCH` first switches to that branch."""
        valued = "--onto -s -X -x --exec --strategy --strategy-option"
        self._checkout(Arguments(words, valued).operands[1:])

    def _add_worktree(self, words: list[str]) -> None:
        arguments = Arguments(words, "-b -B --reason")
        if arguments.operands[:1] == ["add"] and (names := arguments.operands[1:]):
            branch = arguments.value("-b -B", "".join(names[1:2]) or last_name(names[0]))
            branch = _DETACHED if arguments.has("-d --detach") else branch
            added = Worktree(self._worktree.clone)
            added.move(self._number, branch)
            self._by_root[folder_named(names[0], self._folder)] = added

    def _tag(self, words: list[str]) -> None:
        names = Arguments(words, "-m -F -u --message --file").operands
        self._worktree.made.update(f"refs/tags/{name}" for name in names[:1])

    def _config(self, words: list[str]) -> None:
        names = [name for name in Arguments(words).operands if name != "set"]
        if len(names) == 2:
            self._worktree.settings.append((names[0], names[1]))

    def _pull_request(self, words: list[str]) -> None:
        if words[:1] == ["checkout"]:
            self._move(Arguments(words, "-b --branch").value("-b --branch", UNKNOWN))
