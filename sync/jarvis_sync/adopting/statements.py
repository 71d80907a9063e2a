"""Cuts an instruction file into statements: a bullet, a row, or a few sentences of a paragraph."""

import re
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from jarvis_sync.adopting import wording
from jarvis_sync.reading.markdown import Block, Page

_LONGEST = 400  # characters of a statement, unless its first sentence alone is longer
_MOST_ITEMS = 12
_BREAK = "\ue000"  # marks a line's end while the inline markup is removed
_ITEM = re.compile(r"[\s>]*(?:[-*+]|\d+[.)])\s")
_DELIMITER_ROW = re.compile(r"(?=.*\|)[ :|]*-[ :|-]*")
_PIECE = re.compile(r".{1,3000}(?:\s|$)|.{1,3000}", re.DOTALL)
# What the parser keeps of bold type, in text where stars might belong to a glob.
_BOLD = re.compile(
    rf"(?P<code>{wording.CODE_SPAN.pattern.replace('1(', '2(')})"
    r"|(?<![\w/*.])(?:\*\*|__(?![a-z]+__))(?=[\w`])|(?<=[\w`.:!)])\*\*(?![\w/])|(?<=[A-Z .:])__\b",
    re.DOTALL,
)
_PERMITTING = re.compile(
    r"(?i)\b(?:instead|do|dos|allowed|permitted|safe|good|correct|right|always|prefer\w*|ok|fine"
    r"|alternatives?|exceptions?|why|reasons?)\b|✅|✓"
)
_BRANCH = re.compile(r"\b(?:to|on) (?:the )?`?(?:main|master|develop|trunk)\b")
_POINTING = re.compile(r"(?i)\b(?:it|them|this|these|those)\b")
_ILLUSTRATING = re.compile(r"(?i)\W*(?:(?:bad|good) )?(?:examples?|samples?|templates?)\W*")


class Statement(NamedTuple):
    line: int
    text: str
    ban: str = ""  # the heading or lead-in, such as "Never run", that forbids it
    setting: tuple[str, ...] = ()  # the other headings and lead-ins above it
    sequel: str = ""  # what follows in its paragraph, and in the items under it
    items: tuple[str, ...] = ()  # the list that completes a lead-in such as "You must:"

    @property
    def whole(self) -> str:
        """The text, so that it can be understood alone."""
        if self.items:
            return f"{self.text} {'; '.join(self.items)}"
        is_plain = not self.ban or re.match(r"(?i)\W*(?:never|do not|don.t|no)\b", self.text)
        return self.text if is_plain else f"{self.ban}: {self.text}"


class _Above(NamedTuple):
    rank: int  # a heading's level; 10 more than its depth in lists for a paragraph
    text: str


def statements(page: Page) -> Iterator[Statement]:
    source = page.body.split("\n")
    blocks = [block for block in page.blocks if block.kind != "comment"]
    above: list[_Above] = []
    for at, block in enumerate(blocks):
        if block.kind == "code":
            continue
        text = _plain(page, block.text)
        rank = block.level or 10 + block.depth
        is_item = bool(block.depth and _ITEM.match(source[block.line - page.first_line]))
        after_list = at and blocks[at - 1].depth > 0 and rank == 10
        above = [each for each in above if each.rank < rank]
        if after_list and _ban_among(above, 11):  # a heading bans its first list, and no later one
            above[-1] = above[-1]._replace(text="")
        following = blocks[at + 1] if at + 1 < len(blocks) else None
        setting = tuple(each.text for each in above)
        under = takewhile(lambda each: each.depth >= rank - 9, blocks[at + 1 : at + 6])  # noqa: B023
        sequel = " ".join(each.text for each in under if each.is_text)
        if block.kind == "heading" or any(map(_ILLUSTRATING.fullmatch, setting[-1:])):
            pass
        elif _DELIMITER_ROW.fullmatch("".join(block.text.split("\n")[1:2])):
            yield from _rows(page, block, _ban_among(above, 11), setting)
        elif following and following.kind == "code" and wording.forbidding(_last(text)):
            if listed := _listed(following.text):
                yield Statement(block.line, listed, _last(text).rstrip(": "), setting)
        elif following and following.depth > block.depth and wording.forbidding(_last(text)):
            yield from _parts(block.line, text.removesuffix(_last(text)), setting)
        elif is_item and (ban := _ban_among(above, rank)):
            if words := " ".join(text.split()):
                yield Statement(block.line, words, ban, setting, sequel)
        else:
            for part in _parts(block.line, text, setting, sequel):
                is_lead_in = part.text.endswith(":") and wording.is_rule(_last(part.text))
                yield part._replace(items=_items(page, blocks, at)) if is_lead_in else part
        above.append(_Above(rank, text if block.level else _last(text)))


def _items(page: Page, blocks: list[Block], at: int) -> tuple[str, ...]:
    """The list under a block. Nothing if it is long, or has rules that are offered themselves."""
    after = blocks[at + 1 : at + 2 + _MOST_ITEMS]
    under = takewhile(lambda each: each.depth > blocks[at].depth, after)
    items = [" ".join(_plain(page, each.text).split()) for each in under if each.is_text]
    is_apart = len(items) > _MOST_ITEMS or any(map(wording.is_rule, items))
    return () if is_apart else tuple(item.rstrip(".,;") for item in items)


