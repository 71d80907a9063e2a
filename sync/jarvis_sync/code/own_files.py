"""Which files are the team's own text, and not binary, vendored or generated."""

import posixpath
import re
from collections.abc import Collection
from pathlib import Path
from tempfile import TemporaryDirectory

from jarvis_sync.git.repository import GitError, Repository
from jarvis_sync.git.trees import Trees
from jarvis_sync.reading.decoding import MAX_FILE_BYTES
from jarvis_sync.reading.memory_file import is_storable

_VENDORED = re.compile(
    r"(?:^|/)(?:_?vendor(?:ed)?|node_modules|bower_components|(?:third|3rd)[-_]?party|Pods|\.yarn"
    r"|site-packages|dist|_*generated_*|__snapshots__)/",
    re.IGNORECASE,
)
_NO_TEXT = re.compile(
    r"\.(?:png|jpe?g|gif|ico|webp|avif|svg|pdf|mp[34]|mov|wav|woff2?|[ot]tf|zip|[gx]z|tgz|jar|so|dll"
    r"|exe|bin|wasm|parquet|lock|sum|map|snap|min\.\w+|pb\.\w+|generated\.\w+)$|-lock\.\w+$",
    re.IGNORECASE,
)
_GENERATED = re.compile(
    rb"(?im)^\W{1,10}(?:@generated\b|(?:this file (?:is|was) |code )?(?:auto(?:matically)?.?)?"
    rb"generated\b.{0,200}\bdo not (?:edit|modify)|do not (?:edit|modify)\b.{0,80}\bgenerated"
    rb"|(?:this file (?:is|was) )?auto(?:matically)?.?generated (?:by|from|file)\b)"
)


def by_name(path: str) -> bool:
    return is_storable(path) and not (_NO_TEXT.search(path) or _VENDORED.search(path))


def text_in(data: bytes) -> bytes:
    """A file's text. Empty if it is binary, or too large for anyone to have written."""
    if len(data) > MAX_FILE_BYTES:
        return b""
    if data.startswith((b"\xff\xfe", b"\xfe\xff")):
        return data.decode("utf-16", "replace").encode()
    return b"" if b"\0" in data[:8000] else data


def says_generated(text: bytes) -> bool:
    return bool(_GENERATED.search(text[:1000]))


def disowned(repo: Repository, trees: Trees, commit: str, paths: Collection[str]) -> set[str]:
    """Those that a commit's .gitattributes call `linguist-vendored` or `linguist-generated`."""
    folders = {""} if paths else set()
    for path in paths:
        while (path := posixpath.dirname(path)) not in folders:
            folders.add(path)
    files = (posixpath.join(folder, ".gitattributes") for folder in folders)
    listed = [
        f"100644 {entry.id}\t{file}"
        for file in files
        if (entry := trees.at(commit, file)) and entry.is_file
    ]
    if not listed:
        return set()
    # Before 2.40, git reads attributes only from the working tree or from an index.
    with TemporaryDirectory() as folder:
        index = {"GIT_INDEX_FILE": str(Path(folder, "index"))}
        repo.filter("update-index", "-z", "--index-info", items=listed, environment=index)
        asked = ("check-attr", "--cached", "--stdin", "-z", "linguist-vendored")
        fields = repo.filter(*asked, "linguist-generated", items=paths, environment=index)
    values = zip(fields[::3], fields[2::3], strict=False)
    return {path for path, value in values if value in ("set", "true")}


def ignored(repo: Repository, paths: Collection[str]) -> set[str]:
    """Those that a .gitignore covers. Such a file may be on every disk, though git lacks it."""
    asked = [f"./{path}{ending}" for path in paths for ending in ("", "/")]
    options = ("--no-index", "--verbose", "--stdin", "-z")
    try:
        plain = {"GIT_LITERAL_PATHSPECS": "0"}  # which this command refuses
        fields = (
            repo.filter("check-ignore", *options, items=asked, environment=plain) if asked else []
        )
    except GitError:  # the working tree has a symbolic link where the commit has none
        return set()
    return {
        posixpath.normpath(path)
        for file, pattern, path in zip(fields[::4], fields[2::4], fields[3::4], strict=False)
        if posixpath.basename(file) == ".gitignore" and not file.startswith("/")
        if pattern[:1] not in ("!", "")
    }
