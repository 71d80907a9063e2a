"""Learns how a decision record begins: its heading, date and status, and where each one stands."""

import re
from datetime import datetime
from typing import NamedTuple

from jarvis_sync.reading import frontmatter, loose_yaml
from jarvis_sync.reading.status import read_status

_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_HEADING = re.compile(r"(#{1,6}) +(\S.*)")
_DELIMITER_ROW = re.compile(r"\|?[ :|-]*-[ :|-]*\|[ :|-]*")
# "Status: x", "- **Status:** x" and "| Status | x |".
_LABELLED = re.compile(
    r"(?P<before>(?:[-*+>] +)?[*_]*(?P<label>[^\W\d][\w -]{0,24}?)[*_]* ?[:：][*_]*[ \t]+"
    r"|\| *[*_]*(?P<cell>[^\W\d][\w -]{0,24}?):?[*_]* *\| *)"
    r"(?P<value>[^|]*?)(?P<after> *\||  +|\\|<br ?/?>)?"
)
_DATE_LABELS = re.compile(r"(?i)date|created|creation.date|decided|datum|fecha|data")
_STATUS_LABELS = re.compile(r"(?i)\W*status\W*")
_MOST_LINES = 40


class Blanks(NamedTuple):
    """What a new record fills in."""

    number: str
    title: str
    status: str
    replaces: list[tuple[str, str]]  # a verb, such as "Supersedes", and a Markdown link


class Head(NamedTuple):
    """Templates for `str.format`. Records in one style have equal heads."""

    keys: tuple[tuple[str, str], ...]
    lines: tuple[str, ...]

    @property
    def states_status(self) -> bool:
        return any("{status}" in text for text in (*self.lines, *dict(self.keys).values()))

    def filled(self, blanks: Blanks) -> tuple[dict[str, object], str]:
        """The frontmatter, and the opening of the body."""
        today = datetime.now().astimezone().date()
        values = blanks._asdict() | {"short": blanks.number.lstrip("0") or "0", "day": today}
        whole = {"{day}": today, "{short}": int(re.sub(r"\D", "", blanks.number) or 0)}
        keys = {key: whole.get(text, text.format_map(values)) for key, text in self.keys}
        lines = []
        for line in self.lines:
            if "{verb}" in line:
                lines += [line.format(verb=verb, link=link) for verb, link in blanks.replaces]
            else:
                lines.append(line.format_map(values))
        return keys, re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip("\n")


# Michael Nygard's form, as adr-tools writes it.
USUAL = Head(
    (),
    ("# {short}. {title}", "", "Date: {day}", "", "## Status", "", "{status}", "\n{verb} {link}"),
)


def learn(text: str, number: str) -> tuple[Head, str | None]:
    """A record's head with its own values taken out, and its status as it words it."""
    parts = frontmatter.split(text)
    keys, stated = [], None
    for field in parts.fields:
        name, value = field.key.lower(), ", ".join(loose_yaml.texts(field.value))
        if name == "title":
            keys.append((field.key, _title(value, number)))
        elif name == "status":
            keys.append((field.key, "{status}"))
            stated = value
        elif _DATE_LABELS.fullmatch(name) and _DAY.match(value):
            keys.append((field.key, "{day}"))
        elif re.fullmatch(rf"\D*0*{int(number)}", value) and name in ("id", "number", "nav_order"):
            keys.append((field.key, _numbered(value, number)))
    lines, in_body = _body(parts.body, number)
    return Head(tuple(keys), tuple(lines)), stated or in_body


