"""Decodes a handoff or notes that are to be imported, and cuts them at their headings."""

import re
from typing import NamedTuple

from jarvis_core.errors import JarvisError
from jarvis_sync.reading import frontmatter, markdown
from jarvis_sync.reading.credentials import find_credential
from jarvis_sync.reading.decoding import decode
from jarvis_sync.reading.problems import RejectedError

_BLANK_LINES = re.compile(r"\A(?:[^\S\n]*+\n)++")


class Section(NamedTuple):
    level: int  # 0 for the text before the first heading
    heading: str
    text: str


def text_of(origin: str, data: bytes, *, allow_secrets: bool) -> str:
    try:
        text = decode(data)[0]
    except RejectedError as error:
        raise JarvisError(f"{origin}:{error.line}: {error.message}", "Nothing was saved.") from None
    if not allow_secrets and (credential := find_credential(text)):
        raise JarvisError(
            f"{origin}:{credential[0]}: this looks like {credential[1]}, a credential.",
            "Take it out or, if it is no secret, add --allow-secrets. Nothing was saved.",
        )
    return text


def sections(text: str) -> list[Section]:
    try:
        body = frontmatter.split(text).body
    except RejectedError:
        body = text
    raw = body.split("\n")
    starts = [(0, "", 0, 0)]  # level, heading, its line, the first line under it
    starts += [
        (block.level, block.text, block.line, block.end)
        for block in markdown.Page(body, first_line=0).blocks
        if block.starts_section and block.text
    ]
    ends = [start[2] for start in starts[1:]] + [len(raw)]
    return [
        Section(level, heading, _BLANK_LINES.sub("", "\n".join(raw[first:end]).rstrip()))
        for (level, heading, _, first), end in zip(starts, ends, strict=True)
    ]
