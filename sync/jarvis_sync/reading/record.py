"""Reads a file as a decision record: whether it is one, its status, and its links."""

import re
from functools import lru_cache
from typing import NamedTuple

from jarvis_core.vocabulary import RETIRED
from jarvis_sync.reading import adr, premises, status, status_places, succession
from jarvis_sync.reading.keys import Keys
from jarvis_sync.reading.markdown import Line, Page
from jarvis_sync.reading.status_words import LABEL
from jarvis_sync.reading.succession import Statement

_MAY_STATE_STATUS = re.compile(rf"(?:{LABEL})[*_: \t]*+(?:[:：|*\n-]|$)")
_DECISION_HEADING = re.compile(
    r"(?im)^[#*\d. ]*+(?:decision(?: outcome)?|consequences)[#*: ]*+$|^# *+\W*+adr\b"
)
_RETIRING_WORD = re.compile("super[sc]ede|replaced|deprecated|obsolete|rejected|withdrawn|revers")
_ENGLISH_HEADING = re.compile(
    r"(?i)\b(?:context|decision|consequences|summary|problem|rationale)\b"
)
_ENGLISH_WORDS = frozenset(("the", "and", "to", "of", "is", "we", "with", "for", "use", "not"))


class Record(NamedTuple):
    status: str | None
    unread: Line | None  # a status that was not understood; its text is empty if none was found
    statements: list[Statement]


def read(path: str, keys: Keys, page: Page) -> Record | None:
    """None if the file is no record."""
    if record := _without_premises(path, keys, page):
        record.statements.extend(premises.statements(path, keys, page))
    return record


def _without_premises(path: str, keys: Keys, page: Page) -> Record | None:
    is_numbered, in_folder = adr.number(path) is not None, adr.in_folder(path)
    is_declared = "decision" in (keys.word("type"), keys.word("kind")) or keys.word("type") == "adr"
    in_series = (is_numbered and not adr.has_own_prefix(path)) or adr.among_proposals(path)
    is_expected = in_folder or in_series or is_declared
    # Most files are no records or state no status, and these searches spare them the parser.
    if is_declared and not (in_folder or is_numbered or _may_speak_of_status(page.body)):
        return of_frontmatter(keys)
    if not is_expected and not (
        (keys.text("status") or _may_state_status(page.body))
        and _DECISION_HEADING.search(page.body)
    ):
        return None
    if adr.is_index(path) or (adr.is_template(path) and not is_declared):
        return None

    body = status_places.entries(page)
    places = _in_frontmatter(keys) or _under_other_keys(keys)
    places += filter(None, status_places.places(body))
    notices = status_places.notices(body)
    is_filed = in_folder and (is_numbered or notices or _DECISION_HEADING.search(page.body))
    if not (places or is_filed or is_declared or (in_folder and _is_foreign(page))):
        return None
    places += [[notice] for notice in notices]
    folder = path.split("/")[-2:][0]
    if not places and status.read_status(folder) in RETIRED:  # as in adr/superseded/
        places = [[Line(1, folder)]]
    record = _with_status(places, [Line(entry.line, entry.text) for entry in body], page)
    if not places and (in_folder or is_numbered) and _is_foreign(page):
        return record._replace(unread=Line(page.first_line, ""))
    return record


def of_frontmatter(keys: Keys) -> Record:
    """What the `status` key alone says, which any memory may have."""
    places = _in_frontmatter(keys)
    return _with_status(places, [], Page("")) if places else Record(None, None, [])


def ignored_status(page: Page) -> Line | None:
    """In a file that is no record, a status near the top that would have retired one."""
    if not (_may_state_status(page.body) and _RETIRING_WORD.search(page.body[:4000].lower())):
        return None
    places = status_places.places(status_places.entries(page))
    first = next((place[0] for place in places if place), None)
    if first and status.is_bare(first.text) and status.read_status(first.text) in RETIRED:
        return first
    return None


def _in_frontmatter(keys: Keys) -> list[list[Line]]:
    return [[Line(keys.line("status"), text)]] if (text := keys.text("status")) else []


def _under_other_keys(keys: Keys) -> list[list[Line]]:
    return [
        [Line(line, text)]
        for key in ("state", "adr_status", "decision_status")
        for line, text in keys.items(key)
        if status.read_status(text)
    ]


@lru_cache(maxsize=1)  # `read` and `ignored_status` ask in turn
def _may_state_status(body: str) -> bool:
    """Whether a status label stands near the top."""
    head = body[:4000].lower()
    return "stat" in head and bool(_MAY_STATE_STATUS.search(head))


def _may_speak_of_status(body: str) -> bool:
    """Whether any word in the body could be about a status or a successor."""
    lower = body.lower()
    return not body.isascii() or any(
        word in lower for word in ("status", "estado", "supers", "replace", "deprecated", "amend")
    )


def _with_status(places: list[list[Line]], body: list[Line], page: Page) -> Record:
    """Where two places disagree, one that retires the record is believed."""
    found = [stated for place in places if (stated := status.stated_status(place))]
    stated = next((each for each in found if each in RETIRED), found[0] if found else None)
    in_status = [line for place in places for line in place]
    numbers = {line.number for line in in_status}
    elsewhere = [line for line in body if line.number not in numbers]
    statements = [
        *succession.statements(in_status, in_status=True, references=page.references),
        *succession.narrowed_to_parts(
            succession.statements(elsewhere, in_status=False, references=page.references), page
        ),
    ]
    # "Supersedes 3" alone is all that some records put under their Status heading.
    is_unread = in_status and not stated and not any(each.line in numbers for each in statements)
    return Record(stated, in_status[0] if is_unread else None, statements)


def _is_foreign(page: Page) -> bool:
    """Whether a record is in another language, so that its status may have been overlooked."""
    texts = [block for block in page.blocks[:50] if block.is_text and block.text[:1] != "|"]
    if any(block.kind == "heading" and _ENGLISH_HEADING.search(block.text) for block in texts):
        return False
    words = re.findall(r"[^\W\d_]+", " ".join(block.text[:500] for block in texts).lower())
    return len(texts) > 2 and sum(word in _ENGLISH_WORDS for word in words) * 25 < len(words)
