"""The little that Jarvis reads of a Markdown body: its heading, its first sentence, its links.

A full Markdown parser would take longer than the rest of a sync together.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import unquote

MAX_SENTENCE = 300

_FENCE = re.compile(r"[ \t>]*+(?:[-*+] +|\d+[.)] +)?(`{3,}+(?=[^`]*$)|~{3,}+)(.*)")
_HEADING = re.compile(r" {0,3}#{1,6}[ \t\xa0\u3000]+(\S.*)")
_UNDERLINE = re.compile(r" {0,3}(?:={2,}|-{2,})\s*$")
_LIST_ITEM = re.compile(r"\s*+(?:[-*+]|\d{1,9}[.)])\s+")
_CODE_SPAN = re.compile(r"(?<!`)(`{1,8}+)(?!`).{1,2000}?(?<!`)\1(?!`)")
_COMMENT = re.compile(r"<!--.*?(?:-->|$)")
_LINK = re.compile(
    r"\[\[(?P<wiki>[^\[\]\n]{1,500})\]\](?!\()"
    r"|(?<![!\\])\[(?:[^\[\]]|\[[^\[\]]{0,200}\]){0,500}+\]"
    r"\(\s?(?:<(?P<angled>[^<>]{1,1000})>|(?P<bare>(?:[^\s()]|\([^\s()]{0,200}\)){1,1000}+))[^()]{0,300}\)"
    r"|^ {0,3}\[(?!\^)[^\[\]]{1,500}\]:\s+<?(?P<defined>[^\s>]{1,1000})"
)
_PAGE = re.compile(r"\.(?:mdc?|html)$", re.IGNORECASE)
_ATTACHMENT = re.compile(
    r"\.(?:png|jpe?g|gif|svg|webp|avif|pdf|mp[34]|mov|wav|base|canvas)$", re.IGNORECASE
)
# "Date: 2024-01-01" and the like, which open most decision records.
_LABEL = re.compile(
    r"\W*(?:date|status|deciders|authors?|tags|created|updated|supersedes|replaces)[*_]*:",
    re.IGNORECASE,
)


class Line(NamedTuple):
    number: int
    text: str


def prose(body: str, first_line: int) -> list[Line]:
    """The lines outside code blocks and comments."""
    lines = []
    fence, in_comment, in_list, after_blank = "", False, False, True
    was_quoted = False  # whether the last line outside code and comments was in a quotation
    for number, text in enumerate(body.split("\n"), first_line):
        is_quoted = ">" in text and text.lstrip().startswith(">")
        if was_quoted and not is_quoted:  # what was opened in a quotation ends with it
            fence, in_comment = "", False
        if not (fence or in_comment):
            was_quoted = is_quoted
        marker = _FENCE.match(text) if "```" in text or "~~~" in text else None
        if fence:
            if marker and marker[1].startswith(fence) and not marker[2].strip():
                fence = ""
            continue
        if in_comment:
            _, ended, text = text.partition("-->")
            in_comment = not ended
        elif marker:
            fence = marker[1]
            continue
        if "<!--" in text and "<!--" in _CODE_SPAN.sub("", text):
            in_comment = "-->" not in text.rpartition("<!--")[2]
            text = _COMMENT.sub("", text)
        if text.strip():
            is_indented = text.startswith(("    ", "\t"))
            if is_indented and after_blank and not in_list:
                continue
            in_list = bool(_LIST_ITEM.match(text)) or (
                in_list and (text[0] in " \t" or not after_blank)
            )
        after_blank = not text.strip()
        lines.append(Line(number, text))
    return lines


def heading_at(lines: list[Line], index: int) -> str | None:
    text = lines[index].text
    if marked := _HEADING.match(text):
        title = marked[1].rstrip()
        unclosed = title.rstrip("#")
        return unclosed.rstrip() if unclosed.endswith(" ") else title  # "C#" keeps its sign
    starts_block = index == 0 or not lines[index - 1].text.strip()
    underlined = index + 1 < len(lines) and _UNDERLINE.match(lines[index + 1].text)
    if starts_block and underlined and text.strip() and not _LIST_ITEM.match(text):
        return text.strip()
    return None


def first_heading(lines: list[Line]) -> str | None:
    return next(filter(None, (heading_at(lines, index) for index in range(len(lines)))), None)


def first_sentence(lines: list[Line]) -> str:
    paragraph: list[str] = []
    under_status = False
    for index, (_, text) in enumerate(lines):
        heading = heading_at(lines, index)
        if heading:
            under_status = heading.strip("*_: ").lower() == "status"
        is_prose = not (heading or under_status or _LABEL.match(text[:100])) and bool(
            re.search(r"\w", text) and not text.lstrip().startswith(("|", "<", "![", "[!["))
        )
        if paragraph and (not is_prose or _LIST_ITEM.match(text) or len(paragraph) > 20):
            break
        if is_prose:
            item = _LIST_ITEM.match(text)
            paragraph.append(text[item.end() if item else 0 :].strip().lstrip("> "))
    text = " ".join(paragraph)[: MAX_SENTENCE * 4]
    text = re.sub(r"\[([^\[\]]+)\]\([^()]*\)", r"\1", text).replace("**", "")
    end = re.search(r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!\betc)[.!?](?=\s|$)|[。！？]", text)
    sentence = text[: end.end()] if end else text
    return sentence if len(sentence) <= MAX_SENTENCE else sentence[: MAX_SENTENCE - 1] + "…"


def targets(text: str) -> Iterator[str]:
    """What a line links to, outside its code spans: wiki links, and relative links to pages."""
    if "[" not in text:
        return
    for link in _LINK.finditer(_CODE_SPAN.sub("code", text) if "`" in text else text):
        if link["wiki"]:
            target = re.split(r"\\?\||(?<=[^\s#])#(?=.)|^#", link["wiki"])[0].strip()
            # `[[ -f x ]]` is shell, and `[[{{date}}]]` a template.
            if target and not (link["wiki"][0] == " " == link["wiki"][-1] or "{{" in target):
                yield from [] if _ATTACHMENT.search(target) else [target]
            continue
        address = link["angled"] or link["bare"] or link["defined"]
        target = unquote(re.split(r"[#?]", address)[0]).replace("\0", "")
        if _PAGE.search(target) and not re.match(r"[a-zA-Z][\w+.-]*:|//", target):
            yield target


def conflict_line(lines: list[Line]) -> int | None:
    """Where git's markers of an unresolved merge begin."""
    opened = None
    for number, text in lines:
        if text.startswith("<<<<<<< "):
            opened = number
        elif opened and text.startswith(">>>>>>> "):
            return opened
    return None
