"""Reads git's index, in versions 2 to 4 of its format (see gitformat-index)."""

import os
import struct

from jarvis_hooks.guarding.paths import start_of

_STAT = struct.Struct(">8x2L20xL")  # of the ten numbers: the time of modification, and the size
_HAS_MORE_FLAGS = 0x40


class Entry:
    def __init__(self, nanoseconds: int, size: int, digest: bytes) -> None:
        self._nanoseconds, self._size, self._digest = nanoseconds, size, digest

    def differs_from(self, path: str) -> bool:
        try:
            stat = os.lstat(path)
        except OSError:
            return True
        if stat.st_mtime_ns == self._nanoseconds or os.path.isdir(path):  # or a submodule
            return False
        if stat.st_size != self._size:
            return True
        import hashlib

        blob = b"blob %d\0%s" % (self._size, start_of(path))
        return (
            hashlib.new("sha1" if len(self._digest) == 20 else "sha256", blob).digest()
            != self._digest
        )


def read_index(data: bytes, *, is_sha256: bool) -> dict[str, Entry]:
    """The entries, by path from the root. A damaged index gives those before the damage."""
    version, count = int.from_bytes(data[4:8]), int.from_bytes(data[8:12])
    entries, start, name = {}, 12, b""
    try:
        for _ in range(count):
            seconds, nanoseconds, size = _STAT.unpack_from(data, start)
            flags = start + _STAT.size + (32 if is_sha256 else 20)
            at = flags + (4 if data[flags] & _HAS_MORE_FLAGS else 2)
            kept = b""
            if version == 4:  # a name stores only the ending that differs from the last name
                dropped, at = _number(data, at)
                kept = name[: len(name) - dropped]
            end = data.index(b"\0", at)
            name, digest = kept + data[at:end], data[start + _STAT.size : flags]
            entries[os.fsdecode(name)] = Entry(seconds * 10**9 + nanoseconds, size, digest)
            start = end + 1 if version == 4 else end + 8 - (end - start) % 8
    except (struct.error, ValueError, IndexError):
        pass
    return entries


def _number(data: bytes, at: int) -> tuple[int, int]:
    """A number of variable length, and the place after it."""
    value = data[at] & 0x7F
    while data[at] & 0x80:
        at += 1
        value = (value + 1) << 7 | data[at] & 0x7F
    return value, at + 1
