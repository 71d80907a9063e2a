"""The files that a project has released, which is what `released_in` asks."""

from functools import cache

from jarvis_core.globs import matches_command
from jarvis_hooks.guarding.clone import Clone

_NEWEST = 5  # refs for each glob; each costs a run of git


class Released:
    def __init__(self, root: str) -> None:
        self._clone = Clone(root)
        self._listed = cache(self._list)

    def refs(self, glob: str) -> list[str]:
        """The newest tags and branches that fit. A local branch counts only if none is pushed."""
        clone = self._clone
        names = {f"refs/remotes/{ref}": name for ref, name in clone.remote_branches.items()}
        names |= {
            ref: ref[len("refs/tags/") :] for ref in clone.refs if ref.startswith("refs/tags/")
        }
        fitting = [ref for ref in clone.refs if ref in names and matches_command(glob, names[ref])]
        local = [f"refs/heads/{name}" for name in clone.branches if matches_command(glob, name)]
        return clone.newest(fitting or local, _NEWEST)

    def files(self, globs: list[str], folder: str) -> set[str] | None:
        """Those under one folder of the root, or with "" all. None if git does not say."""
        return self._listed(tuple(globs), folder)

    def _list(self, globs: tuple[str, ...], folder: str) -> set[str] | None:
        if not self._clone.refs and self._clone.git("rev-parse", "--git-dir") is None:
            return None
        found: set[str] = set()
        for ref in dict.fromkeys(ref for glob in globs for ref in self.refs(glob)):
            listing = ("--literal-pathspecs", "ls-tree", "-r", "-z", "--name-only")
            if (names := self._clone.git(*listing, ref, "--", folder or ".")) is None:
                return None
            found.update(names.split("\0")[:-1])
        return found
