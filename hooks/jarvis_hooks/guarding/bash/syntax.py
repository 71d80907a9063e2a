"""What a line is made of, once it has been parsed."""

CLOSERS = {"{": "}", "if": "fi", "while": "done", "until": "done", "for": "done", "select": "done"}
KEYWORDS = frozenset(("!", "then", "elif", "else", "do", "coproc", *CLOSERS, *CLOSERS.values()))
OTHER_KEYWORDS = ("case", "esac", "function", "[[")
_PLAIN_SIGNS = " -_./=:,@%+"


class Part:
    """A piece of a word. This base class is literal text."""

    def __init__(self, text: str, *, is_quoted: bool = True) -> None:
        self.text, self.is_quoted = text, is_quoted


Word = list[Part]


class Variable(Part):
    """`$name`, or `${name%.txt}`."""

    def __init__(self, text: str, inside: Word, *, is_quoted: bool) -> None:
        super().__init__(text, is_quoted=is_quoted)
        self.inside = inside


class Substitution(Part):
    """`$(…)` or backticks; or `<(…)`, which stands for a file."""

    def __init__(self, script: "list[Command]", *, is_quoted: bool, is_file: bool = False) -> None:
        super().__init__("$_", is_quoted=is_quoted)
        self.script, self.is_file = script, is_file


class Command:
    """One simple command, or a compound one such as a loop."""

    def __init__(self, scope: tuple[int, ...]) -> None:
        # As typed, without the quotes.
        self.words: list[str] = []
        self.outputs: list[str] = []  # the files that it is redirected into
        self.input = ""  # its here-documents and here-strings

        # The same in parts, to be expanded.
        self.arguments: list[Word] = []
        self.redirections: list[tuple[str, Word]] = []
        self.items: list[Word] | None = None  # of a `for`, or of an array that it assigns
        self.asides: list[Word] = []  # where only substitutions matter, as within `[[ ]]`

        self.opener = ""  # of a compound: "(", "{", "if", "for", "while" or "function"
        self.name = ""  # of a function, or of the variable of a `for`
        self.body: list[Command] = []

        self.ending = ";"  # or "&&", "||", "|" or "&"
        self.piped_from: Command | None = None
        self.scope = scope  # the subshells around it

    @property
    def is_empty(self) -> bool:
        return not (self.words or self.redirections or self.asides or self.opener)


def as_typed(word: Word) -> str:
    return "".join([part.text for part in word])


def is_assignment(word: str) -> bool:
    name, equals, _ = word.partition("=")
    return bool(equals) and name.removesuffix("+").partition("[")[0].isidentifier()


def plain_command(line: str) -> Command | None:
    """The command of a line that is only words, such as `npm test`, which needs no parser."""
    words = line.split()
    is_plain = words and all(letter.isalnum() or letter in _PLAIN_SIGNS for letter in set(line))
    if not is_plain or {*KEYWORDS, *OTHER_KEYWORDS} & {*words}:
        return None
    command = Command(())
    command.words, command.arguments = words, [[Part(word, is_quoted=False)] for word in words]
    return command
