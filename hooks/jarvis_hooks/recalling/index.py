"""The snapshot that recall at a file reads: a hash table on disk.

A hook has no time to parse 10,000 memories, so it reads only the buckets of the keys that it needs.
The file starts with the number of buckets and each one's offset. A bucket is a JSON object.

    "about"            the spine's stamp, and the series of the project's records
    "scope KEY"        [glob, name, version, row] for each glob that is filed under KEY
    "cited SERIES N"   [the record's path, name, version, row]
    "version NAME"     the version of a memory's text
    "row N"            a memory
"""

from __future__ import annotations

import binascii
import json
import os

from jarvis_core import account, places

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_WIDTH = 8  # the bytes of each number at the start


def path(project: str) -> str:
    return f"{places.in_home('recall')}/{account.checksum(f'{account.name()} {project}')}"


def encoded(values: dict[str, object]) -> bytes:
    buckets: list[dict[str, object]] = [{} for _ in range(len(values) + 1)]
    for key, value in values.items():
        buckets[_hash(key) % len(buckets)][key] = value
    texts = [json.dumps(bucket).encode() for bucket in buckets]
    offsets = [(len(buckets) + 2) * _WIDTH]
    for text in texts:
        offsets.append(offsets[-1] + len(text))
    return b"".join([*(each.to_bytes(_WIDTH) for each in [len(buckets), *offsets]), *texts])


class Index:
    """A missing or damaged file has no keys. The next start or sync writes it anew."""

    def __init__(self, project: str) -> None:
        try:  # it stays open, so that a new snapshot does not change it halfway
            self._file = open(path(project), "rb", buffering=0)  # noqa: SIM115
            self._buckets = int.from_bytes(self._file.read(_WIDTH))
            self._size = os.fstat(self._file.fileno()).st_size
            is_whole = self._offsets(self._buckets)[0] == self._size
        except (OSError, OverflowError):
            is_whole = False
        about = self._lookup("about") if is_whole else None
        self.stamp: str | None = about["stamp"] if about else None
        self.series: list[str] = about["series"] if about else []

    def __del__(self) -> None:
        if hasattr(self, "_file"):
            self._file.close()

    def get(self, key: str) -> Any:
        return self._lookup(key) if self.stamp else None

    def _lookup(self, key: str) -> Any:
        try:
            start, end = self._offsets(_hash(key) % self._buckets)
            size = min(end - start, self._size)
            return json.loads(os.pread(self._file.fileno(), size, start)).get(key)
        except (OSError, ValueError, ArithmeticError, AttributeError):
            return None

    def _offsets(self, bucket: int) -> tuple[int, int]:
        pair = os.pread(self._file.fileno(), 2 * _WIDTH, (bucket + 1) * _WIDTH)
        return int.from_bytes(pair[:_WIDTH]), int.from_bytes(pair[_WIDTH:])


def _hash(key: str) -> int:
    return binascii.crc32(key.encode(errors="replace"))
