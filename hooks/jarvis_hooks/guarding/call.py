"""One run of a program: its words, its folder, its input and its shell."""

from collections.abc import Iterable, Iterator

from jarvis_hooks.guarding.disk import NOTHING, Text
from jarvis_hooks.guarding.paths import absolute, folder_named

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Protocol

    from jarvis_hooks.guarding.ledger import Ledger
    from jarvis_hooks.guarding.place import Place

    class AnyShell(Protocol):
        """What a program may ask of the shell that runs it. `bash.shell.Shell` provides it."""

        actions: Ledger
        expands: bool
        place: Place
        start: str
        variables: dict[str, list[str]]

        def child(self, folder: str | None = None) -> "AnyShell": ...
        def call(self, words: list[str], given: Text = ...) -> "Call": ...
        def run_line(self, line: str, given: Text = ...) -> Text: ...
        def run_builtin(self, call: "Call") -> None: ...
        def look_into(self, call: "Call") -> Text: ...


class Call:
    def __init__(self, shell: "AnyShell", words: list[str], folder: str, given: Text) -> None:
        self.shell, self.words, self.folder = shell, words, folder
        self.given = given  # its standard input
        self.program, self.arguments = "".join(words[:1]), words[1:]
        self.disk = shell.actions.disk

    def instead(self, words: list[str], given: Text | None = None) -> "Call":
        return Call(self.shell, words, self.folder, given or self.given)

    def within(self, names: Iterable[str]) -> "Call":
        """The same call, after a move to each of these folders."""
        folder = self.folder
        for name in names:
            folder = folder_named(name, folder)
        return Call(self.shell, self.words, folder, self.given)

    def run(self) -> Text:
        """Adds the command, all that it wraps and the files that they change."""
        if not self.words:
            return NOTHING
        number = self.shell.actions.open_command(self.words, self.folder)
        printed = self.shell.look_into(self)
        self.shell.actions.close_command(number)
        return printed

    def run_line(self, line: str) -> Text:
        return self.shell.child(self.folder).run_line(line, self.given)

    def path(self, name: str) -> str:
        return absolute(name, self.folder)

    def names(self, words: Iterable[str]) -> Iterator[str]:
        return self.disk.names(words, self.folder)

    def read(self, names: list[str]) -> str:
        """These files, or with `-` or no name the standard input."""
        return "".join(
            self.given() if name in ("-", "/dev/stdin") else self.disk.content(name, self.folder)
            for name in names or ["-"]
        )

    def change(self, words: Iterable[str], *, removed: bool = False) -> None:
        """The words may be globs or placeholders."""
        self.change_exactly(self.names(word for word in words if word != "-"), removed=removed)

    def change_exactly(self, names: Iterable[str], *, removed: bool = False) -> None:
        if self.shell.expands:
            for name in names:
                self.shell.actions.add_file(name, self.folder, removed=removed)
