"""The branches of the remote that a `git push` would update or delete."""

from __future__ import annotations

from jarvis_hooks.guarding.arguments import Arguments

TYPE_CHECKING = False
if TYPE_CHECKING:
    from jarvis_hooks.guarding.clone import Worktree

_HEADS = "refs/heads/"
_VALUED = "-o --push-option --repo --receive-pack --exec --recurse-submodules"
_EVERY_BRANCH = f"{_HEADS}*:{_HEADS}*"


class Push:
    def __init__(self, words: list[str], worktree: Worktree, branch: str, given: list[str]) -> None:
        """`words` follow `git push`, and `given` are the values of git's option `-c`."""
        self._arguments = Arguments(words, _VALUED)
        self._worktree, self._clone, self._branch = worktree, worktree.clone, branch
        self._settings = worktree.settings + [each.partition("=")[::2] for each in given]
        if self._settings or self._clone.may_redirect_pushes:
            self._settings = self._clone.settings + self._settings
        self._remote = "".join(self._arguments.operands[:1]) or self._usual_remote()

    def branches(self) -> list[str]:
        if self._has("--help") or self._arguments.has("-h"):
            return []
        refspecs = self._arguments.operands[1:]
        mirror = self._values(f"remote.{self._remote}.mirror")[-1:]
        if self._has("--mirror") or mirror in ([""], ["true"], ["yes"], ["on"], ["1"]):
            refspecs = self._values(f"remote.{self._remote}.push") or [_EVERY_BRANCH]
            refspecs += [f":{_HEADS}{name}" for name in self._clone.remote_branches.values()]
        elif self._has("--all") or self._has("--branches"):
            refspecs = [_EVERY_BRANCH]
        elif self._has("--delete") or self._arguments.has("-d"):
            refspecs = [f":{name}" for name in refspecs]
        elif refspecs:
            tags = {
                at + step for at, word in enumerate(refspecs) if word == "tag" for step in (0, 1)
            }
            refspecs = [self._mapped(each) for at, each in enumerate(refspecs) if at not in tags]
        elif not self._has("--tags"):
            refspecs = self._values(f"remote.{self._remote}.push") or self._by_default()
        return [name for refspec in refspecs for name in self._updated_by(refspec)]

    def _has(self, option: str) -> bool:
        """Git takes the start of a long option for the whole."""
        return any(name[3:] and option.startswith(name) for name, _ in self._arguments.options)

    def _values(self, key: str) -> list[str]:
        return [value for name, value in self._settings if name.lower() == key.lower()]

    def _value(self, key: str) -> str:
        return "".join(self._values(key)[-1:])

    def _usual_remote(self) -> str:
        own = f"branch.{self._branch}"
        chosen = map(self._value, (f"{own}.pushRemote", "remote.pushDefault", f"{own}.remote"))
        return self._arguments.value("--repo") or next(filter(None, chosen), "origin")

    def _by_default(self) -> list[str]:
        mode = self._value("push.default")
        if mode in ("matching", "nothing"):
            return [":"] if mode == "matching" else []
        return [f"HEAD:{self._upstream(self._branch) or self._branch}"] if self._branch else []

    def _upstream(self, branch: str) -> str:
        """Empty unless pushes are set to go there."""
        is_used = self._value("push.default") in ("upstream", "tracking")
        return self._value(f"branch.{branch}.merge") if is_used else ""

    def _mapped(self, refspec: str) -> str:
        """A branch that is named without a destination goes where the settings send it."""
        name = _short(refspec.removeprefix("+"))
        if ":" in refspec or not (self._settings and self._worktree.has_branch(name)):
            return refspec
        for configured in self._values(f"remote.{self._remote}.push"):
            source, _, target = configured.removeprefix("+").partition(":")
            if target and (found := _through(source, target, _HEADS + name)):
                return f"{name}:{found}"
        return f"{name}:{self._upstream(name) or name}"

    def _updated_by(self, refspec: str) -> list[str]:
        source, colon, target = refspec.removeprefix("+").partition(":")
        if colon and not (source or target):  # the branches that both sides have
            return [name for name in self._local() if name in self._clone.remote_branches.values()]
        if "*" in source:
            return self._by_pattern(source, target or source)
        ref = target or (self._branch if source in ("HEAD", "@") else source)
        name = _short(ref)
        if not name or name.startswith(("refs/", "tags/", "^")):
            return []
        is_tag = (
            name == ref and not self._worktree.has_branch(name) and self._worktree.has_tag(name)
        )
        return [] if is_tag else [name]

    def _by_pattern(self, source: str, target: str) -> list[str]:
        refs = [*self._clone.refs, *self._worktree.made]
        updated = [_through(source, target, ref) for ref in refs]
        if self._has("--prune"):
            theirs = self._clone.remote_branches.values()
            updated += [_through(target, target, _HEADS + name) for name in theirs]
        return [_short(ref) for ref in updated if ref.startswith(_HEADS)]

    def _local(self) -> list[str]:
        made = (ref for ref in self._worktree.made if ref.startswith(_HEADS))
        return [*self._clone.branches, *map(_short, made)]


def _short(ref: str) -> str:
    return ref.removeprefix(_HEADS if ref.startswith(_HEADS) else "heads/")


def _through(source: str, target: str, ref: str) -> str:
    """Where the refspec `source:target` sends this ref. Empty if it is not about that ref."""
    before, star, after = source.partition("*")
    if not star:
        return target if ref == source else ""
    fits = ref.startswith(before) and ref.endswith(after)
    return target.replace("*", ref[len(before) : len(ref) - len(after)]) if fits else ""
