"""Ranks the memories that govern the code which a branch touches."""

from collections import defaultdict
from collections.abc import Iterator

from jarvis_core.globs import matches_path
from jarvis_core.rows.diff import Bearing, Compared
from jarvis_core.rows.memories import Listed

# The closest tie first. A guard stops an agent at that file, and a scope may span the repository.
_TIES = ("guarded", "anchor", "cited", "path", "named")
_TIERS = ("hard", "medium", "soft")


class Governing(Listed):
    because: str
    files: list[str]


def among(compared: Compared, project: str, files: list[str]) -> list[Governing]:
    """The memories that the branch adds or ends are listed as changes, and not here again."""
    changes = compared["changes"]
    listed = {each["path"] for each in changes if each["change"] in ("added", "deleted", "retired")}
    renamed = {was["path"]: each["path"] for each in changes if (was := each["before"])}
    memories: dict[tuple[str, str], Listed] = {}
    tied = defaultdict[tuple[str, str], defaultdict[str, set[str]]](lambda: defaultdict(set))
    for each in compared["bearing"]:
        home, path = each["memory"]["project"], each["memory"]["path"]
        key = home, renamed.get(path, path) if home == project else path
        if home != project or key[1] not in listed:
            memories.setdefault(key, each["memory"] | {"path": key[1]})
            for because, file in _ties(each, files):
                tied[key][because].add(file)
    found: list[Governing] = []
    for key, ties in tied.items():
        because = min(ties, key=_TIES.index)
        found.append({**memories[key], "because": because, "files": sorted(ties[because])})
    return sorted(found, key=_rank)


def _ties(bearing: Bearing, files: list[str]) -> Iterator[tuple[str, str]]:
    guards, code = bearing["guards"], set(files)
    yield from ((tie["because"], tie["file"]) for tie in bearing["ties"] if tie["file"] in code)
    yield from (("path", file) for file in _matching(bearing["memory"]["paths"], files))
    guarded = _matching([*guards.get("deny_paths", ()), *guards.get("ask_paths", ())], files)
    excepted = set(_matching(guards.get("except_paths", []), guarded))
    yield from (("guarded", file) for file in guarded if file not in excepted)


def _matching(globs: list[str], files: list[str]) -> list[str]:
    return [file for file in files if any(matches_path(g, file) for g in globs)] if globs else []


def _rank(memory: Governing) -> tuple[int | str, ...]:
    """Of two scopes, the narrower comes first. Otherwise the memory with more of the files does."""
    breadth = 0
    if memory["because"] == "path":
        met = (glob for glob in memory["paths"] if _matching([glob], memory["files"]))
        breadth = -max((len(glob.partition("*")[0]) for glob in met), default=0)
    closeness, tier = _TIES.index(memory["because"]), _TIERS.index(memory["tier"])
    return closeness, tier, breadth, -len(memory["files"]), memory["path"]
