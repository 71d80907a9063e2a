"""Tells a path from other code, and writes it as a glob from the repository's root."""

import posixpath
import re
from collections.abc import Collection
from functools import cached_property

from jarvis_core.globs import flaw

# A name with one of these endings is a path even if git has no such file. `user.name` is not.
_ENDINGS = re.compile(
    r"(?i)\.(?:json[c5l]?|ya?ml|toml|lockb?|sum|mod|mdx?|txt|xml|ini|cfg|conf|csv|sql|snap|proto"
    r"|[cm]?[jt]sx?|pyi?|go|rs|rb|java|kt|swift|dart|cs|[ch](?:pp)?|php|sh|s?css|html|vue|tf|pem"
    r"|tfstate|prisma|graphql|gradle|pbxproj|plist|po|nix|rst|svg)\}?$|^\.[a-z][\w.*-]+$"
)
# Names of what tools generate. Any package may have one, and git often ignores it.
_OUTPUT = re.compile(
    r"dist|build|out|target|coverage|vendor|node_modules|gen|[\w.-]*generated_*|migrations"
    r"|[\w.-]*lock(?:\.json|\.yaml)?|\.(?:env[\w.*-]*|venv|next[\w-]*|nuxt|turbo|wrangler|git)"
)
_MIGRATION = re.compile(
    r"((?:[\w.-]+/)*(?:[Mm]igrations?|db/migrate|drizzle|(?:alembic|migrations)/versions)/V?)\d"
)
_NOT_SHIPPED = re.compile(r"\b(?:docs?|_*tests?_*|testdata|fixtures|examples?|templates?|vendor)/")
_MOST_MIGRATION_FOLDERS = 12


class Tree:
    """The files and folders of a repository."""

    def __init__(self, files: Collection[str], folders: Collection[str]) -> None:
        self._files, self._folders = files, folders

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path in (*self._files, *self._folders):
            found.setdefault(posixpath.basename(path), []).append(path)
        return found

    def has(self, path: str) -> bool:
        return path in self._files or path in self._folders

    def migrations(self, scope: str) -> list[str]:
        """Globs for the numbered migrations. An index beside them changes with each new one."""
        within = (path for path in self._files if path.startswith(f"{scope}/" if scope else ""))
        found = filter(None, map(_MIGRATION.match, within))
        globs = {f"{each[1]}[0-9]*" for each in found if not _NOT_SHIPPED.search(each[1])}
        return sorted(globs) if len(globs) <= _MOST_MIGRATION_FOLDERS else []

    def glob(self, code: str, scope: str, *, is_folder: bool = False) -> str | None:
        """The glob for a path that a file in `scope` names. None if it is no path in here."""
        text = re.sub(r"<[^<>/]+>|\{[^{},/]+\}|(?<![^/])(?:\.\.\.|…)$", "*", code)
        text = re.sub(r"^\*/", "**/", text)  # people mean any depth
        if not re.fullmatch(r"[\w.*/@{},+\[\]-]+", text) or not re.search(r"\w", text):
            return None
        if self._is_an_ending(text) and text not in self._by_name:
            text = f"*{text}"
        # In "`a.md` or the files under `b`", only one is a folder.
        is_folder = text.endswith("/") or (is_folder and not re.search(r"\w\.\w+$|^\.env", text))
        is_placed = text.startswith(("./", "/"))
        path = posixpath.normpath(text.strip("/"))
        found = self._find(path, scope, is_placed=is_placed, is_folder=is_folder)
        if found is None or (text[0] == "/" and not self.has(found.lstrip("/").split("/")[0])):
            return None
        is_folder = found.lstrip("/") not in self._files and (
            is_folder or self.has(found.lstrip("/"))
        )
        glob = found.replace("[", "[[]")
        if is_folder and "*" not in posixpath.basename(glob):
            glob = f"{glob.lstrip('/')}/**" if "/" in glob else f"{glob}/"
        return None if flaw(glob, of_paths=True) else glob

    def _find(self, path: str, scope: str, *, is_placed: bool, is_folder: bool) -> str | None:
        here = posixpath.normpath(posixpath.join(scope, path))
        anywhere = f"{scope}/**/{path}" if scope else path
        start = re.split(r"/?[^/]*[*{]", path)[0]  # the part before any wildcard
        is_name = "/" not in path and not is_placed
        if is_name and start != path:
            return anywhere if "." in path or is_folder else None
        if start and self.has(posixpath.normpath(posixpath.join(scope, start))):
            return _rooted(here)
        if start and "/" in path and self.has(start):
            return _rooted(path)  # a subfolder's file may write a path from the root
        within = [
            each
            for each in self._by_name.get(posixpath.basename(start), ())
            if each.endswith(f"/{start}") and each.startswith(f"{scope}/" if scope else "")
        ]
        looks_like_one = is_folder or _ENDINGS.search(posixpath.basename(path)) or "/*" in path
        if len(within) == 1 and (looks_like_one or not is_name or within[0] in self._files):
            return within[0] + path.removeprefix(start)
        is_output = any(map(_OUTPUT.fullmatch, path.split("/")))
        if within and not is_output:
            return None  # which of them is meant?
        if is_name and scope and path in self._files:
            return _rooted(path)
        if not looks_like_one or path.startswith("@"):
            return None
        if within and not is_name:
            return f"{scope}/**/{path}".lstrip("/")
        # Git has no such path. Unless it is plain where it would be, a guard would miss it.
        if is_name:
            return anywhere if is_output or not scope else None
        parent = posixpath.dirname(posixpath.normpath(posixpath.join(scope, start)))
        is_placed = bool(_OUTPUT.fullmatch(start.split("/")[0])) or (
            "/" in start and self.has(parent)
        )
        return _rooted(here) if is_placed or not start else None

    def _is_an_ending(self, text: str) -> bool:
        """As in "the `.csv` files"."""
        if not re.fullmatch(r"\.\w+", text) or _OUTPUT.fullmatch(text):
            return False
        return bool(_ENDINGS.search(f"a{text}")) or any(p.endswith(text) for p in self._files)


def _rooted(path: str) -> str:
    return path if "/" in path else f"/{path}"
