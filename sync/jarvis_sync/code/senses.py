"""In what sense a line cites a record or names a path. Only the plain sense can be a finding."""

from __future__ import annotations

import re
from collections.abc import Collection
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from jarvis_core.rows.code import Sense

REACH = 200  # how many characters on either side are read

_OVER = r"removed|deleted|dropped|retired|renamed|replaced|moved|migrated|deprecated|gone"
# "Delete `a.py`", "formerly in `a.py`", "moved from `a.py`". What follows "to" is the new name.
_GONE_BEFORE = re.compile(
    r"(?i)\b(?:remov(?:e[sd]?|ing|al of)|delet(?:e[sd]?|ing|ion of)|retir(?:e[sd]?|ing)"
    r"|drop(?:s|ped)?|renam(?:e[sd]?|ing)|replac(?:e[sd]?|ing)|moves?|supersedes|former|the old"
    r"|(?:formerly|previously|used to (?:be|live)|no longer)(?: in| at)?"
    r"|(?:moved?|migrated?|split) (?:from|out of))\b[*_:]*+"
    r"(?:[\s,(*_]++(?:(?:the|all|and|a|old|legacy|files?)\b|`[^`]*+`))*+[\s,(*_`\[]*+$"
)
_GONE_AFTER = re.compile(
    rf"(?i)^\S*(?:\s[\w-]+){{0,2}}?[\s*_(]+(?:(?:is|are|was|were|has|have|been|be|will|now|since)\s)*"
    rf"(?:(?:{_OVER}|no longer exists?)\b|mov(?:es?) (?:in)?to\b)|^\S*\s*(?:→|->)\s*`?[\w.-]+/"
)
_REPLACEMENT = re.compile(r"(?i)super[sc]ed|\bhistorical(?:ly)?\b|\bformerly\b")
_RETIRED_BEFORE = re.compile(
    r"(?i)\b(?:replac(?:e[sd]?|ing)|revers(?:e[sd]?|ing)|retir(?:e[sd]?|ing)|deprecate[sd]|rejected"
    r"|obsolete[sd]?|unlike|instead of|was|before|pre|(?:removed|dropped) (?:by|in|when))"
    r"[\s(\[:-]+(?:the\s)?(?:[\w./]*/)?$"
)
_RETIRED_AFTER = re.compile(
    r"(?i)^\S*[\s(,]+(?:(?:is|was|now|since|which|has|been)\s)*"
    r"(?:deprecated|retired|reversed|rejected|replaced|obsolete|withdrawn|era)\b"
)
# "billing-api ADR-3", "acme/billing#12, ADR-3" or "upstream's ADR-3".
_OWNER = re.compile(
    r"(?:(?<![\w./-])`?(?P<name>(?:[\w-]+/)?[a-z][a-z0-9]+(?:-[a-z0-9]+)+)`?(?:#\d+ ?[/,]?)?"
    r"|(?P<word>[\w-]+)`? repo(?:sitory)?|\b[Uu]pstream)(?:['’]s)? \[?$"
)
_OWNER_AFTER = re.compile(
    r"^\S* \(?(?:upstream\b|(?:in|of|from) (?:the )?`?(?P<word>[\w/-]+)`? repo(?:sitory)?\b)"
)
_COMPOUND_WORD = re.compile(
    r"^(?:re|pre|post|per|non|sub|co|un|self|well|full|long|best)-"
    r"|-(?:up|in|out|on|off|wide|level|purpose|only|specific|\w+(?:ed|ent))$"
)
_ADDRESS_BEFORE = re.compile(r"https?://\S*$")
_ADDRESS_AFTER = re.compile(r"^[^\]\[]{0,100}\]\((https?://[^\s)]*)")
_PLANNED = re.compile(r"(?i)\b(?:planned|future|forthcoming|upcoming|reserved)[\s(\[]+$")
# The end of a range, as in "ADR-3 through ADR-40", is a bound and need not be a record.
_RANGE = re.compile(r"(?i)\b[a-z]+[- ]?\d+(?: through | thru |\.{2,3}|…|–)$")
_TEST = re.compile(r"(?i:(?:^|[/_.-])(?:tests?|specs?|e2e)[/_.-])|[a-z]Tests?\.")
_SAMPLE = re.compile(r"(?i)(?:^|/)_*(?:fixtures?|testdata|test[-_]data|golden)_*/")
_TEST_TITLE = re.compile(r"""^\s*(?:(?:it|test|describe|context|t\.Run)\b[\w.]*[( ]|\"\"\")""")
_COMMENT = re.compile(r"^\s*(?:#|//|/?\*|--)")


def says_it_is_gone(before: str, after: str) -> bool:
    """Whether the words around a path tell of its removal, so that it need not exist."""
    return bool(_GONE_BEFORE.search(before[-REACH:]) or _GONE_AFTER.match(after[:REACH]))


def of_citation(path: str, before: str, rest: str, own_names: Collection[str]) -> Sense:
    """`rest` is the line from the citation on. `own_names` are what this repository is called."""
    rest = re.sub(r"^([A-Za-z]+) #?(?=\d)", r"\1-", rest)  # so that the citation is one word
    if _is_foreign(before, rest, own_names):
        return "foreign"
    is_sample = _SAMPLE.search(path) or (_TEST.search(path) and _is_data(before))
    if is_sample or _PLANNED.search(before) or _RANGE.search(before[-40:]):
        return "example"
    is_past = _RETIRED_BEFORE.search(before) or _RETIRED_AFTER.match(rest)
    return "past" if is_past or _REPLACEMENT.search(before + rest) else "plain"


def _is_foreign(before: str, rest: str, own_names: Collection[str]) -> bool:
    if address := _ADDRESS_BEFORE.search(before) or _ADDRESS_AFTER.match(rest):
        return not any(part in own_names for part in re.split(r"[/.]", address[0].lower()))
    if not (owner := _OWNER.search(before[-80:]) or _OWNER_AFTER.match(rest)):
        return False
    name = owner.groupdict().get("name") or owner["word"] or ""
    is_own = name.lower().rpartition("/")[2] in (*own_names, "this", "our", "the", "same")
    return not (is_own or _COMPOUND_WORD.search(name))


def _is_data(before: str) -> bool:
    """Whether a test has this in a string, other than its own title."""
    if _COMMENT.match(before) or _TEST_TITLE.match(before):
        return False
    code = re.sub(r"""(["'`])(?:\\.|(?!\1)[^\\])*\1""", "", before)
    opening = re.search(r"""["`]|(?<![a-z])'|\s(?:#|//)""", code)
    return bool(opening and opening[0] in "\"'`")
