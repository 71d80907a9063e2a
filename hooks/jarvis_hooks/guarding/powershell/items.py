"""What cmdlets put out, where that names files: `Get-ChildItem`, `Where-Object` and their like."""

import os
import re
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase

from jarvis_hooks.guarding.call import Call
from jarvis_hooks.guarding.paths import UNKNOWN, last_name
from jarvis_hooks.guarding.powershell.cmdlets import Block, Bound, slashed
from jarvis_hooks.guarding.searches.patterns import matcher
from jarvis_hooks.guarding.searches.walk import walk

_MEMBERS: dict[str, Callable[[str], str]] = {
    **dict.fromkeys(("fullname", "path", "providerpath", "tostring", "trim"), str),
    **dict.fromkeys(("directory", "directoryname", "parent"), os.path.dirname),
    "name": last_name,
    "basename": lambda path: os.path.splitext(last_name(path))[0],
    "extension": lambda path: "".join(last_name(path).rpartition(".")[1:]),
}
_COMPARISON = r"""(?i)\b(\w+) +-(eq|ne|(?:not)?(?:like|match)) +["']?([^"' })]*)"""


def member(call: Call, values: list[str], name: str) -> list[str]:
    if name not in _MEMBERS or UNKNOWN in values:
        return [UNKNOWN]
    return [call.disk.mapped(value, _MEMBERS[name]) for value in values]


def output_of(
    cmdlet: str, call: Call, bound: Bound, arguments: list[list[str]], piped: list[str]
) -> list[str] | None:
    paths = list(map(slashed, bound.get("path", piped)))
    blocks = [each for each in arguments if isinstance(each, Block)]
    match cmdlet:
        case "Get-Location":
            return [call.folder]
        case "Get-Item" | "Resolve-Path":
            return [path if path.startswith("$") else call.path(path) for path in paths]
        case "Get-ChildItem":
            return [call.disk.listing(lambda: _children(call, paths or ["."], bound))]
        case "Get-Content":
            return call.read(paths).splitlines()
        case "Join-Path":
            return ["/".join([path, *map(slashed, bound.get("childpath", []))]) for path in paths]
        case "Split-Path":
            return member(call, paths, "name" if "leaf" in bound else "parent")
        case "Where-Object":
            holds = _condition(blocks[0].text if blocks else " ".join(call.arguments))
            return [call.disk.listing(lambda: filter(holds, call.names(piped)))]
        case "ForEach-Object":
            return blocks[-1].output if blocks else member(call, piped, call.words[-1].lower())
        case "Sort-Object" | "Select-Object":
            return piped
        case "Write-Output":
            return bound.get("value", piped)
    return None


def narrowed(call: Call, paths: list[str], bound: Bound, *, recurses: bool) -> list[str]:
    """The paths that are left after `-Filter`, `-Include` and `-Exclude`."""
    if not bound.keys() & {"filter", "include", "exclude"}:
        return paths
    if recurses and "recurse" in bound and bound.keys() & {"filter", "include"}:
        return [call.disk.listing(lambda: _children(call, paths, bound))]
    return [call.disk.listing(lambda: (n for n in call.names(paths) if _is_chosen(n, bound)))]


def _children(call: Call, paths: list[str], bound: Bound) -> Iterator[str]:
    def is_shown(name: str) -> bool:
        return "force" in bound or "hidden" in bound or not last_name(name).startswith(".")

    recurses = "recurse" in bound or "depth" in bound
    for path in paths:
        if recurses and "*" in last_name(path):  # the pattern then holds at every depth
            path, pattern = os.path.split(path)
            bound = bound | {"filter": [pattern]}
        for start in map(call.path, call.names([path or "."])):
            below = (f"{start}/{name}" for name in walk(call, start, is_shown, lambda _: recurses))
            for found in below if os.path.isdir(start) and "*" not in path else [start]:
                is_other_kind = ("file" if os.path.isdir(found) else "directory") in bound
                if _is_chosen(found, bound) and not is_other_kind:
                    yield found


def _is_chosen(path: str, bound: Bound) -> bool:
    def fits(parameter: str, default: list[str]) -> bool:
        return any(_is_like(last_name(path), each) for each in bound.get(parameter, default))

    return fits("filter", ["*"]) and fits("include", ["*"]) and not fits("exclude", [])


def _condition(text: str) -> Callable[[str], bool]:
    """Evaluates comparisons of a name or path. Any other condition is assumed to be true."""
    if len(text) > 500 or re.search(r"(?i)-not\b|!", text):
        return lambda _: True
    branches = [
        [_comparison(*found) for found in re.findall(_COMPARISON, branch)]
        for branch in text.lower().split(" -or ")
    ]
    return lambda path: any(all(test(path) for test in branch) for branch in branches)


def _comparison(name: str, operator: str, value: str) -> Callable[[str], bool]:
    read = _MEMBERS.get("path" if name == "_" else name)
    if read is None or value.startswith("$"):
        return lambda _: True
    is_negated = operator.startswith("n")
    if operator.endswith("match"):
        holds = matcher([value.replace("\\\\", "/")], ignores_case=True)
        return lambda path: holds(read(path)) is not is_negated
    return lambda path: _is_like(read(path), slashed(value)) is not is_negated


def _is_like(text: str, pattern: str) -> bool:
    return fnmatchcase(text.lower(), pattern[:1000].lower())
