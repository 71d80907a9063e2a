"""Where a shell is, as `cd`, `pushd` and `popd` move it."""

import os

from jarvis_hooks.guarding.ledger import Ledger
from jarvis_hooks.guarding.paths import NOWHERE, folder_named, last_name

_MAKE_NO_FOLDER = (
    *("cd", "pushd", "builtin", "ls", "echo", "rm", "[", "test"),
    *("set-location", "push-location", "sl", "chdir", "test-path"),
)


class Place:
    """Each move gives a new place, so a shell can return to an earlier one."""

    def __init__(self, folder: str, previous: str = NOWHERE, below: "Place | None" = None) -> None:
        self.folder, self.previous = folder, previous
        self.below = below  # where `popd` leads
        self.is_missing = False  # the move that led here would fail

    def moved(self, name: str, actions: Ledger, *, pushes: bool = False) -> "Place":
        target = self.previous if name == "-" else folder_named(name, self.folder)
        place = Place(target, self.folder, self if pushes else self.below)
        place.is_missing = (
            "$" not in target
            and os.path.isdir(self.folder)
            and not os.path.isdir(target)
            and not _may_be_made(last_name(target), actions)
        )
        return place

    def popped(self) -> "Place":
        return Place(self.below.folder, self.folder, self.below.below) if self.below else self


def _may_be_made(name: str, actions: Ledger) -> bool:
    """Any program that was given the name may have made the folder: mkdir, git clone, cargo new."""
    for words, _, _ in actions.commands:
        actions.spend(1 + len(words) // 8)
        pieces = (piece for word in words[1:] for piece in word.replace("=", "/").split("/"))
        if words[0].lower() not in _MAKE_NO_FOLDER and any(
            piece == name or piece.startswith(f"{name}.") for piece in pieces
        ):
            return True
    return False
