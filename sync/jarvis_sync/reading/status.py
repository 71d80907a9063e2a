"""What a phrase such as "⌛ **Superseded** by 0019" says of a record's status."""

import re
from unicodedata import normalize

from jarvis_core.vocabulary import RETIRED
from jarvis_sync.reading.markdown import Line
from jarvis_sync.reading.status_words import STATUS_WORDS, in_english

PARTLY = r"part(?:ly|ially)|in part|(?<!amended-)(?<!extended-)in-part|largely|mostly|substantially"
LOG_DATE = re.compile(r"[\W_]{0,12}\d{4}[-/.]\d\d[-/.]\d\d[\W_]{1,12}(?=\w)")

# Beyond this many characters, a long status is usually about other records.
_OWN_LENGTH = 120
_WORD = re.compile(
    rf"\b(?:{'|'.join(sorted(STATUS_WORDS, key=len, reverse=True))})\b".replace(" ", "[ -]")
)
_LEAD = re.compile(
    r"(?:(?:this|the) (?:adr|decision|record|proposal|rfc|document) |decision (?!\W))?"
    r"(?:(?:is|was|has|been|now|then|later|subsequently|currently|fully|conditionally|still"
    r"|in(?= draft)) )*"
    rf"(?P<partly>(?:{PARTLY}|partial) )?"
)
_IN_PART = re.compile(
    rf"\b(?:{PARTLY}|partial|(?<!as )(?<!as a )parts? of)\b(?! (?:implement|because|due))"
)
# What may follow the word in "Accepted, then superseded by 7", but not in "Deprecated APIs go".
_STANDS_ALONE = re.compile(r"[\W_]*(?:$|\d|(?:by|in favou?r of|adr)\b|(?:on|in|as of) .{0,12}\d)")
# A template's field that was left empty.
_BY_NOTHING = re.compile(
    r"(?i)\b\w+ed by[*_:| ]*+(?:n/?a|none|nothing|tbd|[-–—]++|(?:adr-)?[nx]{3,4})?[*_.| ]*+$"
)
# What follows "Extended by 7" is about record 7.
CHANGED_BY = re.compile(r"(?i)[\W_]*+(?:amended|extended|updated|revised|clarified|refined) by\b")
_STRUCK = re.compile(r"~~.*?~~|<(del|s|strike)>.*?</\1>|<!--.*?-->")
# What may stand before a later line's status, as in "**Update (March 2025):** superseded by 7".
UPDATE = r"(?:updated?|edit|note)\b(?:[ (]*+(?:[a-z]+ )?\d[\w ,./-]{0,20}+\)?)?[*_]*+ ?[:–—-]"
_UPDATE = re.compile(rf"(?i)[\W_]*+{UPDATE}[*_ ]*")
_DATE = re.compile(r"\d{4}[-/.]\d\d[-/.]\d\d")
_AFTERWARDS = re.compile(rf"{_DATE.pattern}|^\W*(?:then|later|now|subsequently) ")


def unstruck(text: str) -> str:
    return _STRUCK.sub(" ", text)


def read_status(text: str) -> str | None:
    """None if the phrase does not begin with a status, or is a template's list of them."""
    if text in STATUS_WORDS:
        return STATUS_WORDS[text]
    text = _plain(re.sub(r"^\[\[([^\[\]|]*)\]\]$", r"\1", text))  # a vault's "[[Draft]]"
    steps = [status for step in re.split(r"→|[-=]>|⇒|➡", text) if (status := _opening(step))]
    if not _opening(text) or _is_a_choice(text):
        return None
    status = steps[-1] if steps else None
    if CHANGED_BY.match(text):
        return status
    # "Accepted, then superseded by 7" is superseded. "Accepted (B was rejected)" is accepted.
    for clause in re.split(r"[,;.—–·|]|\((?!\d)| - | (?:but|and) ", text[:_OWN_LENGTH])[1:]:
        later = _opening(clause, must_stand_alone=True)
        is_news = later in ("superseded", "reversed") or (later and _AFTERWARDS.search(clause))
        if status not in RETIRED and is_news:
            status = later
    return status


def is_bare(text: str) -> bool:
    """Whether a phrase is a status and little else, unlike "Deprecated APIs are still in use"."""
    return _opening(_plain(text), must_stand_alone=True) is not None


def without_update(text: str) -> str:
    """Takes off an opening such as "Update 2025:", if a status follows it."""
    update = _UPDATE.match(text)
    return text[update.end() :] if update and is_bare(text[update.end() :]) else text


def _opening(text: str, *, must_stand_alone: bool = False) -> str | None:
    """The status with which a text begins."""
    text = re.sub(r"^[\W_]+", "", text)
    lead = _LEAD.match(text)
    if not (lead and (word := _WORD.match(text, lead.end()))):
        return None
    if must_stand_alone and not _STANDS_ALONE.match(text, word.end()):
        return None
    status = STATUS_WORDS[word[0].replace("-", " ")]
    sentence = re.split(r"[.;] ", text)[0]
    if status in ("superseded", "reversed") and _IN_PART.search(sentence):
        return "active"
    return "active" if lead["partly"] and status == "rejected" else status


def _is_a_choice(text: str) -> bool:
    return len({_opening(option) for option in re.split(r"[|/,]| or ", text)} - {None}) > 2 and (
        not _DATE.search(text)
    )


def _plain(text: str) -> str:
    """In English and in lower case, without markup, and with a 0 in the place of each link."""
    text = _BY_NOTHING.sub("", text[:500]) if re.search("[:|]", text) else text[:500]
    text = re.sub(r"\[[^\[\]]*\]\([^()]*\)|\[\[.*?\]\]", " 0 ", unstruck(text))
    text = re.sub(r":[a-z_]+:|</?\w[^<>]*>|[*_`]", " ", in_english(normalize("NFKC", text)).lower())
    return " ".join(text.replace("’", "'").split())


def stated_status(section: list[Line]) -> str | None:
    """The first status, unless a later line retires the record. In a dated log, the newest one."""
    logged: list[tuple[str, str]] = []  # each date and its status
    found: list[tuple[str, bool]] = []  # each status, and whether it has a date or a successor
    for _, text in section:
        text = without_update(text) if found else text
        opening_date = LOG_DATE.match(text)
        text, date = text[opening_date.end() if opening_date else 0 :], _DATE.search(text[:60])
        is_entry = not found or opening_date or is_bare(text)
        if is_entry and (status := read_status(text)):
            is_partial = _IN_PART.search(_plain(text)) or "amended" in text.lower()
            logged += [(re.sub(r"\D", "", date[0]), status)] if date and not is_partial else []
            found.append((status, bool(re.search(r"(?i)\b(?:by|on)\b|[\[\d]", _plain(text)))))
    if len(logged) == len(found) > 1:
        return max(reversed(logged), key=lambda entry: entry[0])[1]
    # Without a date or a successor, a later word may be one of a template's choices.
    retiring = [
        status
        for status, has_detail in found[1:]
        if status in ("superseded", "reversed") and (has_detail or len(found) == 2)
    ]
    return next(iter(retiring), found[0][0] if found else None)
