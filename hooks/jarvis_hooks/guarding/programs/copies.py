"""Programs that copy, move or link files to a destination."""

import os
from collections.abc import Callable
from fnmatch import fnmatchcase

from jarvis_hooks.guarding.arguments import Arguments
from jarvis_hooks.guarding.call import Call
from jarvis_hooks.guarding.paths import last_name, repository_around
from jarvis_hooks.guarding.searches.walk import walk

_RSYNC_VALUED = (
    "-e -f -T --rsh --filter --exclude --include --exclude-from --include-from --files-from "
    "--link-dest --compare-dest --backup-dir --chmod --chown --port --timeout --bwlimit"
)


def _copy(call: Call, words: list[str]) -> None:
    arguments = Arguments(words, "-t -S -m -o -g --target-directory --suffix --mode")
    is_git, sources = call.program == "git", arguments.operands
    if arguments.has("-n --dry-run" if is_git else "--help"):
        return
    if call.program == "install" and arguments.has("-d"):  # only makes folders
        return
    if folder := arguments.value("-t --target-directory"):
        target = f"{folder}/"
    elif len(sources) > 1:
        *sources, target = sources
    elif call.program == "ln":
        target = "./"
    else:
        return
    keeps = not is_git and arguments.has("-n --no-clobber") and call.program != "ln"
    is_exact = arguments.has("-T --no-target-directory -n" if call.program == "ln" else "-T")
    for each in call.names([target]):
        is_folder = not is_exact and _is_folder(call, each)
        for source in call.names(sources) if is_folder or each == target else sources[:1]:
            name = os.path.join(each, last_name(source)) if is_folder else each
            if keeps and os.path.isfile(call.path(name)):
                continue
            call.change_exactly([name])
            if call.program == "cp" and arguments.has("-r -R -a --recursive --archive"):
                _merge(call, source, name, lambda _: True)
    if call.program == "mv" or is_git:
        call.change(sources, removed=True)


def _sync(call: Call, words: list[str]) -> None:
    """rsync and its like, either end of which may be `host:path`."""
    is_rsync = call.program == "rsync"
    arguments = Arguments(words, _RSYNC_VALUED if is_rsync else "-i -o -F -J -P")
    if len(arguments.operands) < 2 or arguments.has("-n --dry-run --list-only"):
        return
    *sources, target = arguments.operands
    if arguments.has("--remove-source-files"):
        call.change((name for name in sources if not _is_remote(name)), removed=True)
    if _is_remote(target):
        return
    excluded = [pattern.rstrip("/*") or "*" for pattern in arguments.values("--exclude")]

    def is_wanted(name: str) -> bool:
        spellings = (name, f"/{name}", last_name(name))
        return not any(fnmatchcase(each, pattern) for each in spellings for pattern in excluded)

    for source in call.names(sources):
        name = target
        if _is_folder(call, target) and not (is_rsync and source.endswith("/")):
            name = os.path.join(target, last_name(source.rpartition(":")[2]))
        call.change_exactly([name])
        _merge(call, source, name, is_wanted)
        if any(option.startswith("--del") for option, _ in arguments.options):
            for extra in walk(call, name, is_wanted):
                if not os.path.lexists(call.path(f"{source}/{extra}")):
                    call.change_exactly([f"{name}/{extra}"])


def _merge(call: Call, source: str, target: str, is_wanted: Callable[[str], bool]) -> None:
    """Copying a folder onto a folder in a repository changes each file that the source holds."""
    if os.path.isdir(call.path(target)) and repository_around(call.path(target)):
        call.change_exactly(f"{target}/{name}" for name in walk(call, source, is_wanted))


def _is_folder(call: Call, name: str) -> bool:
    return name.endswith("/") or os.path.isdir(call.path(name))


def _is_remote(name: str) -> bool:
    return ":" in name.partition("/")[0]


PROGRAMS = {
    **dict.fromkeys(("cp", "mv", "ln", "install", "git mv"), _copy),
    **dict.fromkeys(("rsync", "scp", "docker cp"), _sync),
}
