"""Keeps commit messages and printed text from matching a guard, unless the guard is about them."""

from jarvis_core.globs import matches_command
from jarvis_hooks.guarding.call import Call

_PRINTERS = ("echo", "printf", "Write-Output", "Write-Host", "Write-Warning", "Write-Error")
_MESSAGE_OPTIONS = ("-m", "-am", "--message", "--title", "--body", "--notes", "--description")
_GH_OPTIONS = (*_MESSAGE_OPTIONS, "-t", "-b")
_WITH_MESSAGES = (
    *("commit", "tag", "merge", "stash", "notes", "revert"),
    *("pr", "mr", "issue", "release"),
)

# Other ways to give a message: the usual option for each, and whether the value names a file.
_GIT_SPELLINGS = {
    "--message": ("-m", False),
    "-F": ("-m", True),
    "--file": ("-m", True),
}
_GH_SPELLINGS = {
    "-t": ("--title", False),
    "-b": ("--body", False),
    "-F": ("--body", True),
    "--body-file": ("--body", True),
    "--notes-file": ("--notes", True),
}
_LONGEST_MESSAGE = 20_000


class Wording:
    """A command as text, with and without its prose."""

    def __init__(self, words: list[str]) -> None:
        self.whole, self._bare = " ".join(words), " ".join(_without_prose(words))
        apart = (f"-m {word[2:]}" if word.startswith("-m") and word[2:] else word for word in words)
        self._apart = " ".join(apart)

    def matches(self, glob: str) -> bool:
        texts = {self.whole, self._apart} if _is_about_prose(glob) else {self._bare}
        return any(matches_command(glob, text) for text in texts)


def _is_about_prose(glob: str) -> bool:
    words = glob.replace("*", " ").replace("=", " ").split()
    options = _GH_OPTIONS if "gh" in words else _MESSAGE_OPTIONS
    return not {*_PRINTERS, *options}.isdisjoint(words)


def _without_prose(words: list[str]) -> list[str]:
    if words[0] in _PRINTERS and words[1:]:
        return [words[0], "…"]
    options = _GH_OPTIONS if words[0] == "gh" else _MESSAGE_OPTIONS
    kept: list[str] = []
    has_messages = False
    for word in words:
        option = word.partition("=")[0] if word.startswith("--") else word[:2]
        if has_messages and kept[-1] in options:
            word = "…"
        elif has_messages and option in options and word != option:
            word = f"{option}=…"
        kept.append(word)
        has_messages = has_messages or word in _WITH_MESSAGES
    return kept


def with_message_inline(call: Call) -> list[str]:
    """`git commit -F -` and `--message=text` as `git commit -m text`; the same for gh."""
    if "".join(call.arguments[:1]) not in _WITH_MESSAGES:
        return call.words
    spellings = _GIT_SPELLINGS if call.program == "git" else _GH_SPELLINGS
    words: list[str] = []
    waiting = iter(call.words)
    for word in waiting:
        option, _, value = word.partition("=") if word[:2] == "--" else (word[:2], "", word[2:])
        if word in _MESSAGE_OPTIONS and word not in spellings:
            words += [word, _filled(call, next(waiting, ""))]
        elif option in spellings:
            usual, is_file = spellings[option]
            text = value or next(waiting, "")
            words += [usual, _filled(call, call.read([text]) if is_file else text)]
        else:
            words.append(word)
    return words


def _filled(call: Call, message: str) -> str:
    """A message from a file is a placeholder until it is read here."""
    if not message.startswith("${_"):
        return message
    return "\n".join(call.disk.lines(message))[:_LONGEST_MESSAGE]
