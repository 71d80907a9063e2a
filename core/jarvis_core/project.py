"""Which project a folder belongs to. This runs in agent hooks, so it reads files and not git."""

import json
import posixpath
import tomllib
from pathlib import Path
from typing import Final, NamedTuple

from jarvis_core import limits, places
from jarvis_core.errors import JarvisError

PROJECT_FILE: Final = ".jarvis.toml"
# Where git does not say which branch is the default, it is the first of these that exists.
USUAL_BRANCHES = ("main", "master", "trunk", "develop", "development", "dev")


class ProjectFile(NamedTuple):
    project: str
    sources: list[str]
    ignored_keys: tuple[str, ...] = ()

    @classmethod
    def parse(cls, data: bytes, place: str = PROJECT_FILE) -> "ProjectFile":
        def refuse(cause: str) -> JarvisError:
            return JarvisError(
                f"{place}: {cause}.", 'It holds `project = "name"` and `sources = ["folder"]`.'
            )

        limits.PROJECT_FILE.check(len(data), place)
        try:
            encoding = "utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8"
            table = tomllib.loads(data.decode(encoding).removeprefix("\ufeff"))
        except (ValueError, RecursionError) as error:
            raise refuse(f"not valid TOML: {error}") from None
        keys = {key.lower(): value for key, value in table.items()}
        project, sources = keys.pop("project", None), keys.pop("sources", None)
        if not isinstance(project, str) or not project.strip():
            raise refuse("`project` is missing or is not text")
        if sources is None and keys:
            # Falling back to the default folder after a typo would delete the other memories.
            raise refuse(f"there is `{next(iter(keys))}` but no `sources`")
        sources = ["memory"] if sources is None else sources
        sources = [sources] if isinstance(sources, str) else sources
        if not isinstance(sources, list) or not all(isinstance(item, str) for item in sources):
            raise refuse("`sources` is not a list of folders")
        folders = [posixpath.normpath(item.strip().replace("\\", "/")) for item in sources]
        for folder in folders:
            if folder.startswith(("/", "~")) or folder.split("/")[0] == "..":
                raise refuse(f'source "{folder}" is outside the repository')
            if "*" in folder or not folder.isprintable():
                raise refuse(f"source {folder!r} is not a plain folder name")
        return cls(project.strip(), list(dict.fromkeys(folders)), tuple(keys))

    def to_toml(self) -> str:
        return (
            f"project = {json.dumps(self.project, ensure_ascii=False)}\n"
            f"sources = {json.dumps(self.sources, ensure_ascii=False)}\n"
        )


class Checkout(NamedTuple):
    root: Path
    git_dir: Path  # the one that all worktrees share

    @classmethod
    def around(cls, folder: Path) -> "Checkout | None":
        folder = folder.resolve()
        for root in (folder, *folder.parents):
            if git_folders := places.git_folders(str(root)):
                return cls(root, Path(git_folders[1]).resolve())
        return None

    @classmethod
    def of_project(cls, folder: Path) -> "Checkout | None":
        """As `around`, but a submodule that is no project belongs to the project around it."""
        nearest = checkout = cls.around(folder)
        while checkout:
            if any((each / PROJECT_FILE).exists() for each in (checkout.root, checkout.state_dir)):
                return checkout
            root = checkout.root
            checkout = cls.around(root.parent) if root != root.parent else None
            if checkout and not places.has_submodule(str(checkout.root), str(root)):
                break
        return nearest

    @property
    def state_dir(self) -> Path:
        """What Jarvis keeps about this clone. It is inside .git, so it is never committed."""
        return Path(places.state_in(str(self.git_dir)))

    def kept(self, name: "places.InClone") -> Path:
        return Path(places.in_clone(str(self.git_dir), name))

    def project_file(self, *, or_last_good: bool = False) -> ProjectFile | None:
        """Reads the worktree's project file. On a branch that has none, reads the copy from `init`.

        Hooks pass `or_last_good`, so that a half-edited file does not switch them off.
        """
        kept = self.kept(PROJECT_FILE)
        for path in filter(Path.is_file, (self.root / PROJECT_FILE, kept)):
            try:
                return ProjectFile.parse(limits.PROJECT_FILE.read_file(path), str(path))
            except JarvisError:
                if not (or_last_good and path != kept and kept.is_file()):
                    raise
        return None
