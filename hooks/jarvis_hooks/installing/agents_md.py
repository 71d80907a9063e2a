"""For an agent that has no hooks: a marked block in AGENTS.md that says which commands to run."""

import re
from pathlib import Path

from jarvis_core import limits, places
from jarvis_core.errors import JarvisError
from jarvis_core.files import write_if_changed
from jarvis_core.project import Checkout
from jarvis_sync.reading import own_block
from jarvis_sync.reading.own_block import BEGIN, BYTES_AS_TEXT, END

AGENT = "other"  # as in `--agent`
FILE = "AGENTS.md"


def path(checkout: Checkout) -> Path:
    return checkout.root / FILE


def is_installed(checkout: Checkout) -> bool:
    file = path(checkout)
    return file.is_file() and BEGIN.encode() in places.read(str(file), limits.TEXT)


def prepare(checkout: Checkout) -> bytes:
    """The file with today's block in it. Raises if it cannot be edited."""
    text = _read(checkout)
    eol = own_block.line_end(text or "")
    words = Path(__file__).with_suffix(".md").read_text(encoding="ascii")
    block = f"{BEGIN}\n\n{words}\n{END}".replace("\n", eol)
    if text is None:
        text = block + eol
    elif found := own_block.find(text):
        head, rest = text[: found[0].start()] + block, text[found[0].end() :]
        # A merge may have left a second block.
        return head.encode(BYTES_AS_TEXT) + own_block.removed(rest.encode(BYTES_AS_TEXT))
    else:
        # The file ends as it did, with a line end or without, so that removal can restore it.
        text += f"{eol}{block}{eol}" if not text or text.endswith(eol) else f"{eol}{eol}{block}"
    return text.encode(BYTES_AS_TEXT)


def install(checkout: Checkout) -> list[Path]:
    return [path(checkout)] * write_if_changed(path(checkout), prepare(checkout))


def uninstall(checkout: Checkout) -> list[Path]:
    if not is_installed(checkout):
        return []
    file, text = path(checkout), _read(checkout) or ""
    rest = own_block.removed(text.encode(BYTES_AS_TEXT))
    if not rest and text.startswith(BEGIN) and not file.is_symlink():  # `init` made the file
        file.unlink()
    else:
        write_if_changed(file, rest)
    return [file]


def _read(checkout: Checkout) -> str | None:
    file, unchanged = path(checkout), "It was not changed."
    if not (file.exists() or file.is_symlink()):
        return None
    if not (file.is_file() and file.resolve().is_relative_to(checkout.root)):
        raise JarvisError(
            f"{file} is not a file of this repository, nor a link to one.",
            f"Make it one, and run this again. {unchanged}",
        )
    text = limits.TEXT.read_file(file).decode(BYTES_AS_TEXT)
    if "\0" in text:
        raise JarvisError(
            f"{file} is in UTF-16, or is not text.",
            f"Save it as UTF-8, and run this again. {unchanged}",
        )
    whole = [range(*block.span()) for block in own_block.find(text)]
    for mark in re.finditer(f"{re.escape(BEGIN)}|{END}", text):
        if not any(mark.start() in block for block in whole):
            line = len(re.findall(own_block.LINE_END, text[: mark.start()])) + 1
            raise JarvisError(
                f"{file}:{line}: Jarvis's block has lost one of its two marks.",
                f"Delete what is left of the block, and run this again. {unchanged}",
            )
    return text
