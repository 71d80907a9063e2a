"""A file that is wholly Jarvis's, for as long as it carries the mark."""

from jarvis_core import limits, places
from jarvis_core.files import write_if_changed
from jarvis_core.project import Checkout
from jarvis_hooks.installing.settings_file import remove_empty_folders

COMMENT = (
    "# Written by `jarvis init`, which replaces it. Delete this line to keep your own edits.\n"
)
_MARK = b"Written by `jarvis init`"


class OwnFile:
    def __init__(self, checkout: Checkout, name: str, text: str) -> None:
        self.path = checkout.root / name
        self._root, self._text = checkout.root, text

    @property
    def is_changed(self) -> bool:
        if self._is_ours():  # git may have given it other line ends
            return self.path.read_text(encoding="utf-8", errors="replace") != self._text
        return not (self.path.exists() or self.path.is_symlink())

    def save(self) -> bool:
        return self.is_changed and write_if_changed(self.path, self._text)

    def remove(self) -> bool:
        if is_ours := self._is_ours():
            self.path.unlink()
            remove_empty_folders(self.path.parent, self._root)
        return is_ours

    def _is_ours(self) -> bool:
        return (
            self.path.is_file()
            and not self.path.is_symlink()
            and _MARK in places.read(str(self.path), limits.TEXT)
        )
