"""The records that a record says it rests on, in a line such as "Builds on: ADR-3, ADR-5".

A wrong premise would make a sound record stale, so a doubtful one stays a mention.
"""

import re
from collections.abc import Iterator
from itertools import takewhile

from jarvis_sync.reading import adr, inline
from jarvis_sync.reading.keys import Keys
from jarvis_sync.reading.markdown import Block, Line, Page
from jarvis_sync.reading.succession import Statement
from jarvis_sync.reading.summary import heading_words

# A quick test in lower case: without one of these, a body states no premise.
_MAY_STATE = re.compile(r"buil[dt]s? (?:up)?on|(?:depend|rest)s? (?:up)?on|requires|extends")

_KEYS = ("builds_on", "requires", "extends")  # `depends_on` and `rests_on` are relations already
_VERB = r"(?:builds|built|depends|rests)[ -](?:up)?on|requires|extends"
# A label opens a line, a cell, a sentence or a field. "Builds on / refines:" is one.
_LABEL = re.compile(
    r"(?im)(?:^[^\w\n~]{0,12}|[|·•][ ]?|[.;] |\s(?=\*\*))[*_]{0,3}"
    rf"(?:this (?:adr|decision|record|proposal|rfc) )?(?:{_VERB})(?: ?/ ?[a-z]+)?(?![^\W_])"
    r"(?P<colon>[*_ ]{0,4}[:：|]|\*\*)?[*_ ]{0,4}"
)
_NEXT_FIELD = re.compile(r"\n(?:\||[*_]{0,2}[^\W\d][\w ,/-]{0,30}[*_]{0,2}[:：])|\||[·•]")
_RELATED = re.compile(r"(?i)[\W_]*(?:relate[sd]|see also)\b")
# These sections count as header. Under "Related", people also list what merely gave them the idea.
_HEADER = re.compile(r"status|meta(?:data)?|dependencies")
_LINK = re.compile(r"\[\[[^\[\]]++\]\]|\[[^\[\]]*+\](?:\([^()]*+\)|\[[^\[\]]*+\])?")
_ASIDE = re.compile(r"\([^()]*+\)|~~.*?~~|<!--.*?-->", re.DOTALL)
_END = re.compile(r"\.(?:\s|$)|\s[—–-]{1,2}\s|—|\(")
_ITEM = re.compile(r"(?:^|[,;/&+]|\band\b|<br ?/?>)((?:(?![,;/&+]|\band\b|<br).)*)", re.DOTALL)
_ANY_RECORD = re.compile(r"\0+|(?i:\badr)[- ]?\d+|\b0\d\d+")
_NUMBER = re.compile(
    r"(?:(?i:adrs?[-\s]?#?)|(?P<series>[A-Z]{2,12}(?:-[A-Z]{2,12}){0,2})[- ]|(?=0\d\d))"
    r"(?P<number>\d{1,14})\b(?![-.]\d)"
)
_NUMBERS_ALONE = re.compile(r"\d{1,5}(?:(?:, ?| and )\d{1,5})*\.?\s*")
_NOTHING = re.compile(r"(?i)[\W_]*(?:none|nothing|no|not|n/a|tbd)\b")
_MOST_BLOCKS, _LONGEST = 2000, 4000  # these bound the work that a hostile file can cause


def statements(path: str, keys: Keys, page: Page) -> list[Statement]:
    stated = [(Line(*item), True) for key in _KEYS for item in keys.items(key)]
    own_name = path
    if _MAY_STATE.search(page.body.lower().replace("-", " ")):
        stated += _in_header([block for block in page.blocks[:_MOST_BLOCKS] if block.is_text])
        own_name += "".join(block.text for block in page.blocks[:1])
    return [
        Statement(line, "rests_on", False, target)
        for value, is_field in stated
        for line, target in _targets(value, is_field, own_name.upper(), page)
    ]


