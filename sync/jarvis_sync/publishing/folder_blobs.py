"""The blob ids of a plain folder's files. Like git, it reads again only what may have changed."""

import contextlib
import hashlib
import json
import os
import time
from collections.abc import Iterable
from pathlib import Path

from jarvis_core import settings
from jarvis_core.errors import JarvisError
from jarvis_core.files import write_atomically
from jarvis_sync.reading.decoding import MAX_FILE_BYTES

# A second edit within one tick of the file system's clock leaves a file's times as they were, so
# a file is remembered only once it is older than the coarsest tick, FAT's two seconds.
SETTLED_SECONDS = 3
_UNREADABLE = "unreadable"


def blobs(folder: str, paths: Iterable[str], *, remember: bool) -> dict[str, str]:
    known = _recall(folder)
    settled_by = time.time() - SETTLED_SECONDS
    found, settled = {}, {}
    for path in paths:
        file = f"{folder}/{path}"
        try:
            about = os.lstat(file)
            # An editor can put the modification time back; nothing can put back the change time.
            stamp = f"{about.st_ino} {about.st_size} {about.st_mtime_ns} {about.st_ctime_ns} {path}"
            found[path] = known.get(stamp) or _blob(content(file))
        except OSError:
            found[path] = _UNREADABLE
            continue
        if about.st_ctime < settled_by and about.st_mtime < settled_by:
            settled[stamp] = found[path]
    if remember and settled != known:
        with contextlib.suppress(OSError):
            write_atomically(_memo(folder), json.dumps(settled))
    return found


def content(file: str) -> bytes:
    """A file's bytes, cut just past the size limit."""
    with open(file, "rb") as opened:  # noqa: PTH123 - a Path for each file costs more than the read
        return opened.read(min(os.fstat(opened.fileno()).st_size, MAX_FILE_BYTES) + 1)


def _blob(data: bytes) -> str:
    return hashlib.sha1(b"blob %d\0%s" % (len(data), data), usedforsecurity=False).hexdigest()


def _recall(folder: str) -> dict[str, str]:
    try:
        return settings.read_json(_memo(folder))
    except (OSError, JarvisError):
        return {}


def _memo(folder: str) -> Path:
    name = hashlib.sha256(os.fsencode(folder)).hexdigest()[:16]
    return settings.in_home("folders") / f"{name}.json"
