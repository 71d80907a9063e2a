"""What a command line would do: the commands behind its wrappers, and the files that they write."""

import os
from collections.abc import Iterator
from itertools import pairwise

from jarvis_hooks.guarding.command_line import Command, is_assignment, parse

# Programs that run the rest of their line, each with those of its options that take a value.
_WRAPPERS = {
    "sudo": "-u -g -h -p -C -D -R -T -U -r -t --user --group --host --prompt --chdir",
    "doas": "-u -C",
    "env": "-u -C --unset --chdir",
    "time": "-f -o --format --output",
    "timeout": "-k -s --kill-after --signal",
    "flock": "-w -E --timeout",
    "nice": "-n --adjustment",
    "ionice": "-c -n",
    "stdbuf": "-i -o -e",
    "xargs": "-a -d -E -I -L -n -P -s --arg-file --delimiter --max-args --max-procs",
    "watch": "-n --interval",
    "exec": "-a",
    "npx": "-p --package",
    "uv run": "-p --python --with --project --directory --package --extra --group --env-file",
    "direnv exec": "",
    **dict.fromkeys(("command", "builtin", "nohup", "setsid", "caffeinate", "busybox", "uvx"), ""),
    **dict.fromkeys(("poetry run", "pipenv run", "bundle exec", "pnpm exec", "npm exec"), ""),
}
# Programs whose options may come before the subcommand, as in `git -C dir push`.
_SUBCOMMANDS = {
    "git": "-C -c --git-dir --work-tree --namespace --config-env",
    "docker": "-H -c -l --host --context --config --log-level",
    "kubectl": "-n -s --namespace --context --kubeconfig --cluster --user --server --as",
    "helm": "-n --namespace --kube-context --kubeconfig",
    "terraform": "",
}
_SHELLS = ("sh", "bash", "zsh", "dash", "ksh", "ash", "fish", "su")
_PATCH_HEADS = ("*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: ")

# Each `xargs` or `eval` can double the work, and an agent goes ahead when its hook is late. So a
# line gets this many steps, and some more for each of its characters.
_ALLOWANCE = 50_000
_ALLOWANCE_PER_CHARACTER = 6


