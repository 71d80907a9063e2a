"""Follows the commands of a PowerShell line: its folder, its variables and what it changes."""

import os

from jarvis_hooks.guarding.call import Call
from jarvis_hooks.guarding.disk import known
from jarvis_hooks.guarding.paths import UNKNOWN, from_environment
from jarvis_hooks.guarding.place import Place
from jarvis_hooks.guarding.powershell import items
from jarvis_hooks.guarding.powershell.cmdlets import BY_NAME, Bound, bind, slashed
from jarvis_hooks.guarding.powershell.scanner import Scanner
from jarvis_hooks.guarding.programs.writers import add_changes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from jarvis_hooks.guarding.call import AnyShell

_PLAIN_QUOTES = str.maketrans("‘’“”", "''\"\"")
_WRITE_TO_PATH = ("Set-Content", "Add-Content", "Out-File", "Tee-Object", "Export-Csv")
_DOTNET_CALLS = {"delete": "rm", "move": "mv", "copy": "cp"}


class Session:
    def __init__(self, shell: "AnyShell") -> None:
        """The shell keeps the folder, and runs whatever is no cmdlet."""
        self.actions, self._shell = shell.actions, shell
        self._variables = {"null": ["$null"], "true": ["$true"], "false": ["$false"]}
        self._before_failure: Place | None = None

    def run_line(self, line: str) -> list[str]:
        self.actions.spend(len(line))
        return Scanner(line.translate(_PLAIN_QUOTES).replace("\r\n", "\n"), self).statements("")

    def end_chain(self) -> None:
        """What follows a failed `Set-Location` runs in the old folder, unless `&&` joins them."""
        if self._before_failure and self.variable("ErrorActionPreference") != ["Stop"]:
            self._shell.place = self._before_failure
        self._before_failure = None

    def assign(self, name: str, values: list[str]) -> None:
        self.actions.spend(len(values))
        self._variables[name.lower()] = values

    def variable(self, name: str) -> list[str]:
        name = {"psitem": "_", "env:userprofile": "home"}.get(name.lower(), name.lower())
        if name in ("pwd", "env:pwd"):
            return [self._shell.place.folder]
        folder = from_environment(name.upper().removeprefix("ENV:"), self._shell.start)
        values = self._variables.get(name, [folder or UNKNOWN])
        self.actions.spend(len(values))
        return values

    def member(self, values: list[str], name: str) -> list[str]:
        if name.lower() == "delete":
            self._change(["rm", "--", *map(slashed, values)])
        return items.member(self._shell.call([]), values, name.lower())

    def call_dotnet(self, method: str, values: list[str]) -> list[str]:
        """Such as `[IO.File]::WriteAllText(path, text)`."""
        kind, _, name = method.lower().partition("]::")
        paths = list(map(slashed, values))
        if kind.endswith("io.path") and name in ("combine", "join"):
            return ["/".join(paths)]
        if kind.endswith(("io.file", "io.directory")) and name in _DOTNET_CALLS:
            self._change([_DOTNET_CALLS[name], "--", *paths[: 1 if name == "delete" else 2]])
        elif kind.endswith("io.file") and name.startswith(("write", "append", "create")):
            self.write(values[:1])
        return [UNKNOWN]

    def write(self, paths: list[str]) -> None:
        self._shell.call([]).change(slashed(path) for path in paths if path != "$null")

    def run(self, arguments: list[list[str]], piped: list[str]) -> list[str]:
        """Returns what the command puts out."""
        words = [word for argument in arguments for word in argument]
        if not words:
            return []
        cmdlet = BY_NAME.get(words[0].lower())
        bound = bind(cmdlet, arguments[1:]) if cmdlet else {}
        if cmdlet in _WRITE_TO_PATH:  # what goes into a file is text, like a here-document
            words = ["…" if word in bound.get("value", ()) else word for word in words]
        call = self._shell.call(words, known("".join(f"{each}\n" for each in piped)))
        number = self.actions.open_command(words, call.folder)
        if cmdlet:
            self.actions.open_command([cmdlet, *map(slashed, words[1:])], call.folder)
            output = [] if "whatif" in bound else self._cmdlet(cmdlet, call, bound, piped)
            output = items.output_of(cmdlet, call, bound, arguments[1:], piped) or output
        else:
            output = self._program(call)
        self.actions.close_command(number)
        self.actions.chain_starts.add(len(self.actions.commands))
        return output

    def _program(self, call: Call) -> list[str]:
        name, *arguments = map(slashed, call.words)
        if name.lower().removesuffix(".exe") == "cmd":
            return self.run_line(
                " ".join(w for w in arguments if not (w[:1] == "/" and len(w) == 2))
            )
        folder, slash, program = call.program.replace("\\", "/").rpartition("/")
        if not program.lower().endswith(".ps1"):  # Windows finds a program in any case
            program = program.lower().removesuffix(".exe").removesuffix(".cmd")
        words = [folder + slash + program, *(word for word in arguments if word != "--%")]
        return call.instead(words).run()().splitlines()

    def _cmdlet(self, cmdlet: str, call: Call, bound: Bound, piped: list[str]) -> list[str]:
        named = list(map(slashed, bound.get("path", [])))
        paths = named or list(map(slashed, piped))
        target = "".join(map(slashed, bound.get("destination", [])[:1])) or "."
        if cmdlet in ("Remove-Item", "Copy-Item", "Move-Item"):
            paths = items.narrowed(call, paths, bound, recurses=cmdlet == "Remove-Item")
        if cmdlet in _WRITE_TO_PATH:
            self.write(named)
            for name in named:
                call.disk.remember(name, call.folder, known("\n".join(bound.get("value", piped))))
        elif cmdlet == "Clear-Content":
            self.write(paths)
        elif cmdlet == "Remove-Item":
            self._change(["rm", "--", *paths])
        elif cmdlet in ("Copy-Item", "Move-Item"):
            self._change(["cp" if cmdlet == "Copy-Item" else "mv", "-r", "--", *paths, target])
        elif cmdlet == "Rename-Item":
            new = "".join(bound.get("newname", [])[:1])
            self.write([os.path.join(os.path.dirname(path), new) for path in paths if new])
            self._change(["rm", "--", *paths])
        elif cmdlet == "New-Item" and not _makes_folder(call, bound):
            names = bound.get("name", [""])
            self.write([os.path.join(path, name) for path in named or ["."] for name in names])
        elif cmdlet in ("Expand-Archive", "Compress-Archive"):
            self.write([target])
        elif cmdlet in ("Invoke-WebRequest", "Invoke-RestMethod"):
            self.write(bound.get("outfile", []))
        elif cmdlet in ("Set-Location", "Push-Location", "Pop-Location"):
            self._move(cmdlet, paths)
        elif cmdlet == "Invoke-Expression":
            return self.run_line("\n".join(bound.get("command", piped)))
        elif cmdlet == "Start-Process":
            words = [*named[:1], *" ".join(bound.get("argumentlist", [])).split()]
            folders = map(slashed, bound.get("workingdirectory", []))
            self._program(call.instead(words or [UNKNOWN]).within(folders))
        return [UNKNOWN]

    def _move(self, cmdlet: str, paths: list[str]) -> None:
        place = self._shell.place
        if cmdlet == "Pop-Location":
            self._shell.place = place.popped()
            return
        pushes = cmdlet == "Push-Location"
        name = paths[0] if paths else "." if pushes else "~"
        self._shell.place = place.moved(name, self.actions, pushes=pushes)
        if self._shell.place.is_missing:
            self._before_failure = self._before_failure or place

    def _change(self, words: list[str]) -> None:
        """Adds the files that this POSIX command would change."""
        add_changes(self._shell.call(words))


def _makes_folder(call: Call, bound: Bound) -> bool:
    kind = "".join(bound.get("itemtype", [])).lower()
    return kind.startswith("d") or call.program.lower() in ("mkdir", "md")
