"""What a record says that it replaces, or is replaced by."""

import re
from collections.abc import Iterable, Iterator
from itertools import zip_longest
from typing import Any, NamedTuple

from jarvis_sync.reading import inline, status
from jarvis_sync.reading.markdown import Line, Page
from jarvis_sync.reading.status_words import in_english

# A quick test in lower case: without one of these, a file cannot say that it replaces another.
REPLACING = re.compile("super[sc]e|repla|empla|deprecate|obsolete|rever[st]|stitu|ersetzt|vervangt")

_LINK = re.compile(r"\[[^\[\]]*+\](?:\([^()]*+\))?")
_NOTHING = re.compile(
    r"(?i)[\s*_:|]*+(?:by[\s*_:|]++)?(?:nothing|none|neither|n/a|no (?!longer))\b"
)
_FULL_STOP = re.compile(r"\.[*_]*+ ++(?=[*_]*+[A-Z])")
_PARTLY = re.compile(
    rf"(?i)\b(?:{status.PARTLY}|partial|(?<!as )(?<!as a )parts? of)\b(?! implement)"
)
# Words after the target that narrow it to one part: "'s retry policy", "(the retry policy only)",
# "option C" or "for the event path".
_ONE_PART = re.compile(
    r"(?i)^\W*['’]s\b|^[^.;]*(?:§|\b(?:only|sections?|portions?|parts?)\b(?! of the))"
    r"|^\W*(?:(?:option|decision|point|item|clause|step|phase|rule)s? +#?(?-i:[A-Z]?\d|[A-Z]\b)"
    r"|for (?!(?:\w+ ){0,2}reasons?\b|good\b|all\b))"
)
# "Supersedes the retry policy in [3](0003-x.md)", but not "the decision in".
_SOMETHING_IN = re.compile(
    r"(?i)[\s*_:]*+(?!(?:the )?(?:earlier |previous |original )?(?:decision|adr|record|\d))"
    r"[^\[\]]{1,200} (?:in|of|from) (?:\[|adr)"
)
# In a section, "**Superseded by 7:** we now …" is a note on the passage beside it.
_ON_A_PASSAGE = re.compile(r"[^*\d]*+\d[^*]*:\*\* +[a-z`]")
# The heading of one of a record's several decisions: "Decision 2: …" or "Decision Record 2: …".
_PART = re.compile(r"(?i)[\W_]*decision(?: record)? #?\d{1,2}\b")
_STATEMENT = re.compile(
    r"(?:^|[.,;(~→>—–]\s*)[\W_]{0,12}"
    r"(?:this (?:adr|decision|record|proposal|rfc) (?:is |was |has been )?(?:now )?[*_]*)?"
    rf"(?P<partly>(?:{status.PARTLY}) )?"
    r"(?P<verb>super[sc]ee?de[sd]|replace[sd]|deprecate[sd]|obsolete[sd]|reverse[sd]|revert(?:s|ed)"
    r"|amend(?:s|ed))(?:\b|(?=_))",
    re.IGNORECASE,
)
_LEAD = re.compile(
    r"(?i)[\s*_:|-]*(?:in[ -]part |partly |partially |parts? of )?(?:on [\d-]{10} )?"
    r"(?:by|with|in favou?r of)?[\s*_:|]*"
)
# A record's number with its series, such as "TEP-0010" or "SHOP-ADR-3", but not "SHA-1".
_CODE = r"(?-i:(?!ADR-\d)(?:[A-Z]+-){0,2}(?:[A-Z]*(?:DR|RFC|EP)-\d{1,14}|[A-Z]+-0\d{1,13}))"
# A number with no "ADR", "#" or padding must stand alone: "3 cron jobs" and "2 May" name no record.
_NUMBERS = re.compile(
    rf"(?i)[\W_]*?(?:({_CODE})\b|(?:adrs?[- ]?#?|#|(?=0\d\d))(\d{{1,14}})\b"
    r"|(\d{1,14})\b(?! +(?!(?:and|on|in|as)\b)\w))"
    r"(?![-/.]\d)(?:\s*(?:,|and|&))?"
)