def _in_header(blocks: list[Block]) -> Iterator[tuple[Line, bool]]:
    """What follows each label, and whether the label is a field's rather than a sentence's verb."""
    in_header, headings = True, 0
    for index, block in enumerate(blocks):
        if block.kind == "heading":
            name, headings = heading_words(block.text), headings + 1
            is_title = headings == 1 and (block.level == 1 or index == 0)
            in_header = is_title or bool(_HEADER.fullmatch(name))
            if re.fullmatch(_VERB, name):
                below = takewhile(lambda each: each.kind != "heading", blocks[index + 1 :])
                yield from ((_unlabelled(each), False) for each in below)
        elif in_header:
            yield from _labelled(block, blocks, index)


def _labelled(block: Block, blocks: list[Block], index: int) -> Iterator[tuple[Line, bool]]:
    text = block.text[:_LONGEST]
    for label in _LABEL.finditer(_masked(text)):
        line = block.line + text.count("\n", 0, label.end())
        row, _, rows_below = text[text.rfind("\n", 0, label.end()) + 1 :].partition("\n")
        if _RELATED.match(row) and not label["colon"]:
            continue
        if re.match(r"[|:\s-]*-\|?[|:\s-]*\n", rows_below) and row.strip("| ").count("|") > 1:
            yield from _column(text[: label.start() + 1].rpartition("\n")[2], rows_below, line)
        elif value := text[label.end() :].rstrip():
            yield Line(line, value), bool(label["colon"])
        else:
            below = takewhile(lambda each: each.depth > block.depth, blocks[index + 1 :])
            yield from ((_unlabelled(each), False) for each in below)


def _column(before: str, rows_below: str, line: int) -> Iterator[tuple[Line, bool]]:
    """The cell under a table's header. A table of several rows is about something else."""
    rows, column = rows_below.split("\n")[1:], before.count("|")
    if len(rows) == 1:
        yield Line(line + 2, "".join(rows[0].split("|")[column : column + 1]).strip()), True


def _unlabelled(item: Block) -> Line:
    """An item of a list, without an opening such as "Storage:"."""
    text = item.text[:_LONGEST]
    opening = re.match(r"[^:\[\n\d]{1,60}:[*_ ]+", text)
    is_label = opening and not _RELATED.match(text)
    return Line(item.line, text[opening.end() :] if opening and is_label else text)


def _masked(text: str) -> str:
    """The text at its own length, with NULs in the place of links and tabs in that of asides."""
    text = _LINK.sub(lambda link: "\0" * len(link[0]), text)
    for _ in range(3):  # an aside may have asides
        text = _ASIDE.sub(lambda aside: "\t" * len(aside[0]), text)
    return text


def _targets(value: Line, is_field: bool, own_name: str, page: Page) -> Iterator[Line]:
    """The records that open the items of a list, up to where it begins to say something else."""
    text = value.text
    listed = _END.split(_NEXT_FIELD.split(_masked(text))[0])[0]
    if is_field and _NUMBERS_ALONE.fullmatch(listed):
        yield from (Line(value.number, number) for number in re.findall(r"\d+", listed))
        return
    if _NOTHING.match(listed):
        return
    has_begun = is_field
    for item in _ITEM.finditer(listed):
        if not (words := item[1].lstrip("*_` \t\n")):
            continue
        start = item.end() - len(words)
        if target := _record_at(text[start:], own_name, page):
            has_begun = True
            yield Line(value.number + text.count("\n", 0, start), target)
        elif not has_begun or item[0].startswith(";"):
            return
        # In "ADR-3, unlike ADR-4 and ADR-5", the last belongs to another statement.
        if any(other.start() > len("ADR ") for other in _ANY_RECORD.finditer(words)):
            return


def _record_at(text: str, own_name: str, page: Page) -> str | None:
    """The record with which a text begins. `own_name` shows which series is the project's own."""
    if link := _LINK.match(re.sub(r"(?i)^adr[-\s](?=\[)", "", text)):
        for _, target in inline.links(link[0], page.references):
            is_beside = "/" not in target.removeprefix("./") and not adr.is_index(target)
            return target if link[0].startswith("[[") or adr.number(target) or is_beside else None
        if re.search(r"\][(\[]", link[0]) or link[0][1:-1].upper() in page.references:
            return None  # a web address may be another repository's
        text = text[1:]
    if not (numbered := _NUMBER.match(text)):
        return None
    if series := numbered["series"]:
        return f"{series}-{numbered['number']}" if series in own_name else None
    return numbered["number"]
