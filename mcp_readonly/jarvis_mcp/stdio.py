"""Standard input and output for the SDK. Its own streams hand each message to a thread."""

import os
import stat
import sys
from typing import Any

import anyio
import anyio.to_thread

from jarvis_core import limits
from jarvis_core.errors import TooLargeError

_CHUNK = 1 << 16


class Messages(anyio.AsyncFile[str]):
    """Standard input, which ends at a line that is too long. The SDK would read on without end."""

    refusal: TooLargeError | None = None

    def __init__(self) -> None:
        super().__init__(sys.stdin)
        mode = os.fstat(0).st_mode
        self._is_pipe = stat.S_ISFIFO(mode) or stat.S_ISSOCK(mode)
        self._unread = bytearray()

    async def readline(self) -> str:
        unread = self._unread
        is_whole = b"\n" in unread
        while not is_whole and len(unread) <= limits.MCP_LINE.size:
            unread += (chunk := await self._receive())
            is_whole = b"\n" in chunk or not chunk
        line = unread[: unread.find(b"\n") + 1 or None]
        del unread[: len(line)]
        try:
            limits.MCP_LINE.check(len(line), "A line")
        except TooLargeError as error:
            self.refusal = error
            return ""
        return line.decode(errors="replace")

    async def _receive(self) -> bytes:
        if not self._is_pipe:  # the event loop cannot wait for a file
            return await anyio.to_thread.run_sync(os.read, 0, _CHUNK)
        await anyio.wait_readable(0)
        return os.read(0, _CHUNK)


class Answers(anyio.AsyncFile[str]):
    """Standard output, written without a thread."""

    def __init__(self) -> None:
        super().__init__(os.fdopen(os.dup(1), "w", encoding="utf-8", newline="\n"))
        os.dup2(2, 1)  # what a library prints must not land among the answers

    async def write(self, b: Any) -> int:
        return self.wrapped.write(b)

    async def flush(self) -> None:
        self.wrapped.flush()
