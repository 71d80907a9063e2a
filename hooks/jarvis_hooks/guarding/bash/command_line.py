"""Splits a shell command line into its commands, wherever they are nested.

Nothing is expanded, and nothing is refused: a quote that is never closed runs to the end.
"""

from jarvis_hooks.guarding.bash.syntax import (
    CLOSERS,
    KEYWORDS,
    OTHER_KEYWORDS,
    Command,
    Part,
    Word,
    as_typed,
    is_assignment,
)
from jarvis_hooks.guarding.bash.words import WORD_ENDS, WordScanner

__all__ = ["Command", "is_assignment", "parse", "parse_script"]

_REDIRECTIONS = ("&>>", "<<<", "<<-", "&>", "<<", "<>", "<&", ">>", ">|", ">&", "<", ">")
_ENDINGS = ("&&", "||", "|&", "|", "&", ";;&", ";;", ";&", ";", "\n", ")")


def parse(line: str) -> list[Command]:
    """Every simple command, in the order in which the shell would start them."""
    scanner = _Scanner(line, [])
    scanner.script(closer="")
    return scanner.found


def parse_script(line: str) -> list[Command]:
    """The outermost commands, which hold the others."""
    return _Scanner(line, []).script(closer="")


class _Scanner(WordScanner):
    def __init__(self, text: str, found: list[Command], scope: tuple[int, ...] = ()) -> None:
        super().__init__(text, found, scope)
        # The here-documents that start on the next line: the command, the delimiter, and whether
        # the delimiter is quoted.
        self._documents: list[tuple[Command, str, bool]] = []

    def subshell(self, closer: str = ")") -> list[Command]:
        outer, self._scope = self._scope, (*self._scope, self.at)
        script = self.script(closer)
        self._scope = outer
        return script

    def script(self, closer: str) -> list[Command]:
        script: list[Command] = []
        command = Command(self._scope)
        while self._skip_blanks():
            if self._sees_word():
                if self._add_word(command) == closer:
                    break
            elif self._sees(*_REDIRECTIONS):
                self._redirect(command)
            elif self._sees("("):
                self._bracket(command)
            else:
                ending = next(each for each in _ENDINGS if self._take(each))
                command = self._finish(command, ending, script)
                if ending == "\n":
                    self._read_documents()
                ends_branch = closer == "esac" and ending in (";;&", ";;", ";&")
                if ending == closer or (ends_branch and self._ends_case(command)):
                    break
        self._finish(command, ";", script)
        return script

    def _finish(self, command: Command, ending: str, script: list[Command]) -> Command:
        """Returns the command to fill next."""
        if command.is_empty or (command.opener == "function" and not command.body):
            return command
        command.ending = {"|&": "|"}.get(ending, ending) if ending[0] in "&|" else ";"
        script.append(command)
        if command.words or command.outputs:
            self.found.append(command)
        following = Command(self._scope)
        following.piped_from = command if command.ending == "|" else None
        return following

    def _add_word(self, command: Command) -> str | None:
        """Returns the word if it is a keyword that may close a compound."""
        start = self.at
        word = self._word()
        typed = self.text[start : self.at]
        if typed.isdigit() and self._sees("<", ">"):  # a file descriptor
            return None
        if typed.endswith("=") and is_assignment(typed) and self._take("("):
            command.items = self._words_until(")")
        if command.words == ["time"] and typed in KEYWORDS:
            command.words, command.arguments = [], []
        if command.words or not (typed in KEYWORDS or typed in OTHER_KEYWORDS):
            command.words.append(as_typed(word))
            command.arguments.append(word)
        elif typed in CLOSERS:
            self._compound(command, typed)
        elif typed == "case":
            command.asides += self._words_until("in ", "in\n", "in\t")
            self._set_body(command, "if", [] if self._ends_case(command) else self.script("esac"))
        elif typed == "function":
            self._skip_blanks()
            command.opener, command.name = "function", as_typed(self._word())
        elif typed == "[[":
            command.asides += self._words_until("]]")
        else:
            return typed
        return None

    def _compound(self, command: Command, opener: str) -> None:
        if opener in ("for", "select") and self._skip_blanks():
            if self._sees("(("):
                command.asides.append(self._arithmetic() or [])
            else:
                command.name = as_typed(self._word())
                command.items = self._words_until(";", "\n", "do ")[1:]  # those after `in`
        kind = {"until": "while", "select": "for"}.get(opener, opener)
        self._set_body(command, kind, self.script(CLOSERS[opener]))

    def _bracket(self, command: Command) -> None:
        if self._sees("((") and not command.words and (sum_ := self._arithmetic()) is not None:
            command.asides.append(sum_)
            return
        self.at += 1
        if body := self.subshell():
            self._set_body(command, "(", body)
        elif command.words:  # `name()`
            command.opener, command.name = "function", command.words[-1]
            command.words, command.arguments = [], []

    def _set_body(self, command: Command, opener: str, body: list[Command]) -> None:
        command.opener = command.opener or opener
        command.body += body

    def _ends_case(self, command: Command) -> bool:
        """Passes over the next pattern of a `case`, unless the statement ends here instead."""
        command.asides += self._words_until(")", "esac")
        return self.text.endswith("esac", 0, self.at)

    def _words_until(self, *ends: str) -> list[Word]:
        """Words that are no command, though one may be substituted into them."""
        words = []
        while self._skip_blanks() and not any(map(self._take, ends)):
            if self._sees_word():
                words.append(self._word())
            else:
                self.at += 1
        return words

    def _redirect(self, command: Command) -> None:
        is_of_errors = self.text.endswith(" 2", 0, self.at)
        operator = next(each for each in _REDIRECTIONS if self._take(each))
        self._skip_blanks()
        start = self.at
        word = self._word()
        target = as_typed(word)
        if operator == "<<<":
            self._add_input(command, [*word, Part("\n")])
        elif operator.startswith("<<"):
            self._documents.append((command, target, self.text[start : self.at] != target))
        elif operator == "<":
            command.redirections.append(("<", word))
        elif ">" in operator and not (operator == ">&" and (target.isdigit() or target == "-")):
            command.outputs.append(target)
            command.redirections.append(("2>" if is_of_errors else ">", word))

    def _read_documents(self) -> None:
        documents, self._documents = self._documents, []
        for command, delimiter, is_quoted in documents:
            lines = []
            while self._peek():
                line = self._until("\n")
                if line.lstrip("\t").removesuffix("\r") == delimiter:
                    break
                lines.append(line + "\n")
            body = "".join(lines)
            self._add_input(command, [Part(body)] if is_quoted else self._inner(body)._quoted(""))

    def _add_input(self, command: Command, text: Word) -> None:
        command.input += as_typed(text)
        command.redirections.append(("<<", text))

    def _sees_word(self) -> bool:
        return self._peek() not in WORD_ENDS or self._sees("<(", ">(")

    def _skip_blanks(self) -> bool:
        """Passes over comments too, and says whether there is more."""
        while letter := self._peek():
            if letter in " \t\r":
                self.at += 1
            elif letter == "#":
                self._up_to("\n")
            elif not self._take("\\\n"):
                return True
        return False
