"""Splits a shell command line into its simple commands, wherever they are nested.

Nothing is expanded, and nothing is refused: a quote that is never closed runs to the end.
"""

_BLANKS = " \t\r"
_WORD_ENDS = frozenset(" \t\r\n;&|()<>")
_REDIRECTIONS = ("&>>", "<<<", "<<-", "&>", "<<", "<>", "<&", ">>", ">|", ">&", "<", ">")
_KEYWORDS = frozenset(
    ("!", "{", "}", "if", "then", "elif", "else", "fi", "while", "until", "do", "done", "coproc")
)
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}


class Command:
    """One simple command, its quotes removed."""

    def __init__(self, scope: tuple[int, ...]) -> None:
        self.words: list[str] = []
        self.outputs: list[str] = []  # the files that it is redirected into
        self.input = ""  # its here-documents and here-strings
        self.piped_from: Command | None = None
        self.scope = scope  # the subshells around it, beyond which a `cd` has no effect


def parse(line: str) -> list[Command]:
    scanner = _Scanner(line, [])
    scanner.commands(())
    return scanner.found


def is_assignment(word: str) -> bool:
    name, equals, _ = word.partition("=")
    return bool(equals) and name.removesuffix("+").partition("[")[0].isidentifier()


def _closers(text: str) -> dict[int, int]:
    """For the place of each `(`, that of its `)`."""
    opened, pairs = [], {}
    for at, letter in enumerate(text):
        if letter == "(":
            opened.append(at)
        elif letter == ")" and opened:
            pairs[opened.pop()] = at
    return pairs


