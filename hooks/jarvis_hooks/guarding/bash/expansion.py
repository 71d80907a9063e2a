"""Expands a word as far as the line tells. An unknown variable stays as it was typed."""

import re
from fnmatch import fnmatchcase

from jarvis_core.globs import alternatives
from jarvis_hooks.guarding.bash.syntax import Part, Substitution, Variable, Word
from jarvis_hooks.guarding.paths import UNKNOWN

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Protocol

    from jarvis_hooks.guarding.bash.syntax import Command
    from jarvis_hooks.guarding.disk import Text
    from jarvis_hooks.guarding.ledger import Ledger

    class Shell(Protocol):
        """What expanding a word asks of the shell."""

        actions: Ledger

        def child(self) -> "Shell": ...
        def run(self, script: list[Command]) -> Text: ...
        def variable(self, name: str) -> list[str] | None: ...


# A line never holds a NUL or a lone surrogate. So a NUL marks where a word splits, and surrogates
# stand in for braces and commas that must not expand.
_SPLIT = "\0"
_HIDE = str.maketrans("{,}", "\ud800\ud801\ud802")
_SHOW = str.maketrans("\ud800\ud801\ud802", "{,}")
_LONGEST_RANGE = 200
_MOST_CHARACTERS = 1_000_000  # the limit on a word's length times its alternatives
_LONGEST_NAME = 500


def expand(word: Word, shell: "Shell") -> list[str]:
    """Expands a word's braces and variables. An unquoted variable is split at its blanks."""
    text = "".join([_marked(part, shell) for part in word])
    is_quoted = any(part.is_quoted for part in word)
    return [
        field.translate(_SHOW)
        for each in (_braces(text, shell) if "{" in text else [text])
        for field in each.split(_SPLIT)
        if field or (is_quoted and not each)
    ]


def expand_whole(word: Word, shell: "Shell") -> str:
    """Expands a word without splitting it, as in an assignment or a here-document."""
    return "".join([" ".join(_values(part, shell)) for part in word])


def _marked(part: Part, shell: "Shell") -> str:
    if type(part) is Part and not part.is_quoted:
        return part.text
    values = _values(part, shell)
    fields = values if part.is_quoted else " ".join(values).split()
    return _SPLIT.join(fields).translate(_HIDE)


def _values(part: Part, shell: "Shell") -> list[str]:
    if isinstance(part, Variable):
        known = _variable(expand_whole(part.inside, shell), shell)
        values = [part.text] if known is None else known
    elif isinstance(part, Substitution):
        printed = shell.child().run(part.script)
        if part.is_file:
            return [shell.actions.disk.pipe(printed)]
        values = [printed().rstrip("\n") or UNKNOWN]
    else:
        return [part.text]
    shell.actions.spend(len(values) + sum(map(len, values)) // 16)
    return values


def _variable(inside: str, shell: "Shell") -> list[str] | None:
    """The value of `${inside}`."""
    if inside in ("@", "*"):
        return shell.variable("@")
    name = re.split(r"\W", inside, maxsplit=1)[0]
    values, operation = shell.variable(name), inside[len(name) :]
    if operation.startswith(("[@]", "[*]")):
        operation = operation[3:]
    elif values:
        values = values[:1]
    if name and operation.startswith((":-", ":=", "-", "=")):
        return values if values and values[0] else [operation.lstrip(":")[1:].strip("\"'")]
    if not operation or operation.startswith((":?", "?")):
        return values
    if values and operation[0] in "#%/":
        shell.actions.spend(sum(map(len, values)))
        disk = shell.actions.disk
        return [disk.mapped(value, lambda text: _edited(text, operation)) for value in values]
    return None


def _edited(text: str, operation: str) -> str:
    """`${name#prefix}`, `${name%suffix}`, `${name/old/new}` and their greedy forms."""
    if UNKNOWN in text or max(len(text), len(operation)) > _LONGEST_NAME:
        return UNKNOWN
    sign, is_greedy = operation[0], operation[1:2] == operation[0]
    pattern = operation[1 + is_greedy :].replace('"', "")
    if sign == "/":
        old, _, new = pattern.partition("/")
        return text.replace(old, new, -1 if is_greedy else 1)
    sizes = range(len(text) + 1)
    for size in reversed(sizes) if is_greedy else sizes:
        at = size if sign == "#" else len(text) - size
        cut, kept = (text[:at], text[at:]) if sign == "#" else (text[at:], text[:at])
        if fnmatchcase(cut, pattern):
            return kept
    return text


def _braces(text: str, shell: "Shell") -> list[str]:
    if ".." in text:
        shell.actions.spend(text.count("..") * 10)
        text = re.sub(r"\{(\d{1,9})\.\.(\d{1,9})\}", _range, text)
    shell.actions.spend(len(text) * text.count("{") // 256)
    most = _MOST_CHARACTERS // len(text) + 1
    words = alternatives(text, most)
    if len(words) > most:
        raise RecursionError
    shell.actions.spend(len(words) // 4)
    return words


def _range(found: re.Match[str]) -> str:
    """`{08..10}` as `{08,09,10}`. A long range is read to its first numbers."""
    low, high = sorted(map(int, found.groups()))
    width = len(found[1]) if found[1].startswith("0") else 0
    numbers = [f"{number:0{width}}" for number in range(low, high + 1)[:_LONGEST_RANGE]]
    return "{" + ",".join(numbers) + "}" if numbers[1:] else numbers[0]
