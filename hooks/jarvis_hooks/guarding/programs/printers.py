"""What a program prints, where that may name a file or be a command or a message."""

import os
import re
from collections.abc import Callable

from jarvis_hooks.guarding.arguments import Arguments
from jarvis_hooks.guarding.call import Call
from jarvis_hooks.guarding.paths import NOWHERE, UNKNOWN, last_name, repository_around

_NAME_THE_BRANCH = (
    "git branch --show-current",
    "git rev-parse --abbrev-ref HEAD",
    "git symbolic-ref --short HEAD",
)


def printed_by(call: Call) -> str | None:
    """What the call prints, or None if only running it would tell."""
    if printer := _PRINTERS.get(call.program):
        return printer(call)
    if " ".join(word for word in call.words if word not in ("-q", "--quiet")) in _NAME_THE_BRANCH:
        return _branch(call)
    if call.words[:2] == ["git", "rev-parse"]:
        return _rev_parse(call)
    if call.program in ("grep", "rg", "ag") or call.words[:2] == ["git", "grep"]:
        from jarvis_hooks.guarding.searches.grep import printed_by_grep

        return printed_by_grep(call)
    if call.words[:2] in (["git", "ls-files"], ["git", "diff"]):
        return _listed_by_git(call)
    return None


def _echo(call: Call) -> str:
    words = call.arguments
    while words[:1] in (["-e"], ["-n"], ["-ne"], ["-en"]):
        words = words[1:]
    return _unescaped(" ".join(words)) + "\n"


def _printf(call: Call) -> str:
    form, *values = [word for word in call.arguments if word != "--"] or [""]
    pieces = re.split(r"%[-\d.]*[sbdq]", _unescaped(form))
    size = len(pieces) - 1
    if not size:
        return pieces[0]
    call.shell.actions.spend(len(form) * len(values) // size // 16)
    printed = []
    for at in range(0, max(len(values), 1), size):  # the form is used again for further values
        filling = [*values[at : at + size], *[""] * (size + 1)]
        printed += [piece + value for piece, value in zip(pieces, filling, strict=False)]
    return "".join(printed)


def _unescaped(text: str) -> str:
    return text.replace("\\n", "\n").replace("\\0", "\n")


def _cat(call: Call) -> str:
    return call.read(Arguments(call.arguments).operands)


def _some_lines(call: Call) -> str:
    """For `head`, `sort` and the like, every line of the input is assumed to be printed."""
    return call.read(Arguments(call.arguments, "-n -c -k -t").operands)


def _translate(call: Call) -> str | None:
    only_separates = all(word in ("-d", "\\n", "\\0", "\\r", " ") for word in call.arguments)
    return call.given() if only_separates else None


def _each_path(change: Callable[[Call, str], str]) -> Callable[[Call], str]:
    def one(call: Call, name: str) -> str:
        return UNKNOWN if name.startswith("$") else change(call, name)

    def printer(call: Call) -> str:
        names = Arguments(call.arguments).operands[: 1 if call.program == "basename" else None]
        return "".join(call.disk.mapped(name, lambda n: one(call, n)) + "\n" for name in names)

    return printer


def _basename(call: Call, name: str) -> str:
    return last_name(name).removesuffix("".join(call.arguments[1:2]))


def _ls(call: Call) -> str | None:
    arguments = Arguments(call.arguments)
    if arguments.has("-l -R"):
        return None

    def search() -> list[str]:
        found: list[str] = []
        for name in call.names(arguments.operands or ["."]):
            if arguments.has("-d") or not os.path.isdir(call.path(name)):
                found.append(name)
            elif os.access(call.path(name), os.R_OK):
                inside = os.listdir(call.path(name))
                found += (each for each in inside if each[0] != "." or arguments.has("-a -A"))
            if not call.disk.may_look(call.folder, len(found)):
                break
        return found

    return call.disk.printed_listing(search)


def _branch(call: Call) -> str | None:
    from jarvis_hooks.guarding.branches import Branches

    actions = call.shell.actions
    actions.spend(500 + len(actions.commands))  # following the line so far may run git
    worktree = Branches(actions).worktree(call.folder)
    return f"{worktree.branch_at(len(actions.commands))}\n" if worktree else None


def _rev_parse(call: Call) -> str | None:
    root = repository_around(call.folder)
    if root and call.words[-1] in ("--show-toplevel", "--show-cdup"):
        return root + ("/\n" if call.words[-1] == "--show-cdup" else "\n")
    if root and call.words[-1] in ("--git-dir", "--git-common-dir", "--absolute-git-dir"):
        return f"{root}/.git\n"
    return None


def _listed_by_git(call: Call) -> str | None:
    from jarvis_hooks.guarding.searches.repository import Repository

    arguments, repository = Arguments(call.words[2:]), Repository(call)
    names = arguments.operands
    listing = call.disk.printed_listing
    if call.words[1] == "diff":  # only against the working tree, since no commit is read
        commits = names[: arguments.dashes_at]
        is_of_commits = commits not in ([], ["HEAD"]) or arguments.has("--cached --staged")
        if is_of_commits or not arguments.has("--name-only"):
            return None
        return listing(lambda: repository.modified(names[len(commits) :] or [":/"]))
    if arguments.has("-o --others"):
        only_ignored = arguments.has("-i --ignored")
        ignored = only_ignored or not arguments.has("--exclude-standard")
        return listing(
            lambda: repository.untracked(names, ignored=ignored, others=not only_ignored)
        )
    if arguments.has("-m -d --modified --deleted"):
        return listing(lambda: repository.modified(names))
    return listing(lambda: repository.tracked(names))


_PRINTERS: dict[str, Callable[[Call], str | None]] = {
    "echo": _echo,
    "printf": _printf,
    "cat": _cat,
    "tee": lambda call: call.given(),
    "tr": _translate,
    **dict.fromkeys(("sort", "uniq", "head", "tail", "tac"), _some_lines),
    "ls": _ls,
    "pwd": lambda call: f"{call.folder}\n",
    "mktemp": lambda call: f"{NOWHERE}/{UNKNOWN}\n",
    "basename": _each_path(_basename),
    "dirname": _each_path(lambda _, name: os.path.dirname(name.rstrip("/")) or "."),
    **dict.fromkeys(
        ("realpath", "readlink"), _each_path(lambda call, name: os.path.realpath(call.path(name)))
    ),
    **dict.fromkeys(("true", ":", "[", "test"), lambda _: ""),
}
