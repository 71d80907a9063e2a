"""Tells a sentence that lays down a rule from one that describes something. English only."""

import re
from collections.abc import Iterator

CODE_SPAN = re.compile(r"(?<!`)(`++)(?!`)(.{1,1000}?)(?<!`)\1(?!`)", re.DOTALL)
# In masked text, each code span is one character of this range, so that no pattern looks inside.
SPAN = "[\ue000-\uf8ff]"
LONGEST = 1500  # characters that are read of a sentence; some patterns are quadratic
_FIRST_SPAN, _MOST_SPANS = 0xE000, 0x1900

_WHO = r"(?:you|we|claude|(?:(?:the|an?|all) )?(?:ai |coding )?(?:agents?|assistants?|ai))"
_BAN = re.compile(
    rf"(?i)\b(?:(?:{_WHO} )?(?P<modal>(?:must|should|shall|may) never"
    r"|(?:must|shall|may) not|mustn't|(?:are|is) (?:not allowed|not permitted|forbidden|never) to"
    r"|^(?:absolutely |strictly )?(?:forbidden|prohibited|banned)(?: (?:git )?commands)?(?=:))"
    r"|(?:under no circumstances|on no account),?(?: (?:should|may|must) (?:you|we))?"
    r"|never|do not|don'?t)\b(?:,? ever\b,?)?:? *"
)
_CLAUSE_START = re.compile(
    r"(?i)(?:^[\W\d_]*|[:;,(—–→!\]][\W_]*| -+ +|[^\w\s'\"`\ue000-\uf8ff] +)"
    r"(?:(?:so|please|also|and|but|then|just|absolutely|important|critical),? +)*$"
)
EMPHASIS = re.compile(r"(?i)^\W*(?:important|critical|note|warning|caution):")
_ORDER = re.compile(
    r"(?i)(?:^[\W\d_]*|[:;,] +)(?:always|only|please|use|run|keep|put|write|add|make|prefer|edit"
    r"|call|create|follow|check|ask|change|fix|regenerate|update|leave|treat|store|pass|go)\b"
)
# After these, "never" describes: "never lowers a score", "never from the cache".
_NO_VERB = re.compile(
    r"(?i)(?:\w+(?<![sue])s|\w+es|\w+(?<!e)ed|\w+(?<!r)ing|an?|the|in|on|at|by|to|as|for|from|via"
    r"|with|both|been|seen|written|shown|sent|built|\w+(?<!op)en|have|exist|need|know|mind)\b"
    r"(?<!embed)(?<!shorten)(?<!weaken)(?<!widen)(?<!loosen)(?<!alias)|\W|$"
)
_REQUIREMENT = re.compile(
    r"(?i)(?<!why )(?<!that )(?<!what )\bmust\b(?! have been|-)|\b(?:should|shall) never\b"
    r"|(?:\b(?:is|are) (?:strictly |always )?|[—:] *)"
    r"(?:forbidden|prohibited|banned|off.limits|(?:not|never) (?:allowed|permitted))\b(?!-)"
    r"|^[\W\d_]*(?:[\w ]{1,30}: +)?(?:always (?!\w+(?:ed|[^s]s)\b)\w"
    r"|ask (?:(?:\w+ ){0,2}before\b|first: \w))"
    r"|^[\W\d_]*no [^.]{1,60}(?:[—;,(]| -)\W*(?:always )?use\b"
)
# It only says that rules follow.
_ANNOUNCING = re.compile(
    r"(?i)\bmust (?:follow|obey) (?:all )?(?:these|the following) (?:rules|guidelines)\W*$"
)
_SENTENCE_END = re.compile(
    r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!\bcf)(?<!\.\.)(?<! )[.!?][)\"”]?\s+(?![a-z]{2,}\)|\()"
    r"|\n(?=[\W_]{0,4}(?:N(?i:ever)|D(?i:o not|on't)|A(?i:lways))\b)"
)

