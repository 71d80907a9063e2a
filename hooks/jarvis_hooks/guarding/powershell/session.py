"""Follows the commands of a PowerShell line: its folder, its variables and what it writes."""

from jarvis_hooks.guarding.command_line_actions import Actions
from jarvis_hooks.guarding.paths import UNKNOWN, folder_named, from_environment
from jarvis_hooks.guarding.powershell.cmdlets import BY_NAME, bind


class Session:
    def __init__(self, actions: Actions, folder: str) -> None:
        self.actions, self.folder, self._start = actions, folder, folder
        self._variables = {"null": [""], "true": ["$true"], "false": ["$false"]}

    def assign(self, name: str, items: list[str]) -> None:
        self._variables[name.lower()] = items

    def variable(self, name: str) -> list[str]:
        if name.lower() == "pwd":
            return [self.folder]
        known = from_environment(name.upper().removeprefix("ENV:"), self._start)
        return self._variables.get(name.lower(), [known or UNKNOWN])

    def member(self, items: list[str], name: str) -> list[str]:
        return items if name.lower() in ("fullname", "path") else [UNKNOWN]

    def call(self, method: str, arguments: list[str]) -> list[str]:
        return [UNKNOWN]

    def write(self, paths: list[str]) -> None:
        for path in paths:
            self.actions.add_file(path.replace("\\", "/"), self.folder)

    def run(self, arguments: list[list[str]], piped: list[str]) -> list[str]:
        words = [word.replace("\\", "/") for argument in arguments for word in argument]
        if not words:
            return []
        cmdlet = BY_NAME.get(words[0].lower())
        if cmdlet is None:
            self.actions.add_command([words[0].removesuffix(".exe"), *words[1:]], self.folder)
            return [UNKNOWN]
        bound = bind(cmdlet, arguments[1:])
        paths = [path.replace("\\", "/") for path in bound.get("path", piped)]
        targets = [path.replace("\\", "/") for path in bound.get("destination", [])]
        if cmdlet == "Remove-Item":
            self.actions.add_command(["rm", *paths], self.folder)
        elif cmdlet in ("Set-Content", "Add-Content", "Clear-Content", "Out-File", "New-Item"):
            self.write(paths)
        elif cmdlet in ("Copy-Item", "Move-Item", "Rename-Item"):
            program = "cp" if cmdlet == "Copy-Item" else "mv"
            targets += bound.get("newname", [])
            self.actions.add_command([program, *paths, *targets], self.folder)
        elif cmdlet in ("Set-Location", "Push-Location") and paths:
            self.folder = folder_named(paths[0], self.folder)
        return [UNKNOWN]
