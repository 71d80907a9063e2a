"""Reads a PowerShell line, and hands each command in it to a session as it goes.

Every value is a list of texts. A loop's body is read once, with all the items in its variable.
Nothing is refused: a quote or bracket that is never closed runs to the end.
"""

from jarvis_hooks.guarding.cursor import Cursor
from jarvis_hooks.guarding.paths import UNKNOWN
from jarvis_hooks.guarding.powershell.session import Session

_WORD_ENDS = frozenset(" \t\r\n;|&(){},")
_COMMAND_ENDS = frozenset("\n;|&)}")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "\n": ""}
_PLAIN_QUOTES = str.maketrans("‘’“”", "''\"\"")
_KEYWORDS = frozenset(
    (
        *("if", "elseif", "else", "switch", "while", "for", "do", "until", "try", "catch"),
        *("finally", "function", "param", "begin", "process", "end", "return"),
    )
)


def read(line: str, session: Session) -> list[str]:
    """Returns what the line puts out, as far as that is known."""
    session.actions.spend(len(line))
    return _Scanner(line.translate(_PLAIN_QUOTES).replace("\r\n", "\n"), session).statements("")


class _Scanner(Cursor):
    def __init__(self, text: str, session: Session) -> None:
        super().__init__(text)
        self._session = session

    def statements(self, closer: str) -> list[str]:
        output: list[str] = []
        while self._skip_blanks() and not (closer and self._take(closer)):
            if (self._peek() in _COMMAND_ENDS and not self._sees("&")) or self._sees("&&"):
                self.at += 2 if self._sees("&&") else 1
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
            if self._take("in "):  # the head of a `foreach`
                self._session.assign(name, self._pipeline())
                return []
        self.at = start
        keyword = self._name("_-.:/\\").lower()
        if keyword in _KEYWORDS or (keyword == "foreach" and self._skip_blanks()):
            if keyword == "function" and self._skip_blanks():
                self._name("_-")
            return []
        self.at = start
        return self._pipeline()

    def _pipeline(self) -> list[str]:
        items = self._element([])
        while not self._sees("||") and self._take("|"):
            while self._skip_blanks() and self._take("\n"):
                pass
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
            if self._sees("{"):
                self.at += 1
                self.statements("}")
                arguments.append([UNKNOWN])
                if is_expression:  # what follows is a statement of its own, such as `else`
                    break
            else:
                arguments.append(self._list())
        if not is_expression:
            return self._session.run(arguments, piped)
        if len(arguments) == 3 and arguments[1] == ["+"]:
            return self._joined([arguments[0], arguments[2]])
        return arguments[0] if len(arguments) == 1 else [UNKNOWN]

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
            while self._skip_blanks() and self._take("\n"):
                pass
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
            return _Scanner(self._until('\n"@').partition("\n")[2], self._session)._quoted("")
        if self._sees("["):
            return self._static_call()
        parts = []
        while (letter := self._peek()) and letter not in _WORD_ENDS:
            if self._take("'"):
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
            return self._session.call(name, self.statements(")"))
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

    def _skip_blanks(self) -> bool:
        """Passes over comments too, and says whether there is more."""
        while letter := self._peek():
            if letter in " \t\r":
                self.at += 1
            elif self._take("<#"):
                self._until("#>")
            elif letter == "#":
                self._skip_rest_of_line()
            elif not self._take("`\n"):
                return True
        return False