_ACT = r"(?:do|run|use|execute|edit|modify|touch|change|hand-edit)(?: (?:or|/) \w+)?"
_FORBIDDING = re.compile(
    r"(?i)(?:(?:absolute|hard|strict|critical|important|common|the|key|explicit)(?:ly)? )*(?:"
    r"(?:(?:things|what|files|paths|commands|actions)(?: that)? )?"
    rf"(?:{_WHO} )?(?:(?:must|should|may) )?(?:to )?(?:never|not|do not|don'?ts?|do nots|nevers)"
    rf"(?: ever)?(?: to)?(?: (?:manually|directly))?(?: (?P<act>{_ACT}))?"
    r"(?: (?:any of )?(?:this|that|these|the following)(?: \w+)?)?(?: (?:list|rules))?"
    r"(?: (?:auto-?)?generated (?:files|code))?"
    r"(?: (?:by hand|directly|manually))?"
    r"|(?:(?:the following|these) \w+ (?:are|is) (?:strictly )?|\w+ )?"
    r"(?:forbidden|prohibited|banned|not allowed|disallowed|off.limits)"
    r"(?: \w+)?(?: (?:commands|operations|actions|practices|patterns|files))?"
    r")(?P<terms> (?:unless|without) .*)?"
)


class Masked:
    """Text on one line, with one character in the place of each code span."""

    def __init__(self, text: str) -> None:
        self._spans: list[str] = []
        text = " ".join(re.sub(SPAN, "", text).replace("’", "'").split())
        self.text = CODE_SPAN.sub(lambda span: self.mask(span[2].strip()), text)

    def mask(self, code: str) -> str:
        self._spans.append(code)
        return chr(_FIRST_SPAN + min(len(self._spans), _MOST_SPANS) - 1)

    def spans(self, part: str) -> list[str]:
        return [self._spans[ord(sign) - _FIRST_SPAN] for sign in re.findall(SPAN, part)]


def sentence_starts(text: str) -> list[int]:
    hidden = CODE_SPAN.sub(lambda span: "X" * len(span[0]), text)
    return [0, *(end.end() for end in _SENTENCE_END.finditer(hidden) if end.end() < len(text))]


def sentences(text: str) -> list[str]:
    starts = sentence_starts(text)
    return [text[start:end].strip() for start, end in zip(starts, [*starts[1:], None], strict=True)]


def bans(sentence: str) -> Iterator[re.Match[str]]:
    """Each "never" or "do not" of a masked sentence that is an order to its reader."""
    for ban in _BAN.finditer(sentence):
        before, after = sentence[: ban.start()], sentence[ban.end() :]
        if before.count('"') % 2 or before.count("“") > before.count("”"):
            continue  # a quotation
        is_order = bool(_ORDER.search(before))
        starts = _CLAUSE_START.search(before) or (is_order and before.endswith((" and ", " but ")))
        has_verb = ban["modal"] or not _NO_VERB.match(after)
        is_first = not re.search(rf"[^\W\d_]|{SPAN}", EMPHASIS.sub("", before))
        if starts and (has_verb or (after and is_order) or (is_first and re.match(SPAN, after))):
            yield ban


def is_ban(sentence: str) -> bool:
    return any(bans(Masked(sentence[:LONGEST]).text))


def is_rule(sentence: str) -> bool:
    masked = Masked(sentence[:LONGEST]).text
    if masked.endswith("?") or _ANNOUNCING.search(masked):
        return False
    return bool(_REQUIREMENT.search(re.sub(r'"[^"]*"', "", masked)) or any(bans(masked)))


def forbidding(label: str) -> re.Match[str] | None:
    """Matches a heading or a lead-in, such as "Don't" or "Never edit:", that bans what follows."""
    words = re.sub(r"[^\w' /-]+", " ", label[:LONGEST].replace("’", "'"))
    words = re.sub(r"^[\d -]+", "", " ".join(words.split())).strip(" -")
    return _FORBIDDING.fullmatch(words) if words.lower() != "not" else None
