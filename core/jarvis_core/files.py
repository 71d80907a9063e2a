"""Writing files so that a crash or a second process never leaves half of one."""

import fcntl
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from jarvis_core import lock_waits
from jarvis_core.errors import BusyError


def write_atomically(
    path: Path, content: str | bytes, mode: int = 0o600, *, durable: bool = False
) -> None:
    """With `durable`, waits until the data is on disk: a power cut can empty a new file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{path.name}.{os.urandom(4).hex()}")
    try:
        with open(scratch, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(content.encode() if isinstance(content, str) else content)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def write_if_changed(path: Path, content: str | bytes, mode: int = 0o644) -> bool:
    """Write through a symbolic link, keep an existing file's mode, and say whether it changed."""
    data = content.encode() if isinstance(content, str) else content
    path = path.resolve()
    if path.exists():
        if path.stat().st_size == len(data) and path.read_bytes() == data:
            return False
        mode = path.stat().st_mode & 0o777
    write_atomically(path, data, mode)
    return True


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Wait for an exclusive lock, which the system releases if this process dies."""
    path.parent.mkdir(parents=True, exist_ok=True)
    limit, began = lock_waits.limit(), time.monotonic()
    with path.open("a") as file:
        while True:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | (0 if limit is None else fcntl.LOCK_NB))
                break
            except BlockingIOError:
                if time.monotonic() - began > (limit or 0):
                    raise BusyError(f"Another Jarvis process is busy, and holds {path}.") from None
                time.sleep(0.02)
        yield
