"""Index keys for globs. Every path that a glob matches has the glob's key, so few are tried."""

_SIGNS = "*?["
_START = 8  # the most letters of a name's start that make a key


def key_of(glob: str) -> str:
    """The glob has no braces. The key is the most telling of its literal parts."""
    parts = [part for part in glob.strip().split("/") if part not in ("", ".")]
    leading = next((n for n, part in enumerate(parts) if not _is_literal(part)), len(parts))
    is_rooted = "/" in glob.strip().rstrip("/")
    if is_rooted and leading > 1:
        return "/" + "/".join(parts[:leading])
    for part in reversed(parts):
        if _is_literal(part):
            return part
        if len(part) > _START and _is_literal(part[:_START]):
            return f"{part[:_START]}*"
    ending = next((part for part in reversed(parts) if "." in part), "").rpartition(".")[2]
    return f"*.{ending}" if ending and _is_literal(ending) and "]" not in ending else ""


def keys_of(path: str) -> set[str]:
    names = path.split("/")
    keys = {"", *names}
    keys.update("/" + "/".join(names[:n]) for n in range(2, len(names) + 1))
    keys.update(f"{name[:_START]}*" for name in names if len(name) >= _START)
    keys.update(f"*.{name.rpartition('.')[2]}" for name in names if "." in name)
    return keys


def _is_literal(part: str) -> bool:
    return not any(sign in part for sign in _SIGNS)
