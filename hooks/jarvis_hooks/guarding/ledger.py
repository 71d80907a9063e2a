"""The commands and files that have been found in a tool call so far."""

from jarvis_hooks.guarding.disk import Disk
from jarvis_hooks.guarding.paths import absolute

_PATCH_HEADS = ("*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: ")

# Each `xargs` or `eval` can double the work, and an agent goes ahead when its hook is late. So a
# line gets this many steps, and some more for each of its characters.
_ALLOWANCE = 50_000
_ALLOWANCE_PER_CHARACTER = 6


class Ledger:
    def __init__(self) -> None:
        # The words, the folder they run in, and the commands that they are wrapped around.
        self.commands: list[tuple[list[str], str, list[str]]] = []
        self.files: list[tuple[str, bool]] = []  # the path, and whether all under it goes too
        self.inputs: list[str] = []  # the files that are read with `<`
        # For each file, the number of the command that changes it, and whether the program does
        # so itself. A redirection or an edit tool has the number of the command after it.
        self.file_causes: list[tuple[int, bool]] = []
        # For a command whose variables are not filled in yet, the number of the one where they are.
        self.as_typed: dict[int, int] = {}
        self.chain_starts: set[int] = set()  # commands that run even if the one before has failed
        self.is_whole = True  # False if a line was nested too deeply to be read
        self.git_settings: dict[str, list[tuple[str, str]]] = {}  # by root, once an alias is sought
        self.disk = Disk(self.spend)
        self._texts: list[str] = []  # the words of each of `commands`, joined
        self._allowance = _ALLOWANCE
        self._open: list[int] = []
        self._wrappers: list[int | None] = []  # for each command, the one that wraps it

    def add_file(self, path: str, folder: str, *, removed: bool = False) -> None:
        if path:
            self.files.append((absolute(path, folder), removed))
            is_its_own = self._open[-1:] == [len(self.commands) - 1]
            self.file_causes.append((len(self.commands) - is_its_own, is_its_own))

    def add_patch(self, patch: str, folder: str) -> None:
        """Adds the files of a patch in the format of Codex's apply_patch."""
        for line in patch.splitlines():
            if line.lstrip("\t").startswith(_PATCH_HEADS):
                self.add_file(line.partition(": ")[2].strip(), folder)

    def allow_for(self, line: str) -> None:
        self._allowance += _ALLOWANCE_PER_CHARACTER * len(line)

    def spend(self, steps: int) -> None:
        self._allowance -= steps
        if self._allowance < 0:
            raise RecursionError

    def open_command(self, words: list[str], folder: str) -> int:
        """Adds a command, and returns its number.

        Commands that are added before `close_command` gets that number count as wrapped by it.
        """
        text = " ".join(words)
        self.spend(len(words) + len(text) // 16 + folder.count("/"))
        self.commands.append((words, folder, []))
        self._texts.append(text)
        self._wrappers.append(self._open[-1] if self._open else None)
        self._open.append(len(self.commands) - 1)
        return self._open[-1]

    def close_command(self, number: int) -> None:
        self.commands[number][2].extend(self._texts[number + 1 :])
        del self._open[self._open.index(number) :]

    def inner(self, number: int) -> range:
        """The numbers of a command and of all that it wraps."""
        return range(number, number + 1 + len(self.commands[number][2]))

    def around(self, number: int) -> list[int]:
        """The numbers of the commands that wrap one, from the inside out."""
        outer = self._wrappers[number]
        return [] if outer is None else [outer, *self.around(outer)]

    def filled_in(self, number: int) -> list[str]:
        """What a command that is as typed becomes once its variables are filled in."""
        at = self.as_typed.get(number, len(self.commands))
        return [self._texts[each] for each in self.inner(at)] if at < len(self.commands) else []

    def mentions(self, text: str) -> bool:
        return any(text in each for each in self._texts)
