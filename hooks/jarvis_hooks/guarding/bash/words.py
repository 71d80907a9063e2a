"""Scans one word of a line: its quotes, its variables and the commands substituted into it."""

from jarvis_hooks.guarding.bash.syntax import Command, Part, Substitution, Variable, Word
from jarvis_hooks.guarding.cursor import Cursor

WORD_ENDS = frozenset(" \t\r\n;&|()<>")
_SPECIAL = WORD_ENDS | frozenset("\\'\"$`")
_SPECIAL_IN_QUOTES = frozenset('\\"$`}')
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}


class WordScanner(Cursor):
    def __init__(self, text: str, found: list[Command], scope: tuple[int, ...] = ()) -> None:
        super().__init__(text)
        self.found, self._scope = found, scope
        self._closers: dict[int, int] | None = None

    def subshell(self, closer: str = ")") -> list[Command]:
        raise NotImplementedError

    def _word(self) -> Word:
        word: Word = []
        if self._take("<(") or self._take(">("):
            word.append(Substitution(self.subshell(), is_quoted=True, is_file=True))
        while (letter := self._peek()) and letter not in WORD_ENDS:
            if letter not in _SPECIAL:
                word.append(Part(self._up_to(_SPECIAL), is_quoted=False))
            elif self._take("\\"):
                word.append(Part(self._next().strip("\n")))
            elif self._take("'"):
                word.append(Part(self._until("'")))
            elif self._take('"') or self._take('$"'):
                word += self._quoted('"') or [Part("")]
            elif self._take("$'"):
                word.append(Part(self._escaped_until("'", _ESCAPES)))
            else:
                word += self._expansion(is_quoted=False)
        return word

    def _quoted(self, closer: str) -> Word:
        word: Word = []
        while self._peek() and not (closer and self._take(closer)):
            if self._take("\\"):
                letter = self._next()
                is_escape = letter in f"$`\\\n{closer}"
                word.append(Part(letter.strip("\n") if is_escape else "\\" + letter))
            elif self._sees("$", "`"):
                word += self._expansion(is_quoted=True)
            else:
                word.append(Part(self._next() + self._up_to(_SPECIAL_IN_QUOTES)))
        return word

    def _expansion(self, *, is_quoted: bool) -> Word:
        start = self.at
        if self._next() == "`":
            script = self._inner(self._escaped_until("`", {})).subshell(closer="")
            return [Substitution(script, is_quoted=is_quoted)]
        if self._sees("((") and (sum_ := self._arithmetic()) is not None:
            return [Variable("$_", [Part("?"), *sum_], is_quoted=is_quoted)]
        if self._take("("):
            return [Substitution(self.subshell(), is_quoted=is_quoted)]
        if self._take("{"):
            inside = self._quoted("}")
        elif name := self._next() if self._sees(*"@*123456789") else self._name():
            inside = [Part(name)]
        else:
            return [Part("$")]
        return [Variable(self.text[start : self.at], inside, is_quoted=is_quoted)]

    def _arithmetic(self) -> Word | None:
        """Reads `((…))`, unless it turns out to be a subshell within a subshell."""
        if self._closers is None:
            self._closers = _closers(self.text)
        end = self._closers.get(self.at + 1)
        if end is None or not self.text.startswith("))", end):
            return None
        inside = self._inner(self.text[self.at + 2 : end])._quoted(closer="")
        self.at = end + 2
        return inside

    def _inner(self, text: str) -> "WordScanner":
        return type(self)(text, self.found, self._scope)

    def _escaped_until(self, closer: str, escapes: dict[str, str]) -> str:
        parts = []
        while (letter := self._next()) not in (closer, ""):
            if letter == "\\":
                letter = self._next()
                letter = escapes.get(letter, letter if letter in f"$\\{closer}" else "\\" + letter)
            parts.append(letter)
        return "".join(parts)


def _closers(text: str) -> dict[int, int]:
    """Maps the position of each `(` to the position of its `)`."""
    opened, pairs = [], {}
    for at, letter in enumerate(text):
        if letter == "(":
            opened.append(at)
        elif letter == ")" and opened:
            pairs[opened.pop()] = at
    return pairs