def _plain(page: Page, text: str) -> str:
    """Without markup and struck-out words, but with its line ends."""
    text = re.sub(r"(?s)~~.{1,500}?~~", lambda struck: "\n" * struck[0].count("\n"), text)
    pieces = _PIECE.findall(text.replace(_BREAK, "").replace("\n", f" {_BREAK} "))
    text = re.sub(f" *{_BREAK} *", "\n", " ".join(map(page.plain, pieces)))
    return re.sub(
        r"^\[(?:[ xX]|![A-Za-z]+)\] *", "", _BOLD.sub(lambda found: found["code"] or "", text)
    )


def _last(text: str) -> str:
    return wording.sentences(text)[-1]


def _ban_among(above: list[_Above], rank: int) -> str:
    """The words that forbid a list item. An item's own items explain it, and are not forbidden."""
    for each in reversed(above):
        if wording.forbidding(each.text):
            return each.text.strip(" :.")
        # Between a heading and its list there may be a remark, or a subheading that sorts it.
        if each.rank > 10 or _PERMITTING.search(each.text) or each.rank >= rank:
            break
    return ""


def _parts(line: int, text: str, setting: tuple[str, ...], sequel: str = "") -> Iterator[Statement]:
    """A short block is one statement, unless its lines begin with a rule each."""
    starts = wording.sentence_starts(text)
    is_long = len(text) > _LONGEST
    first, rule_at = 0, None
    for start, end in zip(starts, [*starts[1:], len(text)], strict=True):
        is_rule = wording.is_rule(text[start:end])
        # A rule has one `on_branches`, so a ban on a branch does not share it with another ban.
        is_apart = is_long or text.endswith("\n", 0, start) or _BRANCH.search(text, first, end)
        is_next_rule = rule_at is not None and is_apart
        stands_alone = (
            is_long and end - start > 60 and not _POINTING.search(text, start, start + 40)
        )
        if start > first and (
            (is_rule and (is_next_rule or stands_alone)) or end - first > _LONGEST
        ):
            part = _part(line, text, first, start, rule_at, setting)
            yield part._replace(sequel="" if is_rule else text[start:end])
            first, rule_at = start, None
        if is_rule and rule_at is None:
            rule_at = start
    if text[first:].strip():
        yield _part(line, text, first, len(text), rule_at, setting)._replace(sequel=sequel)


def _part(
    line: int, text: str, start: int, end: int, rule_at: int | None, setting: tuple[str, ...]
) -> Statement:
    words = text[start:end].lstrip()
    line += text.count("\n", 0, max(rule_at or 0, end - len(words)))
    # What comes earlier in a long paragraph may set the scene, as "When releasing, …" does.
    earlier = wording.sentences(text[max(start - wording.LONGEST, 0) : start])[-2:] if start else []
    return Statement(line, " ".join(words.split()), "", (*setting, *earlier))


def _rows(page: Page, table: Block, ban: str, setting: tuple[str, ...]) -> Iterator[Statement]:
    def cells(row: str) -> list[str]:
        parts = re.split(r"(?<!\\)\|", row.strip().removeprefix("|").removesuffix("|"))
        return [_plain(page, part.replace("\\|", "|").strip()) for part in parts]

    header, _, *rows = table.text.split("\n")
    labels = cells(header)
    banned = next((n for n, label in enumerate(labels) if wording.forbidding(label)), None)
    for line, row in enumerate(map(cells, rows), table.line + 2):
        if banned is None and not ban:
            yield Statement(line, " — ".join(filter(None, row)), "", setting)
        elif (column := banned or 0) < len(row) and re.search(r"\w", row[column]):
            others = [
                f"{label}: {cell}" if label else cell
                for n, (label, cell) in enumerate(zip(labels, row, strict=False))
                if cell and n != column
            ]
            # A first column that is neither advice nor a reason says when the row applies.
            case = [f"For {row[0]}"] if column and not _PERMITTING.search(labels[0]) else []
            text = ". ".join(each.rstrip(".") for each in (row[column], *others))
            yield Statement(
                line, text, ban if banned is None else labels[column], (*setting, *case)
            )


def _listed(code: str) -> str:
    """The lines of a code block as code spans; nothing if it also shows what to do instead."""
    lines = [line.strip().removeprefix("$ ") for line in code.split("\n")]
    remarks = " ".join(line.partition("#")[2] for line in lines)
    listed = [text for line in lines if (text := re.sub(r"(?:^|\s+)#.*", "", line))]
    is_plain = not (_PERMITTING.search(remarks) or re.search(r"(?i)\buse\b", remarks))
    is_plain = is_plain and len(listed) <= 12 and not re.search(r"`|\\$", code, re.MULTILINE)
    return ", ".join(f"`{line}`" for line in listed) if is_plain else ""
