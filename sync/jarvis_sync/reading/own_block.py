"""The block that `init --agent other` adds to AGENTS.md. It is Jarvis's text, and no memory."""

import re

BEGIN = "<!-- jarvis:begin (`jarvis init` rewrites this block) -->"
END = "<!-- jarvis:end -->"
LINE_END = r"\r\n|\n|\r"
BYTES_AS_TEXT = "latin-1"  # gives every byte back, whatever the file's encoding


def find(text: str) -> list[re.Match[str]]:
    """A block never spans a second beginning, so a lost end mark cannot cost a person's text."""
    if BEGIN not in text:  # so that a hook need not compile the pattern
        return []
    return list(re.finditer(rf"(?s){re.escape(BEGIN)}(?:(?!{re.escape(BEGIN)}).)*?{END}", text))


def line_end(text: str) -> str:
    return found[0] if (found := re.search(LINE_END, text)) else "\n"


def blanked(text: str) -> str:
    """The text without the block, in which later lines keep their numbers."""
    for block in reversed(find(text)):
        before, after = text[: block.start()], text[block.end() :]
        if after.strip():
            text = before + "\n" * block[0].count("\n") + after
        else:
            text = before.rstrip() and before.rstrip() + "\n"
    return text


def removed(data: bytes) -> bytes:
    """The file as it was before the block was added."""
    text = data.decode(BYTES_AS_TEXT)
    for block in reversed(find(text)):
        before, after, eol = text[: block.start()], text[block.end() :], line_end(text)
        if not after:
            before = before.removesuffix(eol).removesuffix(eol)
        elif (eol + before).endswith(eol * 2) and (after + eol).startswith(eol * 2):
            # The blank line above the block goes too, or two would be left in a row.
            before = before.removesuffix(eol)
        text = before + after.removeprefix(eol)
    return text.encode(BYTES_AS_TEXT)


def is_all_of(data: bytes) -> bool:
    return BEGIN.encode() in data and not removed(data).strip()
