"""Searches by a regular expression: `grep`, `rg`, `git grep` and `fd`."""

import os
import re
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase

from jarvis_core.globs import matches_path
from jarvis_hooks.guarding.arguments import Arguments
from jarvis_hooks.guarding.call import Call
from jarvis_hooks.guarding.disk import NOTHING, Text, known
from jarvis_hooks.guarding.paths import last_name, start_of
from jarvis_hooks.guarding.searches.patterns import matcher
from jarvis_hooks.guarding.searches.repository import Repository
from jarvis_hooks.guarding.searches.walk import walk

_VALUED = "-e -f -m -A -B -C -g -t -T --regexp --include --exclude --exclude-dir --glob --type"
_EXTENSIONS = {"python": "py", "rust": "rs", "ruby": "rb", "markdown": "md", "yaml": "y*ml"}
_FD_RUNS = ("-x", "-X", "--exec", "--exec-batch")


def printed_by_grep(call: Call) -> str | None:
    arguments = Arguments(call.words[2 if call.program == "git" else 1 :], _VALUED)
    patterns, starts = arguments.values("-e --regexp"), arguments.operands
    if arguments.has("--files"):
        return call.disk.printed_listing(lambda: _searched(call, arguments, starts))
    if not patterns:
        patterns, starts = starts[:1], starts[1:]
    if not patterns or (arguments.has("-f -o -c -q -n") and not arguments.has("-l")):
        return None
    holds = _matcher(call, arguments, patterns)
    if arguments.has("-l -L --files-with-matches --files-without-match"):
        return call.disk.printed_listing(lambda: _files_with(call, arguments, starts, holds))
    if starts or call.program == "git" or arguments.has("-r -R"):
        return None
    given, dropped = call.given(), arguments.has("-v --invert-match")
    return call.disk.printed_listing(
        lambda: (n for n in call.disk.lines(given) if holds(n) is not dropped)
    )


def _matcher(call: Call, arguments: Arguments, patterns: list[str]) -> Callable[[str], bool | None]:
    is_fixed = arguments.has("-F --fixed-strings")
    is_basic = call.program in ("grep", "git") and not arguments.has("-E -P --extended-regexp")
    if any(re.search(r"\$[\w{]", pattern) for pattern in patterns):  # an unknown variable
        return lambda _: None
    patterns = [re.escape(each) if is_fixed else each for each in patterns]
    if arguments.has("-w"):
        patterns = [rf"\b{each}\b" for each in patterns]
    ignores_case = arguments.has("-i --ignore-case")
    return matcher(patterns, is_basic=is_basic and not is_fixed, ignores_case=ignores_case)


def _files_with(
    call: Call, arguments: Arguments, starts: list[str], holds: Callable[[str], bool | None]
) -> Iterator[str]:
    dropped = arguments.has("-L --files-without-match") and call.program != "rg"
    for name in _searched(call, arguments, starts):
        content = start_of(call.path(name))
        if not call.disk.may_look(call.folder, 1 + len(content) // 2000):
            return
        if arguments.has("-v") or holds(content.decode(errors="replace")) is not dropped:
            yield name


def _searched(call: Call, arguments: Arguments, starts: list[str]) -> Iterator[str]:
    """The files that the program would open."""
    globs = arguments.values("--include -g --glob")
    globs += [f"*.{_EXTENSIONS.get(kind, kind)}" for kind in arguments.values("-t --type")]
    included = [glob for glob in globs if not glob.startswith("!")] or ["*"]
    excluded = [glob[1:] for glob in globs if glob.startswith("!")]
    excluded += arguments.values("--exclude --exclude-dir")
    if call.program == "git":
        names = Repository(call).tracked(starts)
    elif call.program != "grep" or arguments.has("-r -R --recursive"):
        shows_all = call.program == "grep" or arguments.has("-u")
        names = _below(call, starts, excluded, shows_all or arguments.has("--hidden"), shows_all)
    else:
        names = call.names(starts)
    for name in names:
        if any(matches_path(glob, name) for glob in included) and os.path.isfile(call.path(name)):
            yield name


def _below(
    call: Call, starts: list[str], excluded: list[str], hidden: bool, ignored: bool
) -> Iterator[str]:
    repository = Repository(call)
    for start in call.names(starts or [""]):

        def is_wanted(name: str, start: str = start) -> bool:
            return (
                (hidden or not last_name(name).startswith("."))
                and not any(matches_path(glob, name) for glob in excluded)
                and (ignored or not repository.ignores(os.path.join(start, name)))
            )

        if not os.path.isdir(call.path(start)):
            yield start
        yield from (os.path.join(start, name) for name in walk(call, start, is_wanted))


def run_fd(call: Call) -> Text:
    words = call.arguments
    at = next((at for at, word in enumerate(words) if word in _FD_RUNS), len(words))
    arguments = Arguments(words[:at], "-e -t -E -d --extension --type --exclude --max-depth")
    pattern, *starts = arguments.operands or [""]
    holds = matcher([pattern], ignores_case=pattern.islower())
    endings = tuple(f".{each.lstrip('.')}" for each in arguments.values("-e --extension")) or ""

    def search() -> Iterator[str]:
        hidden, ignored = arguments.has("-H -u --hidden"), arguments.has("-I -u --no-ignore")
        for path in _below(call, starts, arguments.values("-E --exclude"), hidden, ignored):
            name = last_name(path)
            fits = fnmatchcase(name, pattern) if arguments.has("-g --glob") else holds(name)
            if fits is not False and name.endswith(endings):
                yield path

    found, command = call.disk.listing(search), words[at + 1 :]
    if not command:
        return known(f"{found}\n")
    command += [] if any("{" in word for word in command) else ["{}"]
    return call.instead([word.replace("{}", found) for word in command], NOTHING).run()
