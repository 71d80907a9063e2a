"""Which branch each command of a line runs on, as the commands before it switch branches."""

from __future__ import annotations

from jarvis_hooks.guarding.clone import Clone
from jarvis_hooks.guarding.paths import repository_around

TYPE_CHECKING = False
if TYPE_CHECKING:
    from jarvis_hooks.guarding.ledger import Ledger

_FOLLOWED = (
    *("git switch", "git checkout", "git branch", "git rebase", "git worktree", "git tag"),
    *("git config", "gh pr", "glab mr"),
)


class Worktree:
    """A worktree as the line leaves it, one command after another."""

    def __init__(self, clone: Clone) -> None:
        self.clone = clone
        self.made: set[str] = set()  # the full names of the refs that the line has made
        self.settings: list[tuple[str, str]] = []  # that the line has set
        self._moves = [(0, clone.branch)]  # each branch, from the command with this number on
        self._fallback: str | None = None  # where it stays, after a switch that will fail

    def branch_at(self, number: int) -> str:
        return next(branch for since, branch in reversed(self._moves) if since <= number)

    def move(self, number: int, branch: str, *, works: bool = True) -> None:
        if works:
            self._fallback = None
        elif self._fallback is None:
            self._fallback = self._moves[-1][1]
        self._moves.append((number + 1, branch))

    def end_chain(self, number: int) -> None:
        """After `&&` a switch is known to have worked. From this command on, it is not."""
        if self._fallback is not None:
            self.move(number - 1, self._fallback)

    @property
    def previous_branch(self) -> str:
        return self._moves[-2][1] if self._moves[1:] else self.clone.previous_branch

    def has_branch(self, name: str) -> bool:
        return f"refs/heads/{name}" in self.made or self.clone.has_branch(name)

    def has_tag(self, name: str) -> bool:
        return f"refs/tags/{name}" in self.made or self.clone.has_tag(name)

    def create(self, name: str, start: str) -> None:
        self.made.add(f"refs/heads/{name}")
        if start and (upstream := self.clone.remote_branches.get(start)):
            self.settings.append((f"branch.{name}.merge", f"refs/heads/{upstream}"))


class Branches:
    def __init__(self, actions: Ledger) -> None:
        self._worktrees: dict[str, Worktree] = {}
        for number, (words, folder, wrapped) in enumerate(actions.commands):
            is_followed = " ".join(words[:2]) in _FOLLOWED and number not in actions.as_typed
            if is_followed and not wrapped and (worktree := self.worktree(folder)):
                from jarvis_hooks.guarding.switches import Step

                Step(self, worktree, number, folder).follow(words)
            if number + 1 in actions.chain_starts:
                for each in self._worktrees.values():
                    each.end_chain(number + 1)

    def worktree(self, path: str) -> Worktree | None:
        root = repository_around(path) or ""
        added = (each for each in self._worktrees if f"{path}/".startswith(f"{each}/"))
        root = max([root, *added], key=len)
        if root and root not in self._worktrees:
            self._worktrees[root] = Worktree(Clone(root))
        return self._worktrees.get(root)

    def add_worktree(self, root: str, clone: Clone, branch: str) -> None:
        self._worktrees[root] = Worktree(clone)
        self._worktrees[root].move(-1, branch)
