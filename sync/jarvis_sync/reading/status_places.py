"""Finds where a record's body states its status: a section, a label, a table, a badge, a notice."""

import re
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple
from urllib.parse import unquote

from jarvis_core.vocabulary import RETIRED
from jarvis_sync.reading import status
from jarvis_sync.reading.markdown import Block, Line, Page
from jarvis_sync.reading.status_words import LABEL
from jarvis_sync.reading.summary import heading_words

# A status is near the top. These bound the work that a hostile file can cause.
_MOST_LINES = 400
_LONGEST = 2000

_NAME = re.compile(LABEL)
_LABELLED = re.compile(
    rf"(?i)(?:^[\W_]{{0,12}}|[|·•][*_ ]{{0,4}}|\s\*\*)(?:{LABEL})"
    r"(?:[*_ ]{0,4}(?:[:：|]|[-–—] )|\*\*)[*_ ]{0,4}(.*)"
)
_BADGE = re.compile(r"\[?!\[([^\[\]]*+)\]\(([^()]*+)\)(?:\]\([^()]*+\))?")
_SHIELD = re.compile(r"(?i)/badge/(?:adr|status)[-/]([^-/]+)|label=status&message=([^&]+)")
# A table row, a label, a date, a badge or a checkbox never continues the line above it.
_OWN_LINE = re.compile(r"[|~]|[*_]{0,2}\w[\w -]{0,30}[*_]{0,2}[:：]|[*_]{2}|\d{4}-|\[?!\[|\[.\] ")
# A bold word in lower case continues a sentence: "That need is / **obsoleted** by this change".
_STRESSED_WORD = re.compile(r"[*_]{2}[a-z][a-z ]{0,30}[*_]{2}[ ,.]")
_NOTICE = re.compile(
    rf"(?i)(?!\[ \])[\W_]*+(?:(?:{status.UPDATE}|note|warning|important|caution|danger|info"
    r"|update)[\W_]+)?"
    r"(this (?:adr|decision|record|proposal|rfc|document) (?:is|was|has been) .*"
    r"|super[sc]eded by(?: \w|[*_:| ]++(?:\[[^\[\]]*\d|\[\[|\[.*\]\(|http|\D{0,12}\d)).*"
    r"|(?:super[sc]eded|deprecated|obsolete|rejected|withdrawn)[*_]*+(?:[.!\"]|$|[:*]+ this\b).*)"
)
_MARKED_TITLE = re.compile(r"(?i)^[\[(]([a-z]+)[\])]|[\[(]([a-z]+(?: by [^\])]+)?)[\])]$")
_OPTIONS = re.compile(r"(?i)option|alternativ|consider|phase|approach|example")
_SUCCESSION = re.compile(r"super[sc]ede[sd](?: by)?|replace[sd](?: by)?")


class Entry(NamedTuple):
    """A heading, a table row, or a line of a paragraph with the lines that it wraps onto."""

    line: int
    text: str
    block: Block


def entries(page: Page) -> list[Entry]:
    found: list[Entry] = []
    for block in page.blocks:
        if not block.is_text:
            continue
        above = ""
        for number, typed in enumerate(block.text.split("\n"), block.line):
            text = " ".join(typed[:_LONGEST].split())
            if above and _wraps(above, text) and len(found[-1].text) < _LONGEST:
                found[-1] = found[-1]._replace(text=f"{found[-1].text} {text}")
            elif not above and found and _heads_succession(found[-1]):
                found.append(Entry(number, f"{found[-1].text} {text}", block))
            else:
                found.append(Entry(number, text, block))
            above = typed
    return found


def _wraps(above: str, text: str) -> bool:
    if above.rstrip("*_: ").endswith((" by", ",", " and")):
        return True
    if above.endswith(("  ", "\\", "|", "<br>")):
        return False
    if len(above) > 50 and above[-1].islower() and _STRESSED_WORD.match(text):
        return True
    if _OWN_LINE.match(text):
        return False
    return not text[:1].isupper() or (len(above) > 50 and not above.endswith("."))


def _heads_succession(entry: Entry) -> bool:
    return entry.block.kind == "heading" and bool(_SUCCESSION.fullmatch(heading_words(entry.text)))


def places(body: list[Entry]) -> list[list[Line]]:
    """The lines of each place that states a status, in the order of the file."""
    found: list[list[Line]] = []
    sections = 0
    for index, entry in enumerate(body):
        is_heading = entry.block.kind == "heading"
        in_head = sections < 2 and index < _MOST_LINES
        if (is_heading or in_head) and _names_status(body, index):
            # Further down, a low heading gives the status of an option or a phase.
            if not found or (is_heading and entry.block.level <= 2):
                found.append(_section(body[index + 1 : index + _MOST_LINES], is_heading))
            if is_heading:
                break
        elif (in_head or is_heading) and (lines := _labelled(body, index)):
            found += [lines] if in_head or not found else []
        sections += is_heading and not re.match(r"(?i)meta|info|change ?log", entry.text)
    return found or _closing_label(body)


