"""Finds and reads definitions: the files of workflows and packs, as api.definitions has them."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from jarvis_sync.definition_files import packs, skills, workflows
from jarvis_sync.definition_files.packs import Part
from jarvis_sync.git.repository import Repository
from jarvis_sync.publishing.plan import storable
from jarvis_sync.reading.decoding import MAX_FILE_BYTES
from jarvis_sync.reading.problems import Problem, RejectedError

if TYPE_CHECKING:
    from jarvis_core.rows.packs import Definition, Shelves

_EXECUTABLE = "+x"  # appended to a blob id, so that a change of mode counts as a change


class Files(NamedTuple):
    blobs: dict[str, str]  # by path
    content: Callable[[str], bytes]  # of a path


class Shelf(NamedTuple):
    """A folder of definitions that are published together: a pack, or workflows alone."""

    folder: str
    pack: str | None = None  # its name, which is "" until it is known

    def inside(self, name: str) -> str:
        return name if self.folder == "." else f"{self.folder}/{name}"

    def parts(self, files: Files) -> dict[str, Part]:
        prefix, found = self.inside(""), {}
        for path in sorted(files.blobs):
            if not path.startswith(prefix):
                continue
            if self.pack is None:
                part = Part("workflow", name) if (name := workflows.name_of(path)) else None
            else:
                part = packs.part_of(path.removeprefix(prefix))
            if part:
                found[path] = part
        return found

    def read(self, files: Files, known: list[Definition]) -> tuple[list[Definition], list[str]]:
        """Returns the rows that differ from `known`, and the paths of all the files to keep.

        While its manifest is bad or missing, a pack stays as it was.
        """
        seen = {row["path"]: row for row in known}
        stored_blobs = {path: row["blob"] for path, row in seen.items()}
        parts = {path: part for path, part in self.parts(files).items() if part.sort != "rule"}
        manifest = self.inside(packs.MANIFEST)
        if self.pack is not None:
            parts.setdefault(manifest, Part("manifest"))
        changed = {
            path: self._row(files, path, part)
            for path, part in parts.items()
            if stored_blobs.get(storable(path)) != files.blobs.get(path, "")
        }
        if self.pack is not None and (seen | changed)[manifest]["problem"]:
            return [changed[manifest]] if manifest in changed else [], [*seen, manifest]
        return list(changed.values()), [storable(path) for path in parts]

    def _row(self, files: Files, path: str, part: Part) -> Definition:
        row = row_of(storable(path), files.blobs.get(path, ""), part.sort, storable(part.name))
        row["only_in"] = part.only_in and storable(part.only_in)
        try:
            return row | {"content": self._content(files, path, part)}
        except RejectedError as error:
            problem = error.message.encode(errors="replace").decode()
            return row | {"line": error.line, "problem": problem}

    def _content(self, files: Files, path: str, part: Part) -> object:
        if path not in files.blobs:
            raise RejectedError(
                1,
                "the pack's manifest is missing. Put it back; or the spine's owner runs "
                "`jarvis pack add` where the pack has moved to, or `jarvis pack remove`.",
            )
        if storable(path) != path:
            raise RejectedError(1, "the file's name is too long, or not UTF-8. Rename it.")
        data = files.content(path)
        match part.sort:
            case "workflow":
                return workflows.read(part.name, data)
            case "skill":
                executable = files.blobs[path].endswith(_EXECUTABLE)
                return skills.read(part.name, part.file, data, executable=executable)
            case "manifest":
                return packs.read_manifest(data, self.pack or None)
            case "providers":
                return packs.read_providers(data)
            case "vocabulary":
                return packs.read_vocabulary(data)
        raise RejectedError(1, f"this file has no place here. {packs.LAYOUT}")


def row_of(path: str, blob: str, sort: str, name: str) -> Definition:
    """A file's row, with no content and no problem yet."""
    return {
        "path": path,
        "blob": blob,
        "sort": sort,
        "name": name,
        "only_in": None,
        "content": None,
        "problem": None,
    }


def shelves(state: Shelves) -> list[tuple[Shelf, list[Definition]]]:
    """A repository's shelves, each with the rows that the spine has of it."""
    hosted = [(Shelf(pack["folder"], pack["name"]), pack["files"]) for pack in state["packs"]]
    return [(Shelf(workflows.FOLDER), state["files"]), *hosted]


def problems(rows: list[Definition]) -> list[Problem]:
    return [
        Problem(row["path"], row["line"] or 1, row["problem"]) for row in rows if row["problem"]
    ]


def blob_id(blob: str) -> str:
    return blob.removesuffix(_EXECUTABLE)


def blobs_at(repo: Repository, commit: str, folders: list[str]) -> dict[str, str]:
    listing = repo.git("ls-tree", "-r", "-z", "--full-tree", commit, "--", *folders)
    entries = (entry.partition("\t") for entry in listing.split("\0"))
    return {
        path: about.rpartition(" ")[2] + _EXECUTABLE * about.startswith("100755")
        for about, _, path in entries
        if about.startswith("100")  # not a link, not a submodule
    }


@contextmanager
def in_commit(repo: Repository, commit: str, folders: list[str]) -> Iterator[Files]:
    blobs = blobs_at(repo, commit, folders)
    if not blobs:  # the usual case, which needs no second git process
        yield Files({}, lambda _: b"")
        return
    with repo.blobs() as content:
        yield Files(blobs, lambda path: content(blob_id(blobs[path])))


def in_working_tree(repo: Repository, folder: str) -> Files:
    """The files as `git add` would take them."""
    listing = repo.git("ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", folder)
    paths = sorted({path for path in listing.split("\0") if _is_plain_file(repo.root / path)})
    ids = repo.git("hash-object", "--", *paths).split() if paths else []
    blobs = {
        path: blob + _EXECUTABLE * bool((repo.root / path).stat().st_mode & 0o100)
        for path, blob in zip(paths, ids, strict=True)
    }
    return Files(blobs, lambda path: _start_of(repo.root / path))


def in_folder(folder: Path) -> Files:
    contents = {
        str(path): _start_of(path)
        for path in folder.glob("*")
        if workflows.name_of(path.name) and path.is_file()
    }
    blobs = {path: hashlib.sha256(data).hexdigest() for path, data in contents.items()}
    return Files(blobs, contents.__getitem__)


def _is_plain_file(path: Path) -> bool:
    return path.is_file() and not path.is_symlink()


def _start_of(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(MAX_FILE_BYTES + 1)
