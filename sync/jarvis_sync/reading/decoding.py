"""From a file's bytes to text that Postgres can store."""

import codecs
import math
import re

from jarvis_core import limits
from jarvis_sync.reading.problems import RejectedError

MAX_FILE_BYTES = limits.TEXT.size
GUESSED = "this is not UTF-8 and was read as Windows-1252. Save it as UTF-8."

# In order of preference. The library's own ranking puts Windows-1252 above valid UTF-8 at times.
_ENCODINGS = ["ascii", "utf_8", "utf_32", "utf_16", "cp1252"]
# Text in another script, read as Windows-1252, is more chaotic than this.
_MOST_CHAOS = 0.7


def decode(data: bytes) -> tuple[str, int | None]:
    """Returns the text with Unix line ends, and the first line whose encoding was guessed."""
    from charset_normalizer import from_bytes  # here, because most syncs have no file to read

    if len(data) > MAX_FILE_BYTES:
        raise RejectedError(
            1, f"the file is over the limit of {limits.TEXT}. Split it, or move it out."
        )
    readings = from_bytes(
        data.removeprefix(codecs.BOM_UTF8),
        cp_isolation=_ENCODINGS,
        threshold=math.inf,
        preemptive_behaviour=False,
        chunk_size=32,  # the five samples only measure chaos; every byte is decoded
    )
    best = min(readings, key=lambda each: _ENCODINGS.index(each.encoding), default=None)
    guessed_at = _first_line_not_utf8(data) if best is None or best.encoding == "cp1252" else None
    if best is None or (guessed_at and best.chaos > _MOST_CHAOS):
        raise RejectedError(guessed_at or 1, "this is not valid UTF-8. Save it as UTF-8.")
    text = str(best)
    if "\r" in text:
        # Git ends a line at LF only, so a stray CR starts none, except in a file that has no LF.
        text = re.sub(r"(?<!\r)\r+\n", "\n", text) if "\n" in text else text.replace("\r", "\n")
    if (position := text.find("\0")) >= 0:
        raise RejectedError(
            text.count("\n", 0, position) + 1,
            "there is a NUL byte, which text cannot hold. Remove it, or save the file as UTF-8.",
        )
    return text.lstrip("\ufeff"), guessed_at


def _first_line_not_utf8(data: bytes) -> int:
    return data.decode(errors="replace").partition("\ufffd")[0].count("\n") + 1
