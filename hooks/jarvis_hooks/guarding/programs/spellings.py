"""Rewrites a command the way that a guard's writer would spell it, one step at a time."""

from jarvis_hooks.guarding.arguments import Arguments
from jarvis_hooks.guarding.call import Call
from jarvis_hooks.guarding.programs.spellings_table import ALIASES, FOLDER_OPTIONS, SUBCOMMANDS
from jarvis_hooks.guarding.prose import with_message_inline


def plainer(call: Call) -> Call | None:
    program = call.program.rpartition("/")[2].removesuffix(".exe")
    if program != call.program:
        return call.instead([program, *call.arguments])
    if program in ALIASES:
        return call.instead([*ALIASES[program].split(), *call.arguments])
    if program not in SUBCOMMANDS:
        return None
    if bare := _without_options(call, 1) or _without_options(call, 2):
        return bare
    words = call.words
    if program == "git":
        words = _flags_apart(words)
    if words == call.words and program in ("git", "gh", "glab"):
        words = with_message_inline(call)
    return None if words == call.words else call.instead(words)


def _without_options(call: Call, depth: int) -> Call | None:
    """Without the options between the first `depth` words and the subcommand after them."""
    head, rest = call.words[:depth], call.words[depth:]
    valued = SUBCOMMANDS.get(" ".join(head), SUBCOMMANDS.get(f"{call.program} *"))
    if valued is None or not rest:
        return None
    if call.program == "cargo" and rest[0].startswith("+"):  # a toolchain
        return call.instead(head + rest[1:])
    arguments = Arguments(rest, f"{SUBCOMMANDS[call.program]} {valued}", in_order=True)
    does_nothing = arguments.has("--help --dry-run") or head + rest[:1] == ["make", "-n"]
    if not (arguments.options and arguments.operands) or does_nothing:
        return None
    if depth > 1 and arguments.dashes_at is not None:
        return None
    folders = arguments.values(FOLDER_OPTIONS.get(call.program, ""))
    return call.instead(head + arguments.operands).within(folders)


def _flags_apart(words: list[str]) -> list[str]:
    """`push -fu` as `push -f -u`. After a letter that may take a value, the rest stays with it."""
    apart: list[str] = []
    for at, word in enumerate(words):
        if word == "--":
            return apart + words[at:]
        is_message = apart[-1:] == ["-m"]
        while word[:1] == "-" and word[1:3].isalpha() and word[2:] and not is_message:
            if word[1] in "mbBcCeFGoX" or (word[1] == "S" and words[1] != "restore"):
                break
            apart.append(word[:2])
            word = f"-{word[2:]}"
        apart.append(word)
    return apart
