"""Goes through the commands of a line, keeping track of the folder and the variables."""

from functools import partial
from itertools import islice, zip_longest

from jarvis_hooks.guarding.arguments import Arguments
from jarvis_hooks.guarding.bash.syntax import (
    Command,
    Part,
    Word,
    as_typed,
    is_assignment,
    plain_command,
)
from jarvis_hooks.guarding.call import Call
from jarvis_hooks.guarding.disk import NOTHING, Text, joined, known
from jarvis_hooks.guarding.ledger import Ledger
from jarvis_hooks.guarding.paths import UNKNOWN, absolute, from_environment
from jarvis_hooks.guarding.place import Place
from jarvis_hooks.guarding.programs import spellings, wrappers, writers
from jarvis_hooks.guarding.programs.wrappers_table import POWERSHELLS

_BUILTINS = ("cd", "pushd", "popd", "set", "unset", "read", "mapfile", "readarray")
_DECLARATIONS = ("export", "local", "declare", "readonly", "typeset")
_MOST_ROUNDS = 32  # A longer loop is read once, with a placeholder for its items.


class Shell:
    def __init__(self, actions: Ledger, folder: str, *, expands: bool = True) -> None:
        """A shell that does not expand sees each command as it was typed, and changes no file."""
        self.actions, self.expands = actions, expands
        self.place = Place(folder)
        self.variables: dict[str, list[str]] = {}
        self.start = folder
        self._functions: dict[str, list[Command]] = {}
        self._stops_at_failure = False
        self._most_rounds = _MOST_ROUNDS  # a loop within a loop gets fewer

    def child(self, folder: str | None = None) -> "Shell":
        self.actions.spend((len(self.variables) + len(self._functions)) // 16)
        child = Shell(self.actions, self.start, expands=self.expands)
        child.place = self.place if folder is None else Place(folder)
        child.variables, child._functions = dict(self.variables), dict(self._functions)
        child._stops_at_failure = self._stops_at_failure and folder is None
        child._most_rounds = self._most_rounds
        return child

    def variable(self, name: str) -> list[str] | None:
        if name in ("PWD", "OLDPWD"):
            return [self.place.folder if name == "PWD" else self.place.previous]
        if name.isdecimal() and int(name[:4]):
            return self.variables.get("@", [])[int(name[:4]) - 1 :][:1] or None
        if name in self.variables:
            return self.variables[name]
        return [value] if (value := from_environment(name, self.start)) else None

    def call(self, words: list[str], given: Text = NOTHING) -> Call:
        return Call(self, words, self.place.folder, given)

    def run_line(self, line: str, given: Text = NOTHING) -> Text:
        self.actions.spend(len(line))
        self.variables.pop("_", None)  # in a line that was put together, `$_` is unknown text
        if command := plain_command(line):  # most lines are, which spares importing the parser
            return self.run([command], given)
        from jarvis_hooks.guarding.bash.command_line import parse_script

        return self.run(parse_script(line), given)

    def run(self, script: list[Command], given: Text = NOTHING, *, may_skip: bool = False) -> Text:
        """Returns what the script prints. Every command counts, whatever decides if it runs.

        `may_skip` is for the body of an `if`, which seldom runs when its folder is missing.
        """
        outputs: list[Text] = []
        printed, joint, has_moved = given, ";", False
        list_start, before_failure = self.place, None
        for command, following in zip_longest(script, script[1:]):
            before = self.place
            printed = self._run_command(command, printed if joint == "|" else given)
            if command.ending != "|" and joint != "||":
                outputs.append(printed)
            if "|" in (joint, command.ending) or (joint == "||" and has_moved):
                self.place = before
            has_moved = self.place is not before and not self.place.is_missing
            if self.place is not before and self.place.is_missing:
                before_failure = before_failure or before
            joint = command.ending
            if joint in ("&&", "|"):
                continue
            self.actions.chain_starts.add(len(self.actions.commands))
            # What follows a failed `cd` runs in the old folder, unless the shell has ended.
            has_ended = _leaves(following) if joint == "||" else self._stops_at_failure
            if joint == "&":
                self.place = list_start
            elif before_failure and not (has_ended or may_skip):
                self.place = before_failure
            list_start, before_failure = self.place, None
        return joined(outputs)

    def _run_command(self, command: Command, given: Text) -> Text:
        self.actions.spend(1)
        for word in command.asides:
            self._expand_whole(word)
        given, targets = self._redirect(command, given)
        folder = self.place.folder
        printed = self._run_compound(command, given) if command.opener else given
        if command.words:
            printed = self._run_simple(command, given)
        for target in targets:
            self.actions.disk.remember(target, folder, printed)
        return NOTHING if targets else printed

    def _redirect(self, command: Command, given: Text) -> tuple[Text, list[str]]:
        """Returns the command's input, and the files that get its output."""
        disk, folder, targets = self.actions.disk, self.place.folder, []
        for operator, word in command.redirections:
            text = self._expand_whole(word)
            if operator == "<<":
                given = known(text)
            elif operator == "<":
                given = known(disk.content(text, folder))
                self.actions.inputs.append(absolute(text, folder))
            else:
                self.call([]).change([text])
                targets += [text] if operator == ">" else []
        return given, targets

    def _run_compound(self, command: Command, given: Text) -> Text:
        body = command.body
        if command.opener == "(":
            return self.child().run(body, given)
        if command.opener == "function":
            self.child().run(body)
            self._functions[command.name] = body
            return NOTHING
        if command.opener == "for":
            items = self._items(command) if command.items else self.variables.get("@", [])
            return self._loop(command, self._rounds(items), given)
        if command.opener == "while" and body and "read" in body[0].words:
            return self._loop(command, self._rounds(given().splitlines()), given)
        return self.run(body, given, may_skip=command.opener == "if")

    def _loop(self, command: Command, items: list[str], given: Text) -> Text:
        outputs = []
        most, self._most_rounds = self._most_rounds, max(self._most_rounds // len(items), 2)
        for item in items:
            if command.name:
                self.variables[command.name] = [item]
            outputs.append(self.run(command.body, given if command.name else known(item)))
        self._most_rounds = most
        return joined(outputs)

    def _items(self, command: Command) -> list[str]:
        return [item for word in command.items or [] for item in self._expand(word)]

    def _rounds(self, items: list[str]) -> list[str]:
        disk, folder = self.actions.disk, self.place.folder
        rounds: list[str] = []
        for item in items:
            names = [item] if "$" in item else disk.names([item], folder)
            rounds += islice(names, self._most_rounds + 1)
            if len(rounds) > self._most_rounds:
                return [disk.listing(lambda: disk.names(items, folder))]
        return rounds or [UNKNOWN]

    def _run_simple(self, command: Command, given: Text) -> Text:
        words: list[str] = []
        may_assign = True
        for typed, word in zip(command.words, command.arguments, strict=True):
            assigns = may_assign and is_assignment(typed)
            words += [self._expand_whole(word)] if assigns else self._expand(word)
            may_assign = assigns or command.words[0] in _DECLARATIONS
        items = None if command.items is None else self._items(command)
        if not self.expands:
            return self.call(command.words, given).run()
        only_assigns = command.words[0] in _DECLARATIONS or all(map(is_assignment, command.words))
        if only_assigns or words != command.words:  # a guard may name a variable: `rm -rf $HOME*`
            self._run_as_typed(command.words, is_run_again=bool(words) and not only_assigns)
        if only_assigns:
            self._assign(words, items)
            return NOTHING
        printed = self.call(words, given).run()
        self.variables["_"] = words[-1:]
        if words and (body := self._functions.pop(words[0], None)):  # so it cannot call itself
            outer, self.variables["@"] = self.variables.get("@", []), words[1:]
            printed = self.run(body, given)
            self.variables["@"], self._functions[words[0]] = outer, body
        return printed

    def _run_as_typed(self, words: list[str], *, is_run_again: bool) -> None:
        first = len(self.actions.commands)
        Shell(self.actions, self.place.folder, expands=False).call(words).run()
        if is_run_again:
            again = len(self.actions.commands)
            self.actions.as_typed |= dict.fromkeys(range(first, again), again)

    def _expand(self, word: Word) -> list[str]:
        if _is_plain(word):
            return [as_typed(word)]
        from jarvis_hooks.guarding.bash.expansion import expand

        return expand(word, self)

    def _expand_whole(self, word: Word) -> str:
        if _is_plain(word):
            return as_typed(word)
        from jarvis_hooks.guarding.bash.expansion import expand_whole

        return expand_whole(word, self)

    def _assign(self, words: list[str], items: list[str] | None) -> None:
        for word in filter(is_assignment, words):
            name, _, value = word.partition("=")
            values = [value] if items is None or value else items
            if name.endswith("+"):
                old = self.variables.get(name := name[:-1], [])
                values = ["".join([*old[:1], value])] if items is None else old + values
                self.actions.spend(len(values))
            self.variables[name] = values

    def look_into(self, call: Call) -> Text:
        """Adds the commands that a call wraps and the files that it changes. Returns its output."""
        if is_assignment(call.program):
            name, _, value = call.program.partition("=")
            shell = self.child()
            shell.variables[name] = [value]
            # A builtin acts on the shell itself, as in `IFS= read line`.
            shell = self if {*_BUILTINS, "eval"} & {*call.arguments[:2]} else shell
            return Call(shell, call.arguments, call.folder, call.given).run()
        if plainer := spellings.plainer(call):
            return plainer.run()
        if call.program in POWERSHELLS:
            from jarvis_hooks.guarding.powershell.launch import launch

            launch(call)
            return NOTHING
        if printed := wrappers.run_wrapped(call):
            return printed
        if call.program in _BUILTINS:
            self.run_builtin(call)
            return NOTHING
        if self.expands:
            writers.add_changes(call)
        return partial(_printed_by, call)

    def run_builtin(self, call: Call) -> None:
        """Runs a builtin that changes the shell itself, such as `cd` or `read`."""
        arguments = Arguments(call.arguments, "-d -n -p -t -u" if call.program == "read" else "-d")
        names = arguments.operands
        if call.program == "popd":
            self.place = self.place.popped()
        elif call.program in ("cd", "pushd"):
            name = names[0] if names else "~" if call.program == "cd" else "-"
            name = name if "$" in name else next(call.names([name]))
            self.place = self.place.moved(name, self.actions, pushes=call.program == "pushd")
        elif call.words[:2] == ["set", "--"]:
            self.variables["@"] = names
        elif call.program == "set":
            self._stops_at_failure |= arguments.has("-e") or "errexit" in names
            self._stops_at_failure &= "+e" not in names
        elif call.program == "unset":
            self.variables.update({name: [] for name in names})
        elif call.program == "read":
            fields = call.given().partition("\n")[0].split(maxsplit=max(len(names) - 1, 0))
            for name, field in zip_longest(names or ["REPLY"], fields, fillvalue=UNKNOWN):
                self.variables[name] = [field]
        elif names:  # mapfile
            self.variables[names[-1]] = call.given().splitlines() or [UNKNOWN]


def _printed_by(call: Call) -> str:
    from jarvis_hooks.guarding.programs.printers import printed_by

    printed = printed_by(call)
    call.shell.actions.spend(1 + len(printed or "") // 16)
    return f"{UNKNOWN}\n" if printed is None else printed


def _is_plain(word: Word) -> bool:
    """Whether a word has nothing to expand. Most have not, which saves importing `expansion`."""
    return all(type(part) is Part and "{" not in part.text for part in word)


def _leaves(command: Command | None) -> bool:
    """Whether nothing runs after it, as after `exit 1` or `{ echo no; exit; }`."""
    if command is None:
        return False
    last = command.body[-1] if command.body else command
    return last.words[:1] in (["exit"], ["return"], ["continue"], ["break"])
