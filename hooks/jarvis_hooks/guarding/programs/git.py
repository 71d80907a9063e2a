"""Git commands that overwrite or delete files of the working tree.

A path that is named counts as changed. Below a folder such as `.`, only those files count which the
command would really change. Moving between commits (switch, merge, pull, rebase) is not a change.
"""

import os

from jarvis_hooks.guarding.arguments import Arguments
from jarvis_hooks.guarding.call import Call
from jarvis_hooks.guarding.searches.repository import Repository


def _checkout(call: Call, words: list[str]) -> None:
    arguments = Arguments(words, "-b -B --orphan --conflict")
    names, commits = arguments.operands, arguments.dashes_at
    if arguments.has("-f --force") and not names:
        _overwrite(call, [":/"])
    if not names or arguments.has("-b -B --orphan -t --track --detach"):
        return
    if commits is None:
        commits = 0 if _is_path(call, next(call.disk.filled(names[0]), "")) else 1
    _overwrite(call, names[commits:], source="".join(names[:commits]))


def _is_path(call: Call, name: str) -> bool:
    """Without `--`, git takes the first name for a commit if it can."""
    repository = Repository(call)
    if repository.has_branch(name):
        return False
    return os.path.lexists(call.path(name)) or "*" in name or any(repository.tracked([name]))


def _restore(call: Call, words: list[str]) -> None:
    arguments = Arguments(words, "-s --source --conflict")
    if arguments.has("-W --worktree") or not arguments.has("-S --staged"):
        _overwrite(call, arguments.operands, arguments.value("-s --source"))


def _stash(call: Call, words: list[str]) -> None:
    arguments = Arguments(words, "-m --message")
    if words[:1] == ["push"]:
        _overwrite(call, arguments.operands[1:])
    elif arguments.dashes_at == 0:
        _overwrite(call, arguments.operands)


def _reset(call: Call, words: list[str]) -> None:
    if "--hard" in words:
        _overwrite(call, [":/"])


def _overwrite(call: Call, pathspecs: list[str], source: str = "") -> None:
    if pathspecs:
        repository = Repository(call)
        call.change(repository.named(pathspecs))
        is_reverted = source in ("", "HEAD")
        call.change_exactly((repository.modified if is_reverted else repository.tracked)(pathspecs))


def _remove(call: Call, words: list[str]) -> None:
    arguments = Arguments(words)
    if arguments.operands and not arguments.has("--cached -n --dry-run"):
        repository = Repository(call)
        call.change(repository.named(arguments.operands), removed=True)
        call.change_exactly(repository.tracked(arguments.operands))


def _clean(call: Call, words: list[str]) -> None:
    arguments = Arguments(words, "-e --exclude")
    if arguments.has("-n --dry-run"):
        return
    repository = Repository(call)
    call.change(repository.named(arguments.operands))
    untracked = repository.untracked(
        arguments.operands,
        ignored=arguments.has("-x -X"),
        others=not arguments.has("-X"),
        in_new_folders=arguments.has("-d") or bool(arguments.operands),
        kept=arguments.values("-e --exclude"),
    )
    call.change_exactly(untracked)


PROGRAMS = {
    "git checkout": _checkout,
    "git restore": _restore,
    "git stash": _stash,
    "git reset": _reset,
    "git rm": _remove,
    "git clean": _clean,
}