class Actions:
    def __init__(self) -> None:
        # The words, the folder they run in, and the commands that they are wrapped around.
        self.commands: list[tuple[list[str], str, list[str]]] = []
        self.files: list[tuple[str, bool]] = []  # the path, and whether all under it goes too
        self.is_whole = True  # or else a line was nested too deeply to be read
        self._texts: list[str] = []  # of `commands`, joined once
        self._allowance = _ALLOWANCE

    def add_file(self, path: str, folder: str, *, removed: bool = False) -> None:
        if path:
            self.files.append((_absolute(path, folder), removed))

    def add_patch(self, patch: str, folder: str) -> None:
        """The format of Codex's apply_patch."""
        for line in patch.splitlines():
            if line.lstrip("\t").startswith(_PATCH_HEADS):
                self.add_file(line.partition(": ")[2].strip(), folder)

    def add_line(self, line: str, folder: str) -> None:
        self._allowance += _ALLOWANCE_PER_CHARACTER * len(line)
        try:
            self._add_line(_as_the_shell_gets_it(line), folder)
        except RecursionError:
            self.is_whole = False

    def add_powershell(self, line: str, folder: str) -> None:
        from jarvis_hooks.guarding.powershell.scanner import read
        from jarvis_hooks.guarding.powershell.session import Session

        self._allowance += _ALLOWANCE_PER_CHARACTER * len(line)
        try:
            read(_as_the_shell_gets_it(line), Session(self, folder))
        except RecursionError:
            self.is_whole = False

    def spend(self, steps: int) -> None:
        self._allowance -= steps
        if self._allowance < 0:
            raise RecursionError

    def _add_line(self, line: str, folder: str) -> None:
        self.spend(len(line))
        folders: dict[tuple[int, ...], str] = {(): folder}
        for command in parse(line):
            scope = command.scope
            while scope not in folders:
                scope = scope[:-1]
            here = folders[scope]
            for path in command.outputs:
                self.add_file(path, here)
            self.add_command(command.words, here, _standard_input(command))
            if command.words[:1] in (["cd"], ["pushd"]):
                target = _after_options(command.words[1:], "") or ["~"]
                folders[command.scope] = _absolute(target[0], here)

    def add_command(self, words: list[str], folder: str, given: str = "") -> None:
        """Adds it as typed, and again without each layer that is wrapped around it."""
        if words:
            text = " ".join(words)
            self.spend(len(words) + len(text) // 16 + folder.count("/"))
            wrapped: list[str] = []
            self.commands.append((words, folder, wrapped))
            self._texts.append(text)
            first = len(self.commands)
            self._look_into(words, folder, given)
            wrapped += self._texts[first:]

    def _look_into(self, words: list[str], folder: str, given: str) -> None:
        program, *arguments = words
        if is_assignment(program):
            self.add_command(arguments, folder, given)
        elif "/" in program:
            self.add_command([program.rpartition("/")[2], *arguments], folder, given)
        elif (runner := " ".join(words[:2])) in _WRAPPERS and arguments:
            self._unwrap(runner, arguments[1:], folder, given)
        elif program in _WRAPPERS:
            self._unwrap(program, arguments, folder, given)
        elif program in _SHELLS:
            self._add_line(_script(arguments, given), folder)
        elif program == "eval":
            self._add_line(" ".join(arguments), folder)
        elif words[:2] in (["mise", "exec"], ["mise", "x"]) and "--" in words:
            self.add_command(words[words.index("--") + 1 :], folder, given)
        elif program == "git" and (lines := _run_by_git(arguments)):
            for line in lines:
                self._add_line(line, folder)
        elif program == "find":
            self._add_found(arguments, folder)
        elif program == "apply_patch":
            self.add_patch("\n".join([*arguments, given]), folder)
        elif (
            program in _SUBCOMMANDS
            and arguments[:1] != (rest := _after_options(arguments, _SUBCOMMANDS[program]))[:1]
        ):
            options = arguments[: len(arguments) - len(rest)]
            self.add_command([program, *rest], _moved(options, folder, "-C"), given)
        elif program == "git" and (apart := _flags_apart(arguments)) != arguments:
            self.add_command([program, *apart], folder, given)
        else:
            self._add_written(program, arguments, folder)

    def _unwrap(self, wrapper: str, arguments: list[str], folder: str, given: str) -> None:
        rest = _after_options(arguments, _WRAPPERS[wrapper])
        options = arguments[: len(arguments) - len(rest)]
        if wrapper in ("env", "sudo"):
            folder = _moved(options, folder, "--chdir", "-C" if wrapper == "env" else "-D")
        if wrapper == "command" and {"-v", "-V"} & {*options}:
            return
        if wrapper in ("timeout", "flock", "direnv exec"):  # past the duration, file or folder
            rest = rest[1:]
        if wrapper == "watch" or (wrapper == "env" and "-S" in options):
            self._add_line(" ".join(rest), folder)
        elif wrapper == "xargs" and rest:
            self.add_command(rest, folder)
            self.add_command([*rest, *(given.split() or ["$_"])], folder)
        else:
            self.add_command(rest, folder, given)

    def _add_found(self, arguments: list[str], folder: str) -> None:
        words: list[str] | None = None
        for word in [*arguments, ";"]:
            if words is None:
                words = [] if word in ("-exec", "-execdir", "-ok", "-okdir") else None
            elif word in (";", "+"):
                self.add_command(words, folder)
                words = None
            else:
                words.append(word)

    def _add_written(self, program: str, arguments: list[str], folder: str) -> None:
        if program == "git" and arguments[:1] in (["rm"], ["mv"]):
            program, *arguments = arguments
        names = [word for word in arguments if not word.startswith("-")]
        written: list[str] = []
        removed: list[str] = []
        if program in ("rm", "rmdir", "unlink", "shred"):
            removed = names
        elif program in ("tee", "touch", "truncate"):
            written = names
        elif program in ("cp", "mv", "ln", "install") and len(names) > 1:
            *sources, target = names
            if "-t" in arguments[:-1]:
                target = arguments[arguments.index("-t") + 1]
                sources = [name for name in names if name != target]
            written, removed = [target], sources if program == "mv" else []
            if target.endswith("/") or os.path.isdir(_absolute(target, folder)):
                written = [
                    os.path.join(target, os.path.basename(name.rstrip("/"))) for name in sources
                ]
        elif program in ("sed", "perl") and any(map(_edits_in_place, arguments)):
            written = [name for name in names if name][1:]  # the first is the script
        elif program == "dd":
            written = [word[3:] for word in arguments if word.startswith("of=")]
        for paths, is_removed in ((written, False), (removed, True)):
            for name in paths:
                for path in _expanded(name, folder):
                    self.spend(5)
                    self.add_file(path, folder, removed=is_removed)


def _after_options(arguments: list[str], with_value: str) -> list[str]:
    valued, at = with_value.split(), 0
    while at < len(arguments) and arguments[at].startswith("-"):
        option = arguments[at]
        at += 1
        if option == "--":
            break
        # In a cluster such as `-Eu root`, only a last letter takes the next word.
        takes = [f"-{letter}" in valued for letter in option[1:]]
        if option in valued or (option[1:2] != "-" and takes[-1:] == [True] and sum(takes) == 1):
            at += 1
    return arguments[at:]


def _run_by_git(arguments: list[str]) -> list[str]:
    if arguments[:2] in (["submodule", "foreach"], ["bisect", "run"]):
        return [" ".join(_after_options(arguments[2:], ""))]
    if arguments[:1] != ["rebase"]:
        return []
    apart = [line for option, line in pairwise(arguments) if option in ("-x", "--exec")]
    return apart + [word.partition("=")[2] for word in arguments if word.startswith("--exec=")]


def _flags_apart(arguments: list[str]) -> list[str]:
    """`push -fu` as `push -f -u`. After a letter that may take a value, the rest stays with it."""
    apart: list[str] = []
    for at, word in enumerate(arguments):
        if word == "--":
            return apart + arguments[at:]
        is_message = apart[-1:] == ["-m"]
        while word[:1] == "-" and word[1:3].isalpha() and word[2:] and not is_message:
            if word[1] in "mbBcCFGoSX":
                break
            apart.append(word[:2])
            word = f"-{word[2:]}"
        apart.append(word)
    return apart


def _moved(options: list[str], folder: str, *names: str) -> str:
    for option, following in zip(options, [*options[1:], ""], strict=False):
        name, _, value = option.partition("=")
        if name in names:
            folder = _absolute(value or following, folder)
    return folder


def _script(arguments: list[str], given: str) -> str:
    """What a shell is asked to run. One that is given a file is not followed into it."""
    for at, word in enumerate(arguments):
        if word == "--command" or (word[:1] == "-" and word[1:].isalpha() and "c" in word):
            return "".join(_after_options(arguments[at + 1 :], "-o -O")[:1])
    return given if "-s" in arguments or not _after_options(arguments, "-o -O") else ""


def _standard_input(command: Command) -> str:
    before = command.piped_from
    if command.input or before is None:
        return command.input
    if before.words[:1] in (["echo"], ["printf"]):
        return " ".join(word for word in before.words[1:] if word not in ("-e", "-n")).replace(
            "\\n", "\n"
        )
    return before.input if before.words == ["cat"] else ""


def _edits_in_place(option: str) -> bool:
    letters = option.partition(".")[0]
    is_short = letters.startswith("-") and letters[1:].lstrip("Enprsuwz0").startswith("i")
    return is_short or option.startswith("--in-place")


def _expanded(name: str, folder: str) -> Iterator[str]:
    """The files that a glob finds, one at a time; or else the name itself."""
    found: Iterator[str] = iter(())
    # No file has a longer name, and compiling such a glob can take quadratic time.
    if {"*", "?", "["} & {*name} and max(map(len, name.split("/"))) <= 255:
        from glob import iglob

        found = iglob(name, root_dir=folder)
    yield next(found, name)
    yield from found


def _absolute(path: str, folder: str) -> str:
    for variable, value in (("PWD", folder), ("HOME", "~")):
        for spelling in (f"${variable}/", f"${{{variable}}}/"):
            if path.startswith(spelling):
                path = f"{value}/{path.removeprefix(spelling)}"
    return os.path.join(folder, os.path.expanduser(_as_the_shell_gets_it(path)))


def _as_the_shell_gets_it(text: str) -> str:
    """JSON can hold a NUL or half a character, on which every call to the file system fails."""
    return text.replace("\0", "").encode(errors="replace").decode()
