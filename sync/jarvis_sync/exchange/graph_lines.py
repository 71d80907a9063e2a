"""Reads a graph file line by line, so that its size does not decide how much memory is used."""

import io
import json
import os
import stat
from collections.abc import Iterator
from contextlib import ExitStack
from tempfile import TemporaryFile
from typing import IO

from jarvis_core import limits
from jarvis_core.errors import JarvisError, TooLargeError


def numbered(origin: str, source: IO[bytes]) -> Iterator[tuple[int, str]]:
    """The lines that are not blank."""
    with ExitStack() as stack:
        if not _has_size(origin, source):
            source = _copied(origin, source, stack.enter_context(TemporaryFile()))
        start = source.tell()
        encoding = json.detect_encoding(source.read(4))
        source.seek(start)
        text = stack.enter_context(io.TextIOWrapper(source, encoding))
        try:
            for number in range(1, limits.GRAPH_LINES + 2):
                if not (line := text.readline(limits.GRAPH_LINE.size + 1)):
                    return
                if len(line) > limits.GRAPH_LINE.size or not line.isspace():
                    limits.GRAPH_LINE.check(len(line), f"{origin}:{number}")
                    yield number, line.removesuffix("\n")
        except UnicodeDecodeError:
            raise JarvisError(f"{origin} is not UTF-8.", "Save it as UTF-8.") from None
    raise TooLargeError(
        f"{origin} is over the limit of {limits.GRAPH_LINES:,} lines for a graph file.",
        limits.GRAPH.remedy,
    )


def _has_size(origin: str, source: IO[bytes]) -> bool:
    """False for a pipe or a device. Refuses a file that is too large."""
    if isinstance(source, io.BytesIO):
        return True
    about = os.fstat(source.fileno())
    limits.GRAPH.check(about.st_size, origin)
    return stat.S_ISREG(about.st_mode)


def _copied(origin: str, pipe: IO[bytes], copy: IO[bytes]) -> IO[bytes]:
    """Copying finds an endless pipe in seconds. Checking its lines would take many minutes."""
    while block := pipe.read(limits.GRAPH_LINE.size + 1):
        if b"\n" not in block:
            limits.GRAPH_LINE.check(len(block), f"A line of {origin}")
        limits.GRAPH.check(copy.tell() + len(block), origin)
        copy.write(block)
    copy.seek(0)
    return copy
