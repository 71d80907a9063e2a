"""The files that a line finds or reads. They are looked at only if a change depends on them.

What `find` prints is a placeholder such as `${_1}`. It travels through pipes, variables and nested
shells like any unknown text. Only a command that writes to it makes the search happen.
"""

import os
from collections.abc import Callable, Iterable, Iterator
from itertools import chain

from jarvis_hooks.guarding.paths import absolute, is_glob, start_of

Text = Callable[[], str]  # worked out when someone reads it

_MOST_FILES = 40_000  # the limit for all the searches of one line


def known(text: str) -> Text:
    return lambda: text


def joined(texts: list[Text]) -> Text:
    return lambda: "".join([text() for text in texts])


NOTHING = known("")


class Disk:
    def __init__(self, spend: Callable[[int], None]) -> None:
        self._written: dict[str, Text] = {}  # files that the line writes, which are not on disk yet
        self.unsearched: set[str] = set()  # folders with more files than there was time for
        self._listings: dict[str, Callable[[], Iterable[str]]] = {}
        self._spend = spend
        self._files_left: float = _MOST_FILES

    def may_look(self, folder: str, files: float = 1) -> bool:
        self._files_left -= files
        if self._files_left < 0:
            self.unsearched.add(folder)
        return self._files_left >= 0

    def listing(self, search: Callable[[], Iterable[str]]) -> str:
        """The placeholder for what `search` will find. It must ask `may_look` as it goes."""
        placeholder = f"${{_{len(self._listings) + 1}}}"
        self._listings[placeholder] = search
        return placeholder

    def printed_listing(self, search: Callable[[], Iterable[str]]) -> str:
        return self.listing(search) + "\n"

    def mapped(self, text: str, change: Callable[[str], str]) -> str:
        """Applies `change` to the text.

        If the text has a placeholder, that happens later, to each item.
        """
        if self._placeholder_in(text):
            return self.listing(lambda: map(change, self.filled(text)))
        return change(text)

    def filled(self, text: str) -> Iterator[str]:
        """The text once for each item of its placeholder."""
        if not (placeholder := self._placeholder_in(text)):
            yield text
            return
        for item in self._listings[placeholder]():
            yield from self.filled(text.replace(placeholder, item))

    def lines(self, text: str) -> Iterator[str]:
        return chain.from_iterable(map(self.filled, text.splitlines()))

    def names(self, words: Iterable[str], folder: str) -> Iterator[str]:
        """The files that words name, one at a time. A glob that finds none names itself."""
        for word in words:
            if self._placeholder_in(word):
                yield from self.filled(word)
                continue
            found: Iterator[str] = iter(())
            if is_glob(word):
                from glob import iglob

                found = iglob(os.path.expanduser(word), root_dir=folder)
            for name in chain([next(found, word)], found):
                self._spend(5)
                yield name

    def remember(self, name: str, folder: str, text: Text) -> None:
        """Notes what the line writes to a file, which a later command of it may read."""
        self._written[os.path.normpath(absolute(name, folder))] = text

    def pipe(self, text: Text) -> str:
        """The name of a file with this text, as `<(…)` gives one."""
        self._written[path := f"/dev/fd/{len(self._written)}"] = text
        return path

    def content(self, name: str, folder: str) -> str:
        """A file's text.

        For a file on disk it is a placeholder, so no objection quotes a secret.
        """
        path = os.path.normpath(absolute(name, folder))
        # Removed meanwhile, since `cat a > a` reads itself.
        if written := self._written.pop(path, None):
            text = written()
            self._written[path] = known(text)
            return text

        def lines() -> list[str]:
            found = start_of(path).decode(errors="replace").replace("\0", "\n").splitlines()
            return found if self.may_look(folder, 1 + len(found) // 4) else []

        return self.printed_listing(lines)

    def _placeholder_in(self, text: str) -> str:
        start = text.find("${_")
        found = text[start : text.find("}", start) + 1] if start >= 0 else ""
        return found if found in self._listings else ""