class Statement(NamedTuple):
    line: int
    relation: str
    inbound: bool  # "superseded by" rather than "supersedes"
    target: str


def statements(
    lines: list[Line], *, in_status: bool, references: dict[str, Any] | None = None
) -> Iterator[Statement]:
    """Lines such as "Supersedes [3](0003-x.md)". Elsewhere than in the status, a line counts
    only if it begins with the verb and goes straight on to its target."""
    for line in lines:
        dated = status.LOG_DATE.match(line.text) if in_status else None
        text = status.unstruck(line.text[dated.end() if dated else 0 :][:2000])
        text = in_english(status.without_update(text)) if in_status else text
        if in_status and not status.CHANGED_BY.match(text):
            found = list(_STATEMENT.finditer(text))
        else:
            found = [match] if (match := _STATEMENT.match(text)) else []
        for match, following in zip_longest(found, found[1:]):
            rest = text[match.end() : following.start() if following else None]
            verb = match["verb"].lower()
            if _NOTHING.match(rest):
                continue
            is_partial = match["partly"] or verb.startswith("amend") or _is_partial(rest, verb)
            if is_partial or (not in_status and verb.endswith("d") and _ON_A_PASSAGE.match(rest)):
                relation = "amends"
            else:
                relation = "reverses" if verb.startswith("rever") else "supersedes"
                if verb.endswith("s"):  # "Superseded. See 7" does name its successor
                    rest = _first_sentence(rest)
            for target in _targets(rest, in_status, references):
                yield Statement(line.number, relation, verb.endswith("d"), target)


def narrowed_to_parts(found: Iterable[Statement], page: Page) -> Iterator[Statement]:
    """Under one of a record's several decisions, "Superseded by 7" leaves the others in force."""
    for statement in found:
        is_partial = statement.inbound and _is_in_a_part(statement.line, page)
        yield statement._replace(relation="amends") if is_partial else statement


def _is_in_a_part(line: int, page: Page) -> bool:
    headings = [block for block in page.blocks if block.starts_section]
    parts = [heading for heading in headings if _PART.match(heading.text)]
    if len(parts) < 2:
        return False
    above = [each for each in headings if each.line <= line and each.level <= parts[0].level]
    return bool(above) and above[-1] in parts


def _first_sentence(text: str) -> str:
    end = _FULL_STOP.search(_LINK.sub(lambda link: "0" * len(link[0]), text))
    return text[: end.start()] if end else text


def _is_partial(rest: str, verb: str) -> bool:
    words = re.sub(r"(?i)\badr[- ]?\d+", "", _LINK.sub("", rest))
    sentence = re.split(r"[.;] ", words)[0]
    names_a_part = _ONE_PART.match(sentence) or _SOMETHING_IN.match(rest)
    return bool(_PARTLY.search(sentence) or (verb.endswith("s") and names_a_part))


def _targets(rest: str, in_status: bool, references: dict[str, Any] | None) -> list[str]:
    lead = _LEAD.match(rest)
    rest = rest[lead.end() if lead else 0 :]
    # Read only to the end of the sentence: "Supersedes [1](a.md). See also [2](b.md)" replaces only
    # record 1.
    clause = re.split(r"(?i)(?<=[)\]])[.;]\s|(?<=[)\]])[,\s]+(?!and\b|adr\b)[^\W\d]", rest)[0]
    linked = [target for _, target in inline.links(clause, references)]
    if linked and (in_status or re.match(r"(?i)(?:adr[- #\d:]*)?\[", rest)):
        return linked
    numbers = []
    if "://" not in rest.partition(" ")[0] or re.match(r"(?i)\[adr[- ]?\d", rest):
        is_marked = in_status or re.match(rf"(?i)\W*(?:adr|0\d|#?\d+\W*$|{_CODE})", rest)
        while is_marked and (numbered := _NUMBERS.match(rest)):
            numbers.append(numbered[1] or numbered[2] or numbered[3])
            rest = rest[numbered.end() :]
    return numbers
