"""When an agent needs a memory: always, or on touching certain files, as each tool marks it."""

import glob
import re

from jarvis_core.globs import alternatives, flaw
from jarvis_sync.reading.keys import Keys
from jarvis_sync.reading.problems import quoted

_SCOPE_KEYS = ("paths", "globs", "applyto", "filematchpattern")
_EVERYTHING = ("**", "**/*")
# Commas separate the globs, but not inside braces or brackets.
_GLOB = re.compile(r"(?:\{(?:[^{}]|\{[^{}]*+\})*+\}|\[[^\[\]]*+\]|[^,\n])+")


def is_always_on(keys: Keys) -> bool:
    return (
        any(keys.flag(key) for key in ("alwaysapply", "always_apply", "pinned"))
        or _spelt(keys, "trigger") in ("alwayson", "always")
        or _spelt(keys, "inclusion") == "always"
        or _spelt(keys, "type") == "alwaysapply"
        or any(each in _EVERYTHING for _, each in _globs(keys, "applyto"))
    )


def _spelt(keys: Keys, key: str) -> str:
    """The value without separators, so that `always_on` and `Always On` are the same."""
    return re.sub(r"[-_ ]", "", word) if (word := keys.word(key)) else ""


def paths(keys: Keys, folder: str, *, is_record: bool = False) -> list[str]:
    """The memory's globs, from the repository's root. `folder` is what its file governs."""
    found = []
    for key in (*_SCOPE_KEYS, "files") if is_record else _SCOPE_KEYS:  # `files` is Archgate's
        for line, each in _globs(keys, key):
            if each.startswith("!"):
                cause = "starts with !, but a scope has no exceptions."
            else:
                cause = flaw(each, of_paths=True) or ""
            if cause:
                keys.warnings.append((line, f"the glob {quoted(each)} is ignored: it {cause}"))
            elif not (key == "applyto" and each in _EVERYTHING):
                found.append(each)
    if folder:
        found = [_under(folder, each) for each in found or ["**"]]
    return list(dict.fromkeys(found))


def _globs(keys: Keys, key: str) -> list[tuple[int, str]]:
    return [
        (line, each.replace("\\", "/") if re.search(r"\w\\[\w*]", each) else each)
        for line, text in keys.items(key)
        for typed in _GLOB.findall(text)
        if (each := typed.strip().strip("\"'“”‘’`")) not in ("", "null", "~", "[]")
    ]


def _under(folder: str, pattern: str) -> str:
    """A nested file's globs start at its folder, unless they were written from the root."""
    if pattern.removeprefix("./").lstrip("/").startswith(f"{folder}/"):
        return pattern
    is_bare_name = all("/" not in each.rstrip("/") for each in alternatives(pattern))
    inside = f"**/{pattern}" if is_bare_name and pattern != "**" else pattern.removeprefix("./")
    return f"{glob.escape(folder)}/{inside.lstrip('/')}"
