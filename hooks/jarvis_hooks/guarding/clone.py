"""What a worktree's git folder says of its branches and settings.

The usual answers are read from git's files. Git itself is run only for the rest.
"""

import os
from functools import cached_property

from jarvis_core import places

_HEADS, _TAGS, _REMOTES = "refs/heads/", "refs/tags/", "refs/remotes/"


class Clone:
    def __init__(self, root: str) -> None:
        self.root = root
        self._own, self._shared = places.git_folders(root) or (f"{root}/.git",) * 2

    @cached_property
    def branch(self) -> str:
        """The one that is checked out. Empty if HEAD is detached."""
        ref = os.fsdecode(places.read(f"{self._own}/HEAD")).strip().removeprefix("ref: ")
        if ref == f"{_HEADS}.invalid":  # the refs are in a reftable
            ref = (self.git("symbolic-ref", "-q", "HEAD") or "").strip()
        return ref.removeprefix(_HEADS) if ref.startswith(_HEADS) else ""

    @cached_property
    def previous_branch(self) -> str:
        ref = (self.git("rev-parse", "--symbolic-full-name", "@{-1}") or "").strip()
        return ref.removeprefix(_HEADS)

    @cached_property
    def refs(self) -> list[str]:
        """The full names."""
        if os.path.isdir(f"{self._shared}/reftable"):
            return (self.git("for-each-ref", "--format=%(refname)") or "").split()
        packed = os.fsdecode(places.read(f"{self._shared}/packed-refs")).split()
        loose = (
            f"{folder[len(self._shared) + 1 :]}/{name}"
            for kind in (_HEADS, _TAGS, _REMOTES)
            for folder, _, names in os.walk(f"{self._shared}/{kind[:-1]}")
            for name in names
            if not name.endswith(".lock")
        )
        return sorted({*loose, *(word for word in packed if word.startswith("refs/"))})

    def newest(self, refs: list[str], count: int) -> list[str]:
        if len(refs) <= count:
            return refs
        by_age = self.git("for-each-ref", "--sort=-creatordate", "--format=%(refname)")
        wanted = set(refs)
        return [ref for ref in (by_age.split() if by_age else refs[::-1]) if ref in wanted][:count]

    @cached_property
    def branches(self) -> list[str]:
        return [ref.removeprefix(_HEADS) for ref in self.refs if ref.startswith(_HEADS)]

    @cached_property
    def remote_branches(self) -> dict[str, str]:
        """The name of the branch that each one such as `origin/main` tracks."""
        names = (ref.removeprefix(_REMOTES) for ref in self.refs if ref.startswith(_REMOTES))
        return {name: name.partition("/")[2] for name in names if not name.endswith("/HEAD")}

    def has_branch(self, name: str) -> bool:
        return os.path.isfile(f"{self._shared}/{_HEADS}{name}") or name in self.branches

    def has_tag(self, name: str) -> bool:
        return f"{_TAGS}{name}" in self.refs

    @cached_property
    def settings(self) -> list[tuple[str, str]]:
        """Each key with its value, in git's order."""
        entries = (self.git("config", "-z", "--list") or "").split("\0")
        return [(key, value) for key, _, value in (each.partition("\n") for each in entries)]

    @cached_property
    def may_redirect_pushes(self) -> bool:
        """False if no setting can send a branch anywhere but to the one of the same name."""
        if any(name.startswith("GIT_CONFIG") for name in os.environ):
            return True
        usual = os.environ.get("XDG_CONFIG_HOME") or "~/.config"
        files = [f"{self._shared}/config", f"{self._own}/config.worktree", "/etc/gitconfig"]
        files += map(os.path.expanduser, ("~/.gitconfig", f"{usual}/git/config"))
        text = b"".join(map(places.read, files)).lower().translate(None, b" \t")
        signs = (b"push=", b"mirror", b"[include", b"upstream", b"tracking", b"matching")
        return any(sign in text for sign in signs)

    def git(self, *arguments: str) -> str | None:
        from jarvis_core import quick_git

        printed = quick_git.output(self.root, *arguments, seconds=1)
        return None if printed is None else os.fsdecode(printed)


class Worktree:
    """A worktree as the line leaves it, one command after another."""

    def __init__(self, clone: Clone) -> None:
        self.clone = clone
        self.made: set[str] = set()  # the full names of the refs that the line has made
        self.settings: list[tuple[str, str]] = []  # that the line has set
        self._moves = [(0, clone.branch)]  # each branch, from the command with this number on
        self._fallback: str | None = None  # where it stays, after a switch that will fail

    def branch_at(self, number: int) -> str:
        return next(branch for since, branch in reversed(self._moves) if since <= number)

    def move(self, number: int, branch: str, *, works: bool = True) -> None:
        if works:
            self._fallback = None
        elif self._fallback is None:
            self._fallback = self._moves[-1][1]
        self._moves.append((number + 1, branch))

    def end_chain(self, number: int) -> None:
        """After `&&` a switch is known to have worked. From this command on, it is not."""
        if self._fallback is not None:
            self.move(number - 1, self._fallback)

    @property
    def previous_branch(self) -> str:
        return self._moves[-2][1] if self._moves[1:] else self.clone.previous_branch

    def has_branch(self, name: str) -> bool:
        return f"refs/heads/{name}" in self.made or self.clone.has_branch(name)

    def has_tag(self, name: str) -> bool:
        return f"refs/tags/{name}" in self.made or self.clone.has_tag(name)

    def create(self, name: str, start: str) -> None:
        self.made.add(f"refs/heads/{name}")
        if start and (upstream := self.clone.remote_branches.get(start)):
            self.settings.append((f"branch.{name}.merge", f"refs/heads/{upstream}"))
