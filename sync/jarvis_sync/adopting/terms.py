"""Reads what follows a ban's object: a flag, a branch, a person's consent, or some other term.

A ban with any other term, such as "against production", is dropped. A guard cannot check that term,
and would stop too much.
"""

import re

from jarvis_sync.adopting.phrases import ASIDE, NOUN, OR, Ban
from jarvis_sync.adopting.wording import SPAN, Masked

# Words that change nothing about what is forbidden.
IDLE = (
    r"(?:,? (?:directly|manually|by hand|yourself|ever|here|at all|anywhere|locally|alone|either"
    r"|in your responses?"
    r"|in (?:this|the) (?:repo|repository|project|codebase|monorepo|workspace)"
    r"|(?:under|in|for|on) any (?:circumstances?|reason|environment|branch|directory)"
    r"|to (?:skip|bypass|get (?:a?round|past)) [\w -]{1,30}?(?:hooks?|checks?))\b|\))*"
)
CONSENT = re.compile(
    r"(?i)\b(?:unless|without|until|except (?:when|if|with|on)|only (?:if|when|with|after))\b"
    r"[^.;—]{0,60}?\b(?:ask\w*|approv\w+|permi(?:ssion|t\w*)|consent|confirm\w*|told|tells?|says?"
    r"|instruct\w+|request\w*|authori[sz]\w+|explicit\w*|sign-?off|go-ahead|directed|pr|review)\b"
    r"|\b(?:automatically|proactively|unprompted|on your own)(?=[.;,!]| —|$)"
    r"|\b(?:requires?|needs?) (?:[\w'-]+ ){0,4}(?:approval|permission|consent)\b"
)
CONDITION = re.compile(
    r"(?i)\b(?:unless|without|until|except|if|when|whenever|while|during|before|after|once|only"
    r"|against|in|inside|within|outside|on|for|from|with|as|at|to)\b"
)

_RARELY_RIGHT = re.compile(r"git push (?:--force|-f)$|--no-verify|git reset --hard$")
_WITH = re.compile(rf"(?i) (?:with|using|on|to) (?:the )?({SPAN}(?:{OR}{SPAN})*){NOUN}")
_USUAL = {"main", "master", "develop", "trunk"}
_BRANCH = rf"(?:(?:main|master|develop|trunk|dev|production|staging|release)\b(?!-)|{SPAN})"
_BRANCHES = re.compile(
    rf"(?i)(?: directly| straight| while)?(?: (?P<how>to|on|onto|into))? (?:the )?(?:protected )?"
    rf"(?P<names>{_BRANCH}(?:(?:{OR}| and ){_BRANCH})*)(?P<noun> branch(?:es)?)?"
)
_CLAUSE_END = re.compile(
    r"(?i)[.!;:](?!\w)| ?[—–→]| -+ |,? (?:because|since|as (?:it|they|this|that|these)|so)\b"
    r"|, (?:which|as|it|they)\b|,? (?:not )?even (?:if|when|for|with)\b"
    r"|(?:,| and| but|, and|, but) (?:instead,? |always |just |only )?"
    r"(?:use|run|edit|regenerate|prefer|open|create|go through|never|do not|don't)\b"
)


def applied(masked: Masked, bans: list[Ban], rest: str) -> list[Ban]:
    """The bans, narrowed or dropped according to the rest of their clause."""
    if not bans:
        return []
    *first, last = bans
    joined = _WITH.match(rest) if last.act != "edit" else None
    if joined and (pairs := _with_flags(last.codes, masked.spans(joined[1]))):
        last, rest = last._replace(codes=pairs, is_prose=False), rest[joined.end() :]
    if (named := _BRANCHES.match(rest)) and (branches := _branches(masked, named, last)):
        may_be_remote = not (named["noun"] or _USUAL & set(branches))

        def tied(ban: Ban) -> Ban:
            return ban._replace(branches=branches, may_be_remote=may_be_remote)

        first = [tied(ban) if ban.is_prose else ban for ban in first]
        last, rest = tied(last), rest[named.end() :]

    idle, rest = _split(IDLE, rest)
    if not CONDITION.match(rest, len(" (")):
        rest = _split(f"{ASIDE}?{IDLE}", rest)[1]
    terms = _CLAUSE_END.split(rest, maxsplit=1)[0]
    bans = [ban._replace(words=ban.words + idle) for ban in (*first, last)]
    if CONSENT.match(terms.lstrip(" ,(")) or re.match(r"(?i)\W*(?:unless|except)\b", terms):
        return [ban._replace(needs_consent=True) for ban in bans]
    # "… or cut a tag" forbids something more, and leaves what came before as it is.
    is_more = re.match(OR, terms) and not CONDITION.search(CONSENT.split(terms)[0])
    if is_more and CONSENT.search(terms):
        return [ban._replace(needs_consent=True) for ban in bans]
    return bans if is_more or not re.search(rf"\w|{SPAN}", terms) else in_some_cases(bans)


def in_some_cases(bans: list[Ban]) -> list[Ban]:
    """Of bans that hold only sometimes, those on a rarely needed command are kept, and ask."""
    rare = (ban._replace(codes=list(filter(_RARELY_RIGHT.search, ban.codes))) for ban in bans)
    return [ban._replace(needs_consent=True) for ban in rare if ban.codes]


def _split(pattern: str, text: str) -> tuple[str, str]:
    end = found.end() if (found := re.match(pattern, text, re.IGNORECASE)) else 0
    return text[:end], text[end:]


def _with_flags(named: list[str], joined: list[str]) -> list[str]:
    """For "`git push` with `--force`", and for "`--force` with `git push`"."""
    for commands, flags in ((named, joined), (joined, named)):
        if all(code.startswith("-") for code in flags):
            return [f"{command} {flag}" for command in commands for flag in flags]
    return []


def _branches(masked: Masked, named: re.Match[str], ban: Ban) -> tuple[str, ...]:
    """Nothing if the ban is not on what happens to them, as in "rebase on main"."""
    names = [
        (masked.spans(name) or [name.lower()])[0].removeprefix("origin/")
        for name in re.split(rf"{OR}| and ", named["names"])
    ]
    updates = all(re.match(r"git (?:push|commit)\b|--no-verify", code) for code in ban.codes)
    is_place = named["how"] == "on" and not any("rebase" in code for code in ban.codes)
    fits = (updates and (named["how"] or "push" in ban.codes[0])) or is_place
    are_names = all(re.fullmatch(r"[\w*][\w./*-]*", name) for name in names)
    return tuple(names) if fits and are_names else ()
