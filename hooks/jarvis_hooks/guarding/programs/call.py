"""One run of a program, and the way to everything that it does."""

from collections.abc import Iterable, Iterator

from jarvis_hooks.guarding.command_line import is_assignment
from jarvis_hooks.guarding.disk import NOTHING, Text
from jarvis_hooks.guarding.paths import UNKNOWN, absolute, folder_named
from jarvis_hooks.guarding.programs import spellings, wrappers, writers

TYPE_CHECKING = False
if TYPE_CHECKING:
    from jarvis_hooks.guarding.bash.shell import Shell

_BUILTINS = ("cd", "pushd", "popd", "set", "unset", "read", "mapfile", "readarray")


class Call:
    def __init__(self, shell: "Shell", words: list[str], folder: str, given: Text) -> None:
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
        printed = self._look_into()
        self.shell.actions.close_command(number)
        return printed

    def run_line(self, line: str) -> Text:
        return self.shell.child(self.folder).run_line(line, self.given)

    def _look_into(self) -> Text:
        if is_assignment(self.program):
            name, _, value = self.program.partition("=")
            shell = self.shell.child()
            shell.variables[name] = [value]
            # A builtin acts on the shell itself, as in `IFS= read line`.
            shell = self.shell if {*_BUILTINS, "eval"} & {*self.arguments[:2]} else shell
            return Call(shell, self.arguments, self.folder, self.given).run()
        if plainer := spellings.plainer(self):
            return plainer.run()
        if printed := wrappers.run_wrapped(self):
            return printed
        if self.program in _BUILTINS:
            self.shell.run_builtin(self)
            return NOTHING
        if self.shell.expands:
            writers.add_changes(self)
        return self._printed

    def _printed(self) -> str:
        from jarvis_hooks.guarding.programs.printers import printed_by

        printed = printed_by(self)
        self.shell.actions.spend(1 + len(printed or "") // 16)
        return f"{UNKNOWN}\n" if printed is None else printed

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