def _names_status(body: list[Entry], index: int) -> bool:
    """A section called "Current state" is mostly about the system, and not about the record."""
    name = heading_words(body[index].text)
    if not _NAME.fullmatch(name):
        return False
    below = body[index + 1].text if index + 1 < len(body) else ""
    return not name.endswith("state") or status.is_bare(below)


def _closing_label(body: list[Entry]) -> list[list[Line]]:
    """A status label further down counts if it is the only one, and is not an option's."""
    found, of_option = [], False
    for index, (_, text, block) in enumerate(body[:_MOST_LINES]):
        if block.kind == "heading":
            of_option = block.level > 2 or bool(_OPTIONS.search(text))
        elif _LABELLED.match(text):
            found.append([] if of_option or block.depth else _labelled(body, index))
    return found if len(found) == 1 and status.stated_status(found[0]) else []


def _section(below: list[Entry], is_heading: bool) -> list[Line]:
    """Under a Status heading, the lines up to the next one. Under a bold word, the next line."""
    own = list(takewhile(lambda entry: entry.block.kind != "heading", below))
    if not own and below and status.read_status(below[0].text):  # "### Accepted"
        own = below[:1]
    lines = []
    for index, entry in enumerate(own if is_heading else own[:1]):
        text = _without_badges(entry.text)
        if re.search(r"\w", text) and not re.match(r"\W{0,6}\[ \]", text):
            lines += _labelled(own, index) or [Line(entry.line, re.sub(r"\[[xX]\] ", "", text))]
    return lines


def _labelled(body: list[Entry], index: int) -> list[Line]:
    number, text, _ = body[index]
    text = re.sub(r"</t[dh]>", "|", _without_badges(text[:500]))
    text = re.sub(r"</?(?:table|tbody|t[rdh]|b|strong)\b[^<>]*>", "", text)
    label = _LABELLED.search(text)
    if label and status.read_status(label[1]):
        return [Line(number, label[1].rstrip("| "))]
    if "|" in text and (column := list(_column(body, index))):
        return column
    if label and text.startswith("|") and not label[1].strip("| "):
        return []
    if label and not label[1].strip("| ") and index + 1 < len(body):
        below = body[index + 1]  # "Status:" alone, with its value on the next line or in a list
        return [Line(below.line, below.text)] if status.read_status(below.text) else []
    is_prose = label and label[0].lower().lstrip("*_ ").startswith("state")
    return [Line(number, label[1].rstrip("| "))] if label and not is_prose else []


def _column(body: list[Entry], index: int) -> Iterator[Line]:
    """The cells under "Status" in a table's header, each after its row's date."""
    names = [heading_words(cell) for cell in body[index].text.split("|")]
    column = next((at for at, name in enumerate(names) if _NAME.fullmatch(name)), None)
    rows = [row for row in body[index + 1 : index + 50] if row.block is body[index].block]
    if column is None or not rows or not re.fullmatch(r"[|:\s-]+", rows[0].text):
        return
    for row in rows[1:]:
        cells = row.text.split("|")
        dates = [cell.strip() for cell in cells if status.LOG_DATE.match(f"{cell} x")][:1]
        if len(rows) == 2 or dates:  # several rows without dates are a list of something else
            yield Line(row.line, " ".join(dates + cells[column : column + 1]).strip())


def _without_badges(text: str) -> str:
    def words(badge: re.Match[str]) -> str:
        shield = _SHIELD.search(badge[2])
        return f"| Status: {unquote(shield[1] or shield[2])} " if shield else f"| {badge[1]} "

    return _BADGE.sub(words, text) if "![" in text else text


def notices(body: list[Entry]) -> list[Line]:
    """Above the first section, what says that the whole record is retired.

    That is a title marked "[Superseded]", or a line such as "> This ADR was replaced by …".
    """
    found, headings = [], 0
    for number, text, block in body[:_MOST_LINES]:
        headings += block.starts_section
        if headings > 1:
            break
        if block.starts_section:
            said = [mark[1] or mark[2] for mark in _MARKED_TITLE.finditer(text[:300])]
        else:
            said = [notice[1]] if (notice := _NOTICE.match(text)) else []
        found += [Line(number, each) for each in said if status.read_status(each) in RETIRED]
    return found
