"""Decision records: their number, their status, and what they say replaced what."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import NamedTuple

from jarvis_sync.reading import markdown
from jarvis_sync.reading.markdown import Line

FOLDERS = ("adr", "adrs", "decisions")

STATUS_WORDS = {
    **dict.fromkeys(("proposed", "draft", "pending", "on hold"), "proposed"),
    **dict.fromkeys(("active", "accepted", "approved", "implemented", "amended"), "active"),
    **dict.fromkeys(
        ("superseded", "superceded", "superseeded", "replaced", "deprecated", "obsolete"),
        "superseded",
    ),
    **dict.fromkeys(("reversed", "reverted"), "reversed"),
    **dict.fromkeys(("rejected", "declined", "withdrawn", "not accepted"), "rejected"),
}

_STATUS_WORD = re.compile(rf"\b(?:{'|'.join(STATUS_WORDS)})\b".replace(" ", "[ -]"))
_PARTLY = re.compile(r"(?i)\b(?:part(?:ly|ial|ially)|in part|(?<!as )(?<!as a )parts? of)\b")
# A template's field that was left empty.
_BY_NOTHING = re.compile(r"(?i)\b\w+ed by[*_: ]*+(?:n/?a|none|nothing|tbd|[-–—]++)?[*_. ]*+$")
_LOG_DATE = re.compile(r"[\W_]{0,12}\d{4}-\d\d-\d\d[\W_]{1,12}(?=\w)")
_LINK = re.compile(r"\[[^\[\]]*+\](?:\([^()]*+\))?")
_STATUS_LABEL = re.compile(r"(?i)(?:^[\W_]{0,12}|[|·][*_ ]{0,4})status[*_ ]{0,4}[:|][*_ ]{0,4}(.*)")
_STATEMENT = re.compile(
    r"(?:^|[.,;(~→>]\s*)[\W_]{0,12}(?:this (?:adr|decision|record) (?:is |was |has been )?)?"
    r"(?P<partly>partly |partially |in part )?"
    r"(?P<verb>super[sc]ee?de[sd]|replace[sd]|deprecate[sd]|reverse[sd]|revert(?:s|ed)"
    r"|amend(?:s|ed))(?:\b|(?=_))",
    re.IGNORECASE,
)
# A number with no "ADR", "#" or padding must stand alone: "3 cron jobs" and "2 May" name no record.
_NUMBERS = re.compile(
    r"(?i)[\W_]*?(?:(?:adrs?[- ]?#?|#|(?=0\d\d))(\d{1,14})\b"
    r"|(\d{1,14})\b(?! +(?!(?:and|on|in|as)\b)\w))"
    r"(?![-/.]\d)(?:\s*(?:,|and|&))?"
)


class Statement(NamedTuple):
    line: int
    relation: str
    inbound: bool  # "superseded by" rather than "supersedes"
    target: str


def number(path: str) -> str | None:
    numbered = re.match(r"(?:adr[-_ ]?)?(\d{1,14})(?!\d)", path.rpartition("/")[2], re.IGNORECASE)
    return numbered[1] if numbered else None


def in_folder(path: str) -> bool:
    return any(part.lower() in FOLDERS for part in PurePosixPath(path).parts[:-1])


def read_status(text: str) -> str | None:
    """The status that a phrase such as "⌛ **Superseded** by 0019" means."""
    text = _plain(text)
    opening = _STATUS_WORD.match(text)
    # "Accepted, then superseded by 7" is superseded. "Accepted (B was rejected)" is accepted.
    later = re.search(
        r"[,;.(→>] ?(?:then |later |now )?(super[sc]ee?ded|replaced|reverted) by\b", text
    )
    word = opening and (later[1] if later else opening[0].replace("-", " "))
    status = STATUS_WORDS[word] if word else None
    if (
        _PARTLY.search(text)
        and _STATUS_WORD.search(text)
        and status not in ("proposed", "rejected")
    ):
        return "active"
    return status


def _plain(text: str) -> str:
    text = _BY_NOTHING.sub("", text[:500]) if ":" in text else text[:500]
    text = re.sub(r"~~.*?~~|\[[^\[\]]*\]\([^()]*\)|\[\[.*?\]\]", " ", text).lower()
    return re.sub(r"^[\W_]+|_", " ", text).strip()


def status_lines(lines: list[Line]) -> list[Line]:
    """Where the body states its status: under a Status heading, or after a label near the top."""
    sections = 0
    for index, line in enumerate(lines):
        heading = markdown.heading_at(lines, index)
        if heading and re.fullmatch(r"[\W\d_]*status[\W_]*", heading[:50], re.IGNORECASE):
            section = []
            for below in range(index + 1, len(lines)):
                if markdown.heading_at(lines, below):
                    break
                text = lines[below].text
                is_empty_box = re.match(r"\W{0,6}\[ \]", text)
                if re.search(r"\w", text) and not is_empty_box:
                    section.append(Line(lines[below].number, re.sub(r"\[[xX]\] ", "", text)))
            return section
        if sections < 2 and (label := _STATUS_LABEL.search(line.text[:500])):
            cells = [cell.strip("*_ ").lower() for cell in line.text.split("|")]
            if "status" in cells and not read_status(label[1]) and index + 2 < len(lines):
                row = lines[index + 2]  # "Status" is the heading of a table's column
                return [Line(row.number, "".join(row.text.split("|")[cells.index("status") :][:1]))]
            return [Line(line.number, label[1].rstrip("| "))]
        sections += bool(heading) and not re.match(r"meta|info", heading or "", re.IGNORECASE)
    return []


def stated_status(section: list[Line]) -> str | None:
    """The first status, unless a later line retires the record. In a dated log, the newest one."""
    entries = [
        (dated[0], line.text[dated.end() :])
        for line in section
        if (dated := _LOG_DATE.match(line.text))
    ]
    entries.sort(key=lambda entry: re.sub(r"\D", "", entry[0]))
    if logged := [status for _, text in entries if (status := read_status(text))]:
        return logged[-1]
    found = [(status, line) for line in section if (status := read_status(line.text))]
    for status, line in found[1:]:
        is_statement = re.match(r"\w+\W*(?:$|\d|(?:by|on|in)\b)", _plain(line.text))
        if (
            status in ("superseded", "reversed")
            and is_statement
            and re.search(r"(?i)\b(?:by|on)\b|[\[\d]", line.text)
        ):
            return status
    return found[0][0] if found else None


def statements(lines: list[Line], *, in_status: bool) -> Iterator[Statement]:
    """Lines such as "Supersedes [3](0003-x.md)". Elsewhere than in the status, a line counts
    only if it begins with the verb and goes straight on to its target."""
    for line in lines:
        dated = _LOG_DATE.match(line.text)
        text = line.text[dated.end() if dated and in_status else 0 :][:2000]
        found = list(_STATEMENT.finditer(text)) if in_status else [_STATEMENT.match(text)]
        for match, following in zip(found, [*found[1:], None], strict=False):
            if not match:
                continue
            rest = text[match.end() : following.start() if following else None]
            verb = match["verb"].lower()
            partly = match["partly"] or _PARTLY.search(_LINK.sub("", rest))
            if partly or verb.startswith("amend"):
                relation = "amends"
            else:
                relation = "reverses" if verb.startswith("rever") else "supersedes"
            for target in _targets(rest, in_status):
                yield Statement(line.number, relation, verb.endswith("d"), target)


def _targets(rest: str, in_status: bool) -> list[str]:
    lead = re.match(
        r"(?i)[\s*_:|-]*(?:in part |partly |partially |parts? of )?(?:by|with)?[\s*_:|]*", rest
    )
    rest = rest[lead.end() if lead else 0 :]
    # Read only to the end of the sentence: "Supersedes [1](a.md). See also [2](b.md)" replaces only
    # record 1.
    clause = re.split(r"(?i)(?<=[)\]])[.;]\s|(?<=[)\]])[,\s]+(?!and\b|adr\b)[^\W\d]", rest)[0]
    linked = list(markdown.targets(clause))
    if linked and (in_status or re.match(r"(?i)(?:adr[- #\d:]*)?\[", rest)):
        return linked
    numbers = []
    if "://" not in rest.partition(" ")[0]:
        is_marked = in_status or re.match(r"(?i)\W*(?:adr|0\d|#?\d+\W*$)", rest)
        while is_marked and (numbered := _NUMBERS.match(rest)):
            numbers.append(numbered[1] or numbered[2])
            rest = rest[numbered.end() :]
    return numbers