def _body(body: str, number: str) -> tuple[list[str], str | None]:
    source = re.sub(r"(?s)<!--.*?-->", "", body[:20_000]).strip("\n").split("\n")[:_MOST_LINES]
    kept: list[str] = []
    stated = None
    for at, line in enumerate(source):
        below = next((each.strip() for each in source[at + 1 :] if each.strip()), "")
        heading, labelled = _HEADING.match(line), _LABELLED.fullmatch(line)
        if not line.strip():
            kept += [""] if kept and kept[-1] else []
        elif not kept and re.fullmatch("=+", below):
            kept += [_title(line, number), "=" * 10]
        elif not kept and heading and len(heading[1]) == 1:
            kept.append(f"# {_title(heading[2], number)}")
        elif heading and not stated and _is_status(heading[2], below):
            gap = [] if source[at + 1 : at + 2] != [""] else [""]
            return [*kept, _literal(line), *gap, "{status}", "\n{verb} {link}"], below
        elif heading and re.match(r"(?i)meta|info", heading[2]):
            kept.append(_literal(line))
        elif heading:
            break
        elif _DELIMITER_ROW.fullmatch(line) and at:
            rows, in_table = _table_top(source[at - 1], line, below)
            # A header that reads as "| Status | x |" was kept a moment ago.
            is_kept = kept and kept[-1].startswith("|")
            kept += rows if in_table or not is_kept else rows[1:]
            stated = stated or in_table
        elif labelled and (row := _labelled(labelled, may_be_status=not stated)):
            kept.append(row)
            if "{status}" in row:
                stated = labelled["value"]
    return _with_replaced(kept), stated


def _is_status(label: str, value: str) -> bool:
    """In another language, a status is known by its value."""
    is_short = len(value.split()) <= 2 and len(label.split()) == 1
    return bool(_STATUS_LABELS.fullmatch(label) or (is_short and read_status(value)))


def _labelled(found: re.Match[str], *, may_be_status: bool) -> str | None:
    label, value = found["label"] or found["cell"], found["value"]
    if _DATE_LABELS.fullmatch(label) and _DAY.search(value):
        blank = "{day}"
    elif may_be_status and _is_status(label, value):
        blank = "{status}"
    else:
        return None
    if found["cell"] and blank == "{status}" and not read_status(value):
        return None  # the heading of a column
    return f"{_literal(found['before'])}{blank}{' |' if found['cell'] else found['after'] or ''}"


def _table_top(header: str, delimiter: str, first_row: str) -> tuple[list[str], str | None]:
    """The header and the delimiter. With a column of statuses, also the row, and its status."""
    labels, cells = (re.split(r" *\| *", row.strip(" |")) for row in (header, first_row))
    top = [_literal(header), delimiter]
    for label, cell in zip(labels, cells, strict=False):
        if _STATUS_LABELS.fullmatch(label) and read_status(cell):
            blanks = [
                "{status}" if each == label else "{day}" * bool(_DATE_LABELS.search(each))
                for each in labels
            ]
            return [*top, f"| {' | '.join(blanks)} |"], cell
    return top, None


def _with_replaced(lines: list[str]) -> list[str]:
    """Adds a line for what the record replaces, in the form of its status line and under it."""
    for at, line in enumerate(lines):
        before, blank, after = line.partition("{status}")
        if blank and (label := re.search(r"[^\W\d_](?:[\w -]*[^\W_])?", before)):
            is_alone = lines[at + 1 : at + 2] in ([], [""]) and lines[at - 1] == ""
            opening = f"{before[: label.start()]}{{verb}}{before[label.end() :]}"
            if not line.startswith("|") or line.count("|") == 3:
                is_header = lines[at + 1 :] and _DELIMITER_ROW.fullmatch(lines[at + 1])
                at += 2 if is_header else 1
                gap = "\n" if is_alone and opening[:2] not in ("- ", "* ") else ""
                return [*lines[:at], f"{gap}{opening}{{link}}{after}", *lines[at:]]
    return lines


def _title(text: str, number: str) -> str:
    """ "ADR-007: Use Kafka" gives "ADR-{number}: {title}"."""
    found = re.match(rf"[^\d]{{0,30}}?0*{int(number)}(?!\d)[\]).:]*(?: +[-–—:|])? +", text)
    is_label = found and len(re.findall(r"[^\W\d]+ ", found[0])) <= 3
    return f"{_numbered(found[0], number) if found and is_label else ''}{{title}}"


def _numbered(text: str, number: str) -> str:
    before, digits, after = re.split(r"(\d+)", text, maxsplit=1)
    if digits == number:
        # "12" in a heading and in a name of the same width could be either; "0012" is padded.
        blank = "{number}" if digits[0] == "0" else "{short}"
    else:
        blank = f"{{short:0>{len(digits)}}}" if digits[0] == "0" else "{short}"
    return f"{_literal(before)}{blank}{_literal(after)}"


def _literal(text: str) -> str:
    return text.replace("{", "{{").replace("}", "}}")
