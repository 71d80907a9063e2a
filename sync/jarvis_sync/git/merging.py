"""What merging one commit into another would give. No ref, index or working file is touched."""

import re
from typing import NamedTuple

from jarvis_core.errors import UsageError
from jarvis_sync.git.repository import GitError, Repository

Spans = dict[str, list[tuple[int, int]]]  # each changed file's spans of lines, first and last

_HUNK = re.compile(r"\n@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@")


class Merge(NamedTuple):
    base: str
    result: str
    notice: str | None = None  # why this is the branch against its fork point, and no merge


class Edits(NamedTuple):
    before: Spans
    after: Spans
    renames: dict[str, str]  # the new path, by the old one


def merge(repo: Repository, base: str, ref: str) -> Merge:
    fork_point = repo.ask("merge-base", base, ref)
    if fork_point is None:
        raise UsageError(
            f"Commits {base[:7]} and {ref[:7]} have no common history in this clone.",
            "Run `git fetch --unshallow`; in GitHub Actions, check out with `fetch-depth: 0`."
            if repo.is_shallow
            else "Name the branch that it started from with --base.",
        )
    if fork_point in (base, ref):
        return Merge(base, ref if fork_point == base else base)
    try:
        tree = repo.ask("merge-tree", "--write-tree", base, ref)
        cause = "The branch conflicts with its base"
    except GitError as error:  # git has this from 2.38 on
        tree, cause = None, f"Git cannot try the merge ({error.message.rstrip('.')})"
    if tree is None:
        return Merge(fork_point, ref, f"{cause}, so it is compared with the commit that it left.")
    # A machine in CI has no name for git.
    nobody = ("-c", "user.name=Jarvis", "-c", "user.email=jarvis@localhost")
    parents = ("-p", base, "-p", ref)
    made = repo.git(*nobody, "commit-tree", "--no-gpg-sign", *parents, "-m", "Trial merge", tree)
    return Merge(base, made.strip())


def edits(repo: Repository, before: str, after: str) -> Edits:
    printed = repo.git("diff-tree", "-r", "-M", "-z", "--raw", "--patch", "-U0", before, after)
    listed, _, patch = printed.partition("\0\0")
    fields, patches = iter(listed.split("\0") if listed else ()), f"\n{patch}".split("\ndiff --git")
    found, position = Edits({}, {}, {}), 1
    for about in fields:
        status, old = about.rpartition(" ")[2][0], next(fields)
        new = next(fields) if status == "R" else old
        hunks = _HUNK.findall(patches[position])
        position += 2 if status == "T" else 1  # a file that became a link is two patches
        if re.search("[\udc80-\udcff]", old + new):  # no memory can name a path that is not UTF-8
            continue
        if status != "A":
            found.before[old] = [_span(*hunk[:2]) for hunk in hunks]
        if status != "D":
            found.after[new] = [_span(*hunk[2:]) for hunk in hunks]
        if status == "R":
            found.renames[old] = new
    return found


def _span(first: str, lines: str) -> tuple[int, int]:
    return int(first), int(first) + max(int(lines or 1), 1) - 1
