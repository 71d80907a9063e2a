"""Programs that apply a diff, whose headers name the files."""

import os
from collections.abc import Iterator
from fnmatch import fnmatchcase
from itertools import pairwise

from jarvis_hooks.guarding.arguments import Arguments
from jarvis_hooks.guarding.call import Call
from jarvis_hooks.guarding.paths import last_name, repository_around


def _patch(call: Call, words: list[str]) -> None:
    arguments = Arguments(words, "-p -d -i -o -r -z -B -F --strip --directory --input --output")
    if arguments.has("--dry-run -C --check"):
        return
    call = call.within(arguments.values("-d --directory"))
    if named := arguments.values("-o --output") or arguments.operands[:1]:
        call.change(named)
        return
    names = _names_in(call, call.read(arguments.values("-i --input")))
    strip = arguments.value("-p --strip")
    call.change_exactly(_stripped(name, strip) if strip else last_name(name) for name in names)


def _git_apply(call: Call, words: list[str]) -> None:
    arguments = Arguments(words, "-p -C --directory --exclude --include --whitespace")
    only_reports = arguments.has("--check --stat --numstat --summary") and not arguments.has(
        "--apply"
    )
    if only_reports or arguments.has("--cached --abort --continue --skip --quit"):
        return
    diff = "\n".join(call.disk.lines(call.read(list(call.names(arguments.operands)))))
    # Git's own format names files from the root; any other, from the current folder.
    if "diff --git " in diff:
        call = call.within([repository_around(call.folder) or "."])
    included, excluded = arguments.values("--include") or ["*"], arguments.values("--exclude")
    for header in _names_in(call, diff):
        name = os.path.join(
            arguments.value("--directory"), _stripped(header, arguments.value("-p"))
        )
        if _fits_any(name, included) and not _fits_any(name, excluded):
            call.change_exactly([name])


def _apply_patch(call: Call, words: list[str]) -> None:
    call.shell.actions.add_patch("\n".join([*words, *call.disk.lines(call.given())]), call.folder)


def _names_in(call: Call, diff: str) -> Iterator[str]:
    for line, following in pairwise([*call.disk.lines(diff), ""]):
        if line.startswith("--- ") and following.startswith("+++ "):
            names = (each[4:].partition("\t")[0].strip('" ') for each in (line, following))
            yield from (name for name in names if name != "/dev/null")
        elif line.startswith("+++ b/"):
            yield line[4:].partition("\t")[0]
        elif line.startswith(("rename from ", "rename to ", "copy to ")):
            yield f"a/{line.split(' ', 2)[2]}"
        elif line.startswith("diff --git "):  # the only header of a binary or empty file
            yield from (f"b/{name}" for name in line.split(" b/")[1:])


def _stripped(name: str, count: str) -> str:
    return name.split("/", int(count) if count.isdecimal() and len(count) < 4 else 1)[-1]


def _fits_any(name: str, patterns: list[str]) -> bool:
    return any(fnmatchcase(name, pattern) for pattern in patterns)


PROGRAMS = {
    "patch": _patch,
    "git apply": _git_apply,
    "git am": _git_apply,
    "apply_patch": _apply_patch,
}
