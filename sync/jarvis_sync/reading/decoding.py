"""From a file's bytes to text that Postgres can store."""

import codecs
import re

from jarvis_core import limits
from jarvis_sync.reading.problems import RejectedError

MAX_FILE_BYTES = limits.TEXT.size

# UTF-32's mark begins with UTF-16's, so it comes first.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8"),
)


def decode(data: bytes) -> tuple[str, int | None]:
    """Returns the text with Unix line ends, and the first line whose encoding was guessed."""
    if len(data) > MAX_FILE_BYTES:
        raise RejectedError(
            1, f"the file is over the limit of {limits.TEXT}. Split it, or move it out."
        )
    marked = next((name for mark, name in _MARKS if data.startswith(mark)), None)
    guessed_at = None
    try:
        text = data.decode(marked or "utf-8")
    except UnicodeDecodeError as error:
        guessed_at = data.count(b"\n", 0, error.start) + 1
        if marked or not _looks_western(data):
            raise RejectedError(
                guessed_at, f"this is not valid {(marked or 'utf-8').upper()}. Save it as UTF-8."
            ) from None
        text = data.decode("cp1252")
    if "\r" in text:
        # Git ends a line at LF only, so a stray CR starts none, except in a file that has no LF.
        text = re.sub(r"(?<!\r)\r+\n", "\n", text) if "\n" in text else text.replace("\r", "\n")
    if (position := text.find("\0")) >= 0:
        raise RejectedError(
            text.count("\n", 0, position) + 1,
            "there is a NUL byte, which text cannot hold. Remove it, or save the file as UTF-8.",
        )
    return text.lstrip("\ufeff"), guessed_at


def _looks_western(data: bytes) -> bool:
    """Whether the bytes look like Windows-1252, which has single accents among ASCII.

    Other scripts and damaged UTF-8 have runs of such bytes.
    """
    damaged_utf8 = not data.decode("utf-8", "ignore").isascii()
    return not damaged_utf8 and not re.search(rb"[\x80-\xff]{4}|[\x81\x8d\x8f\x90\x9d]", data)
