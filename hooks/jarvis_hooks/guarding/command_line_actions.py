"""What a tool call would do: the commands behind its wrappers, and the files that they change."""

from __future__ import annotations

from collections.abc import Callable

from jarvis_hooks.guarding.disk import known
from jarvis_hooks.guarding.ledger import Ledger
from jarvis_hooks.guarding.paths import as_the_shell_gets_it

TYPE_CHECKING = False
if TYPE_CHECKING:
    from jarvis_hooks.guarding.bash.shell import Shell


class Actions(Ledger):
    def add_line(self, line: str, folder: str) -> None:
        self._read(line, self._shell(folder).run_line)

    def add_powershell(self, line: str, folder: str) -> None:
        from jarvis_hooks.guarding.powershell.session import Session

        self._read(line, Session(self._shell(folder)).run_line)

    def add_command(self, words: list[str], folder: str, given: str = "") -> None:
        """Adds a command as typed, and again without each wrapper around it."""
        self._shell(folder).call(words, known(given)).run()

    def _shell(self, folder: str) -> Shell:
        from jarvis_hooks.guarding.bash.shell import Shell  # an edit tool's call needs none

        return Shell(self, folder)

    def _read(self, line: str, run: Callable[[str], object]) -> None:
        self.allow_for(line)
        try:
            run(as_the_shell_gets_it(line))
        except RecursionError:
            self.is_whole = False