class _Scanner:
    def __init__(self, text: str, found: list[Command]) -> None:
        self.text, self.at, self.found = text, 0, found
        self._scope: tuple[int, ...] = ()
        # The here-documents that start on the next line: whose, to where, and whether quoted.
        self._documents: list[tuple[Command, str, bool]] = []
        self._closers: dict[int, int] | None = None

    def commands(self, scope: tuple[int, ...], *, until_bracket: bool = False) -> None:
        outer, self._scope = self._scope, scope
        command, open_cases = Command(scope), 0
        while self._skip_blanks():
            letter = self.text[self.at]
            if self._sees("<(", ">(") or letter not in _WORD_ENDS:
                open_cases = max(open_cases + self._add_word(command), 0)
            elif self._sees(*_REDIRECTIONS):
                self._redirect(command)
            elif self._sees("((") and command.words in ([], ["for"]) and self._arithmetic():
                command.words.clear()
            else:
                self.at += 1
                if letter == "(":
                    before = len(self.found)
                    self._subshell()
                    if len(self.found) == before:  # `name()` defines a function
                        command.words.clear()
                    continue
                is_pipe = letter == "|" and not self._take("|")
                command = self._finish(command, is_pipe)
                if letter == "\n":
                    self._read_documents()
                elif letter == ")" and until_bracket:
                    break
                elif is_pipe:
                    self._take("&")
                elif letter == ";" and open_cases and (self._take(";") or self._take("&")):
                    self._take("&")
                    open_cases += self._skip_case_pattern()
        self._finish(command, is_pipe=False)
        self._scope = outer

    def _finish(self, command: Command, is_pipe: bool) -> Command:
        if not (command.words or command.outputs):
            return command
        self.found.append(command)
        following = Command(command.scope)
        following.piped_from = command if is_pipe else None
        return following

    def _add_word(self, command: Command) -> int:
        """Returns by how many the open `case` statements change."""
        start = self.at
        word = self._word()
        typed = self.text[start : self.at]
        if typed.isdigit() and self._sees("<", ">"):  # a file descriptor
            return 0
        if typed.endswith("=") and is_assignment(typed) and self._take("("):
            self._skip_words_until(")")
        if command.words in (["for"], ["select"], ["function"]):
            if command.words.pop() != "function":
                self._skip_words_until(";", "\n", "do ")
        elif command.words == ["time"] and typed in _KEYWORDS:
            command.words.clear()
        elif command.words:
            command.words.append(word)
        elif typed == "case":
            self._skip_words_until("in ", "in\n", "in\t")
            return 1 + self._skip_case_pattern()
        elif typed == "esac":
            return -1
        elif typed == "[[":
            self._skip_words_until("]]")
        elif typed not in _KEYWORDS:
            command.words.append(word)
        return 0

    def _skip_case_pattern(self) -> int:
        """Returns -1 if the statement ends here instead."""
        return -1 if self._skip_words_until(")", "esac") == "esac" else 0

    def _skip_words_until(self, *ends: str) -> str:
        """Passes over words that are no command, though one may be substituted into them."""
        while self._skip_blanks():
            for end in ends:
                if self._take(end):
                    return end
            if self.text[self.at] in _WORD_ENDS and not self._sees("<(", ">("):
                self.at += 1
            else:
                self._word()
        return ""

    def _redirect(self, command: Command) -> None:
        operator = next(each for each in _REDIRECTIONS if self._take(each))
        self._skip_blanks()
        start = self.at
        target = self._word()
        if operator == "<<<":
            command.input += target + "\n"
        elif operator.startswith("<<"):
            self._documents.append((command, target, self.text[start : self.at] != target))
        elif ">" in operator and not (operator == ">&" and (target.isdigit() or target == "-")):
            command.outputs.append(target)

    def _read_documents(self) -> None:
        documents, self._documents = self._documents, []
        for command, delimiter, is_quoted in documents:
            lines = []
            while self.at < len(self.text):
                line = self._until("\n")
                if line.lstrip("\t").removesuffix("\r") == delimiter:
                    break
                lines.append(line + "\n")
            body = "".join(lines)
            command.input += body if is_quoted else self._inner(body)._quoted(closer="")

    def _word(self) -> str:
        parts = []
        if self._take("<(") or self._take(">("):
            self._subshell()
            parts.append("$_")
        while self.at < len(self.text) and self.text[self.at] not in _WORD_ENDS:
            if self._take("\\"):
                parts.append(self._next().strip("\n"))
            elif self._take("'"):
                parts.append(self._until("'"))
            elif self._take('"') or self._take('$"'):
                parts.append(self._quoted('"'))
            elif self._take("$'"):
                parts.append(self._escaped_until("'", _ESCAPES))
            else:
                parts.append(self._expansion() or self._next())
        return "".join(parts)

    def _quoted(self, closer: str) -> str:
        parts = []
        while self.at < len(self.text) and not (closer and self._take(closer)):
            if self._take("\\"):
                letter = self._next()
                parts.append(letter.strip("\n") if letter in f"$`\\\n{closer}" else "\\" + letter)
            else:
                parts.append(self._expansion() or self._next())
        return "".join(parts)

    def _expansion(self) -> str:
        """Reads a substitution, if one starts here. What it prints is unknown, and reads `$_`."""
        start = self.at
        if self.text[start] not in "$`":
            return ""
        if self._take("`"):
            self._inner(self._escaped_until("`", {})).commands((*self._scope, start))
        elif self._take("${"):
            self._quoted("}")
            return self.text[start : self.at]
        elif self._sees("$("):
            self.at += 1
            if not (self._sees("((") and self._arithmetic()):
                self.at += 1
                self._subshell()
        else:
            return ""
        return "$_"

    def _arithmetic(self) -> bool:
        """Reads `((…))`, unless it turns out to be a subshell within a subshell."""
        if self._closers is None:
            self._closers = _closers(self.text)
        end = self._closers.get(self.at + 1)
        if end is None or not self.text.startswith("))", end):
            return False
        self._inner(self.text[self.at + 2 : end])._quoted(closer="")
        self.at = end + 2
        return True

    def _subshell(self) -> None:
        self.commands((*self._scope, self.at), until_bracket=True)

    def _inner(self, text: str) -> "_Scanner":
        inner = _Scanner(text, self.found)
        inner._scope = self._scope
        return inner

    def _escaped_until(self, closer: str, escapes: dict[str, str]) -> str:
        parts = []
        while (letter := self._next()) not in (closer, ""):
            if letter == "\\":
                letter = self._next()
                letter = escapes.get(letter, letter if letter in f"$\\{closer}" else "\\" + letter)
            parts.append(letter)
        return "".join(parts)

    def _skip_blanks(self) -> bool:
        """Passes over comments too, and says whether there is more."""
        while self.at < len(self.text):
            if self.text[self.at] in _BLANKS:
                self.at += 1
            elif self._sees("#"):
                end = self.text.find("\n", self.at)
                self.at = len(self.text) if end < 0 else end
            elif not self._take("\\\n"):
                return True
        return False

    def _until(self, closer: str) -> str:
        start, end = self.at, self.text.find(closer, self.at)
        end = len(self.text) if end < 0 else end
        self.at = end + 1
        return self.text[start:end]

    def _next(self) -> str:
        self.at += 1
        return self.text[self.at - 1 : self.at]

    def _sees(self, *texts: str) -> bool:
        return self.text.startswith(texts, self.at)

    def _take(self, text: str) -> bool:
        if is_there := self.text.startswith(text, self.at):
            self.at += len(text)
        return is_there
