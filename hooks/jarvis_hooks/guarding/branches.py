"""Which branch each command of a line runs on, as the commands before it switch branches."""

from __future__ import annotations

from jarvis_hooks.guarding.clone import Clone, Worktree
from jarvis_hooks.guarding.paths import repository_around

TYPE_CHECKING = False
if TYPE_CHECKING:
    from jarvis_hooks.guarding.ledger import Ledger

_FOLLOWED = (
    *("git switch", "git checkout", "git branch", "git rebase", "git worktree", "git tag"),
    *("git config", "gh pr", "glab mr"),
)


class Branches:
    def __init__(self, actions: Ledger) -> None:
        self._worktrees: dict[str, Worktree] = {}
        for number, (words, folder, wrapped) in enumerate(actions.commands):
            is_followed = " ".join(words[:2]) in _FOLLOWED and number not in actions.as_typed
            if is_followed and not wrapped and (worktree := self.worktree(folder)):
                from jarvis_hooks.guarding.switches import Step

                Step(self._worktrees, worktree, number, folder).follow(words)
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
