"""Ranks the memories that govern the code which a branch touches."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

from jarvis_core.globs import matches_path
from jarvis_core.rows.diff import Bearing, Compared
from jarvis_core.rows.memories import Listed
from jarvis_core.vocabulary import TIERS

# The ways in which a memory can be tied to a file, the closest first.
_TIES = ("guarded", "anchor", "cited", "path", "named")

IsTouched = Callable[[str, str], bool]  # whether the change to this file is under this anchor


class Governing(Listed):
    because: str
    files: list[str]


def among(
    compared: Compared, project: str, files: list[str], is_touched: IsTouched
) -> list[Governing]:
    """The memories that the branch adds or ends are listed as changes, and not here again."""
    changes, code = compared["changes"], set(files)
    listed = {each["path"] for each in changes if each["change"] in ("added", "deleted", "retired")}
    renamed = {was["path"]: each["path"] for each in changes if (was := each["before"])}
    memories: dict[tuple[str, str], Listed] = {}
    tied = defaultdict[tuple[str, str], defaultdict[str, set[str]]](lambda: defaultdict(set))
    for each in compared["bearing"]:
        home, path = each["memory"]["project"], each["memory"]["path"]
        key = home, renamed.get(path, path) if home == project else path
        if home != project or key[1] not in listed:
            memories.setdefault(key, each["memory"] | {"path": key[1]})
            for because, file in _ties(each, code, is_touched):
                tied[key][because].add(file)
    found: list[Governing] = []
    for key, ties in tied.items():
        because = min(ties, key=_TIES.index)
        found.append({**memories[key], "because": because, "files": sorted(ties[because])})
    return sorted(found, key=_rank)


def _ties(bearing: Bearing, files: set[str], is_touched: IsTouched) -> Iterator[tuple[str, str]]:
    for tie in bearing["ties"]:
        if tie["file"] in files and (not tie["anchor"] or is_touched(tie["file"], tie["anchor"])):
            yield tie["because"], tie["file"]
    guards = bearing["guards"]
    yield from (("path", file) for file in _matching(bearing["memory"]["paths"], files))
    guarded = _matching([*guards.get("deny_paths", ()), *guards.get("ask_paths", ())], files)
    excepted = set(_matching(guards.get("except_paths", []), guarded))
    yield from (("guarded", file) for file in guarded if file not in excepted)


def _matching(globs: list[str], files: Iterable[str]) -> list[str]:
    return [file for file in files if any(matches_path(g, file) for g in globs)] if globs else []


def _rank(memory: Governing) -> tuple[int | str, ...]:
    """Of two scopes, the narrower comes first. Otherwise the memory with more of the files does."""
    breadth = 0
    if memory["because"] == "path":
        met = (glob for glob in memory["paths"] if _matching([glob], memory["files"]))
        breadth = -max((len(glob.partition("*")[0]) for glob in met), default=0)
    closeness, tier = _TIES.index(memory["because"]), TIERS.index(memory["tier"])
    return closeness, tier, breadth, -len(memory["files"]), memory["path"]
