"""Which project a folder belongs to. This runs in agent hooks, so it reads files and not git."""

import json
import posixpath
import re
from collections.abc import Mapping
from pathlib import Path

from jarvis_core import globs, limits, places
from jarvis_core.errors import JarvisError
from jarvis_core.light_typing import Final, NamedTuple

PROJECT_FILE: Final = ".jarvis.toml"
# Where git does not say which branch is the default, it is the first of these that exists.
USUAL_BRANCHES = ("main", "master", "trunk", "develop", "development", "dev")
_SHAPE = 'It holds `project = "name"` and `sources = ["folder"]`.'


class ProjectFile(NamedTuple):
    project: str
    sources: list[str]  # folders and files
    ignored_keys: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()  # path globs that are not memories
    accept: Mapping[str, list[str]] = {}  # for a check, globs of the subjects that are accepted
    ignored_lines: tuple[int, ...] = ()  # where each of `ignored_keys` stands

    @classmethod
    def parse(cls, data: bytes, place: str = PROJECT_FILE) -> "ProjectFile":
        limits.PROJECT_FILE.check(len(data), place)
        try:
            keys = _table(data)
            accept = _accept(keys.pop("accept", {}))
            exclude = _exclude(keys.pop("exclude", []))
            project, sources = keys.pop("project", None), keys.pop("sources", None)
            if not isinstance(project, str) or not project.strip():
                raise JarvisError("`project` is missing or is not text", _SHAPE)
            lines = _lines_of(list(keys), text_of(data)) if keys else ()
            if sources is None and keys:
                place += f":{lines[0]}"
                # Falling back to the default folder after a typo would delete the other memories.
                raise JarvisError(f"there is `{next(iter(keys))}` but no `sources`", _SHAPE)
            return cls(project.strip(), _sources(sources), tuple(keys), exclude, accept, lines)
        except JarvisError as error:
            raise JarvisError(f"{place}: {error.message}.", error.hint) from None

    def warnings(self) -> list[tuple[int, str]]:
        """A line and a message for each key that is ignored."""
        notice = "is ignored: the keys are project, sources, exclude and [accept]."
        ignored = zip(self.ignored_lines, self.ignored_keys, strict=True)
        return [(line, f"`{key}` {notice}") for line, key in ignored]

    def excludes(self, path: str) -> bool:
        return any(globs.matches_path(glob, path) for glob in self.exclude)

    def to_toml(self) -> str:
        def line(key: str, value: object) -> str:
            return f"{key} = {json.dumps(value, ensure_ascii=False)}\n"

        text = line("project", self.project) + line("sources", self.sources)
        if self.exclude:
            text += line("exclude", self.exclude)
        if self.accept:
            text += "\n[accept]\n" + "".join(line(*entry) for entry in self.accept.items())
        return text


def text_of(data: bytes) -> str:
    """A project file's text, also as Windows saves it."""
    return data.decode("utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig")


def _table(data: bytes) -> dict[str, object]:
    import tomllib  # slow to import, and most hooks read no project file

    try:
        table = tomllib.loads(text_of(data))
    except (ValueError, RecursionError) as error:
        raise JarvisError(f"not valid TOML: {error}", _SHAPE) from None
    return {key.lower(): value for key, value in table.items()}


def _lines_of(keys: list[str], text: str) -> tuple[int, ...]:
    """The line of each top-level key or table, which tomllib does not tell."""
    lines: dict[str, int] = {}
    in_table = False
    for number, line in enumerate(text.lower().split("\n"), 1):
        if found := re.match(r"""\s*(\[*)\s*(?:"([^"]*)"|'([^']*)'|([\w-]+))\s*([=.\]])""", line):
            bracket, *spellings, after = found.groups("")
            if bracket or not (in_table or after == "]"):
                lines.setdefault("".join(spellings), number)
            in_table = in_table or bool(bracket)
    return tuple(lines.get(key, 1) for key in keys)


def _texts(value: object, cause: str, remedy: str) -> list[str]:
    """One text counts as a list of one."""
    items = [value] if isinstance(value, str) else value
    if not isinstance(items, list) or not all(isinstance(item, str) for item in items):
        raise JarvisError(cause, remedy)
    return [item.strip() for item in items]


def _sources(value: object) -> list[str]:
    if value is None:
        return ["memory"]
    listed = _texts(value, "`sources` is not a list of folders and files", _SHAPE)
    sources = [posixpath.normpath(item.replace("\\", "/")) for item in listed]
    for source in sources:
        if source.startswith(("/", "~")) or source.split("/")[0] == "..":
            raise JarvisError(f'source "{source}" is outside the repository', _SHAPE)
        if "*" in source or not source.isprintable():
            raise JarvisError(f"source {source!r} is not a plain folder or file name", _SHAPE)
    return list(dict.fromkeys(sources))


def _exclude(value: object) -> tuple[str, ...]:
    remedy = 'Write it as `exclude = [".cursor/rules/old.mdc", "docs/adr/drafts/"]`.'
    listed = _texts(value, "`exclude` is not a list of path globs", remedy)
    patterns = [item.replace("\\", "/") for item in listed]
    for glob in patterns:
        if not glob.strip("./"):
            raise JarvisError(f"exclude: {glob!r} would leave out every memory", remedy)
        if glob.startswith("!"):
            raise JarvisError(f"exclude: {glob!r} starts with !, but it has no exceptions", remedy)
        if flaw := globs.flaw(glob, of_paths=True):
            cause, _, mend = flaw.partition(". ")
            raise JarvisError(f"exclude: {glob[:100]!r} {cause}", mend)
    return tuple(dict.fromkeys(patterns))


def _accept(value: object) -> dict[str, list[str]]:
    remedy = 'Under a line `[accept]`, write lines such as `dangling_link = ["docs/adr/0002-*"]`.'
    if not isinstance(value, dict):
        raise JarvisError("`accept` is not a table", remedy)
    accepted: dict[str, list[str]] = {}
    for key, subjects in value.items():
        check = key.strip().lower().replace("-", "_")
        if check in ("project", "sources", "exclude"):
            raise JarvisError(
                f"`{check}` stands below `[accept]`, which makes it part of that table",
                "Move it above the line `[accept]`.",
            )
        if not (check.isascii() and check.isidentifier()):
            raise JarvisError(f"accept: {key!r} is not the name of a check", remedy)
        patterns = _texts(subjects, f"accept: `{key}` is not a list of globs", remedy)
        if not all(glob and glob.isprintable() for glob in patterns):
            raise JarvisError(f"accept: `{key}` has a glob that is empty or not one line", remedy)
        accepted[check] = list(dict.fromkeys(accepted.get(check, []) + patterns))
    return accepted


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
