"""Reads a PowerShell line, and hands each command in it to a session as it goes.

Every value is a list of texts. A loop's body is read once, with all the items in its variable.
Nothing is refused: a quote or bracket that is never closed runs to the end.
"""

from jarvis_hooks.guarding.cursor import Cursor
from jarvis_hooks.guarding.paths import UNKNOWN
from jarvis_hooks.guarding.powershell.cmdlets import Block

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Protocol

    from jarvis_hooks.guarding.ledger import Ledger

    class Session(Protocol):
        """What the scanner hands its findings to."""

        actions: Ledger

        def run(self, arguments: list[list[str]], piped: list[str]) -> list[str]: ...
        def call_dotnet(self, method: str, values: list[str]) -> list[str]: ...
        def member(self, values: list[str], name: str) -> list[str]: ...
        def variable(self, name: str) -> list[str]: ...
        def assign(self, name: str, values: list[str]) -> None: ...
        def write(self, paths: list[str]) -> None: ...
        def end_chain(self) -> None: ...


_WORD_ENDS = frozenset(" \t\r\n;|&(){},")
_COMMAND_ENDS = frozenset("\n;|&)}")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "\n": ""}
_KEYWORDS = frozenset(
    (
        *("if", "elseif", "else", "switch", "while", "for", "do", "until", "try", "catch"),
        *("finally", "function", "param", "begin", "process", "end", "return"),
    )
)


class Scanner(Cursor):
    def __init__(self, text: str, session: "Session") -> None:
        super().__init__(text)
        self._session = session

    def statements(self, closer: str) -> list[str]:
        output: list[str] = []
        while self._skip_blanks() and not (closer and self._take(closer)):
            if self._take("&&"):
                self._skip_line_ends()
            elif self._sees(*";\n|)}"):
                self.at += 1
                self._session.end_chain()
            else:
                output += self._statement()
        return output

    def _statement(self) -> list[str]:
        start = self.at
        if self._sees("[") and "]$" in self.text[start : start + 20]:  # as in `[string]$name`
            self._until("]")
        if self._take("$") and (name := self._name("_:")) and self._skip_blanks():
            if self._take("="):
                self._session.assign(name, self._statement() if self._skip_blanks() else [])
                return []
            if self._take("+="):
                self._session.assign(name, self._session.variable(name) + self._pipeline())
                return []
            if self._take("in "):  # the head of a `foreach`
                self._session.assign(name, self._pipeline())
                return []
        self.at = start
        keyword = self._name("_-.:/\\").lower()
        if keyword in _KEYWORDS or (keyword == "foreach" and self._skip_blanks()):
            if keyword == "function" and self._skip_blanks():
                self._name("_-")
            if self._skip_blanks() and self._take("("):
                self.statements(")")
            return []
        self.at = start
        return self._pipeline()

    def _pipeline(self) -> list[str]:
        items = self._element([])
        while not self._sees("||") and self._take("|"):
            self._skip_line_ends()
            outer = self._session.variable("_")
            self._session.assign("_", items)
            items = self._element(items)
            self._session.assign("_", outer)
        return items

    def _element(self, piped: list[str]) -> list[str]:
        """A command or an expression, with its redirections."""
        self._skip_blanks()
        is_call = self._take("&") or self._take(". ")
        is_expression = not is_call and self._sees("$", "'", '"', "(", "@", "[", "{", "-", "!")
        arguments: list[list[str]] = []
        while self._skip_blanks() and self._peek() not in _COMMAND_ENDS:
            if self._redirection():
                continue
            start = self.at
            if self._take("{"):
                output = self.statements("}")
                if is_expression or not arguments:  # what follows, such as `else`, stands alone
                    return output
                arguments.append(Block(self.text[start : self.at], output))
            else:
                arguments.append(self._list())
        if not is_expression:
            return self._session.run(arguments, piped)
        if arguments[1::2] == [["+"]] * (len(arguments) // 2):
            return self._joined(arguments[::2])
        return [UNKNOWN]

    def _redirection(self) -> bool:
        if self._peek() in "*123456" and self.text.startswith(">", self.at + 1):
            self.at += 1
        if not self._take(">"):
            return False
        if self._take("&"):
            self.at += 1
        else:
            self._take(">")
            self._skip_blanks()
            self._session.write(self._word())
        return True

    def _list(self) -> list[str]:
        items = self._word()
        while self._skip_blanks() and self._take(","):
            self._skip_line_ends()
            items += self._word()
        return items

    def _word(self) -> list[str]:
        if self._take("@(") or self._take("("):
            return self._members(self.statements(")"))
        if self._take("@{"):
            self.statements("}")
            return [UNKNOWN]
        if self._take("@'"):
            return [self._until("\n'@").partition("\n")[2]]
        if self._take('@"'):
            return Scanner(self._until('\n"@').partition("\n")[2], self._session)._quoted("")
        if self._sees("["):
            return self._static_call()
        if self._take("@"):  # splatting
            name = self._name("_-./")
            return self._session.variable(name) if name.isidentifier() else [f"@{name}"]
        parts: list[list[str]] = []
        while (letter := self._peek()) and letter not in _WORD_ENDS:
            if letter == ">" and parts and self.text[self.at - 1] in "'\"":
                break
            if self._take("@{"):  # as in `stash@{0}`
                parts.append(["@{" + self._until("}") + "}"])
            elif self._take("'"):
                parts.append([self._until("'") + "'" * self._sees("'")])
            elif self._take('"'):
                parts.append(self._quoted('"'))
            elif self._take("`"):
                parts.append([self._next().strip("\n")])
            elif self._take("$"):
                value = self._expansion()
                parts.append(value if parts else self._members(value))
            else:
                parts.append([self._name("_-./\\") or self._next()])
        return self._joined(parts)

    def _static_call(self) -> list[str]:
        """Such as `[IO.File]::WriteAllText(path, text)`."""
        name = self._name("[].:")
        if "::" in name and self._take("("):
            return self._session.call_dotnet(name, self.statements(")"))
        return [name]

    def _members(self, items: list[str]) -> list[str]:
        while self._take("."):
            items = self._session.member(items, self._name())
            if self._take("("):
                self.statements(")")
        return items

    def _quoted(self, closer: str) -> list[str]:
        parts = []
        while self._peek():
            if closer and self._take(closer) and not self._sees(closer):
                break
            if self._take("`"):
                letter = self._next()
                parts.append([_ESCAPES.get(letter, letter)])
            elif self._take("$"):
                parts.append(self._expansion())
            else:
                parts.append([self._name(" _-./\\") or self._next()])
        return self._joined(parts)

    def _expansion(self) -> list[str]:
        if self._take("("):
            return self.statements(")") or [UNKNOWN]
        name = self._until("}") if self._take("{") else self._name("_:")
        return self._session.variable(name) if name else ["$"]

    def _joined(self, parts: list[list[str]]) -> list[str]:
        """One text for each item of the longest part."""
        count = max(map(len, parts), default=1)
        self._session.actions.spend(
            count * len(parts) + sum(len(t) for p in parts for t in p) // 16
        )
        return ["".join(part[n % len(part)] for part in parts if part) for n in range(count)]

    def _skip_line_ends(self) -> None:
        while self._skip_blanks() and self._take("\n"):
            pass

    def _skip_blanks(self) -> bool:
        """Passes over comments too, and says whether there is more."""
        while letter := self._peek():
            if letter in " \t\r":
                self.at += 1
            elif self._take("<#"):
                self._until("#>")
            elif letter == "#":
                self._up_to("\n")
            elif not self._take("`\n"):
                return True
        return False
