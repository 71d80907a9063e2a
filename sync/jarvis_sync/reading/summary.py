"""A title and a description for a file whose frontmatter gives none."""

import re
from collections.abc import Iterator

from jarvis_sync.reading import status, status_words
from jarvis_sync.reading.markdown import Block, Page

MAX_SENTENCE = 300

# Headings of sections that are about the document itself, and not about its subject.
_ABOUT_THE_FILE = re.compile(
    rf"{status_words.LABEL}|change ?log|changes|(?:(?:change|revision|version|document) )?history"
    r"|revisions?|(?:table of )?contents|toc|meta(?:data)?|dates?|authors?|owners?|deciders"
    r"|reviewers|stakeholders|tags|supersedes|superseded by|implementation status"
)
# Headings that are too common to be a title.
_SECTION = re.compile(
    rf"{_ABOUT_THE_FILE.pattern}|(?:executive )?summary|overview|abstract|intro(?:duction)?|about"
    r"|background|context(?: and problem statement)?|motivation|description|purpose|goals?|why"
    r"|problem(?: statement)?|proposal|decision|rationale|details|notes?|tl;? ?dr|to ?-?do|title"
    r"|scope|usage|examples?|references|links|related|resumen|resumo|résumé|contexto|contexte"
    r"|kontext|zusammenfassung|übersicht|introducción|контекст|概要|概述|背景|摘要|개요|요약"
    # The heading of a template, left as it was.
    r"|(?:.* [-–—|] )?(?:adr|architectur(?:e|al) decision record)(?: template)?"
)
# "Date: 2024-01-01" and the like, which open most decision records.
_FIELD = re.compile(
    rf"[\W_]{{0,8}}(?:{status_words.LABEL}"
    r"|(?:\w+ )?(?:date|timestamp|authors?|updated|modified|reviewed)"
    r"|deciders?|decision[ -]makers?|consulted|informed|owners?|reviewers?|tags|created|version"
    r"|supersedes|replaces|amends|(?:superseded|replaced|amended) by|technical story|feature name"
    r"|\w+ (?:pr|issue)|fecha|datum|data|дата|日期|日付)[*_ ]{0,4}[:：]",
    re.IGNORECASE,
)
_ANY_FIELD = re.compile(r"[*_]{0,2}(\w[\w /&()-]{0,30}?)[*_]{0,2}[:：](?:[*_]{2}|\s|$)")
_LINKS = re.compile(r"!?\[(?:[^\[\]]|\[[^\[\]]*+\])*+\](?:\([^()]*+\)|\[[^\[\]]*+\])")
# An embedded note, an import, a template's code, or an Obsidian callout's first line.
_NO_WORDS = re.compile(
    r"!\[\[[^\[\]]*+\]\]|^@\S+$|^\{[%:].*|^\[!\w+\].*|^\[+_?TOC_?\]+$|^(?::::|!!!).*"
)
_SENTENCE_END = re.compile(r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!\betc)[.!?](?=\s|$)|[。！？]")


def heading_words(text: str) -> str:
    """A heading in lower case, without its number, emoji and emphasis."""
    return re.sub(r"^[\W\d_]+|[\W_]+$", "", text[:100]).lower()


def title(page: Page, stem: str, *, has_name: bool = False) -> str | None:
    """The first heading, if it names the file and not just a section of it."""
    blocks = [block for block in page.blocks if block.kind != "comment"]
    first = next((at for at, block in enumerate(blocks) if block.starts_section), None)
    if first is None or any(_prose(page, each) for each in blocks[:first] if not each.is_quoted):
        return None
    heading, below = blocks[first], blocks[first + 1 :]
    text = page.plain(heading.text)
    words, stem_words = _words(text), _words(stem)
    if _SECTION.fullmatch(text.strip(":").lower()) and words != stem_words:
        return None
    is_bare = not below or (below[0].starts_section and below[0].line <= heading.end + 1)
    levels = [block.level for block in below if block.starts_section]
    # One word, such as "Persona", begins a section if more top headings follow.
    is_one_of_many = levels.count(1) > 1 and " " not in text and text.isascii()
    if is_bare or (heading.level == 1 and not is_one_of_many):
        return text
    # A heading with text under it begins a section, unless it reads as the file's title.
    is_over_all = min(levels, default=7) > heading.level and (bool(levels) or len(words) > 2)
    is_like_stem = bool(stem_words) and (
        2 * len(words & stem_words) > len(stem_words) or (is_one_of_many and words <= stem_words)
    )
    return text if (is_over_all or is_like_stem) and not has_name else None


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W\d_]+", text.lower()))


def description(page: Page, *, is_record: bool = False) -> str:
    """The first sentence of prose."""
    text = next(filter(None, _paragraphs(page, is_record)), "")
    end = _SENTENCE_END.search(text)
    sentence = text[: end.end()] if end else text
    return sentence if len(sentence) <= MAX_SENTENCE else sentence[: MAX_SENTENCE - 1] + "…"


def _paragraphs(page: Page, is_record: bool) -> Iterator[str]:
    is_skipping, headings = False, 0
    for block in page.blocks:
        name = heading_words(block.text) if len(block.text) < 100 else ""
        if block.starts_section or (block.is_text and _SECTION.fullmatch(name)):
            is_skipping = bool(_ABOUT_THE_FILE.fullmatch(name)) and name != "current state"
            headings += 1 + bool(_SECTION.fullmatch(name))
        elif not is_skipping:
            # Above a record's first section, a quotation is a notice and any label is a field.
            in_head = is_record and headings < 2
            is_field = _is_field(block.text) and (in_head or _is_listed_fact(block))
            if not ((in_head and block.is_quoted) or (is_record and is_field)):
                text = _prose(page, block)
                yield "" if in_head and _is_notice(block.text, text) else text


def _is_notice(typed: str, text: str) -> bool:
    """Whether a paragraph is an admonition, or only gives the record's status."""
    labelled = re.match(rf"(?i)(?:{status_words.LABEL})\W*(.*)", text)
    return typed.startswith((":::", "!!!")) or bool(labelled and status.is_bare(labelled[1]))


def _is_field(text: str) -> bool:
    field = _ANY_FIELD.match(text)
    return bool(field and not _SECTION.fullmatch(field[1].lower()) and not _FIELD.match(text))


def _is_listed_fact(block: Block) -> bool:
    """A list item such as "Agent: Codex (GPT-5)", whose value is too short to be a sentence."""
    value = _ANY_FIELD.sub("", block.text, count=1)
    return bool(block.depth) and 0 < len(value.split()) < 4 and not _SENTENCE_END.search(value)


def _prose(page: Page, block: Block) -> str:
    """A paragraph's words, without fields, table rows and what is only links or images."""
    if block.kind != "paragraph":
        return ""
    lines = [line.strip() for line in block.text[: MAX_SENTENCE * 10].split("\n")]
    if len(lines) > 1 and re.fullmatch(r"[:\s-]*\|[|:\s-]*", lines[1][:500]):
        return ""
    kept: list[str] = []
    in_field = False
    for above, line in zip(["", *lines], lines, strict=False):
        goes_on = len(above) > 50 or not line[:1].isupper() or _ANY_FIELD.match(line)
        in_field = bool(_FIELD.match(line) or (in_field and goes_on))
        if not (in_field or line.startswith(("|", "<summary"))):
            kept.append(_NO_WORDS.sub("", line))
    text = re.sub(r"^\[[ xX]\] ", "", "\n".join(kept).strip())
    if not re.search(r"[^\W\d_]", re.sub(r"<[^<>]*>", "", _LINKS.sub("", text))):
        return ""
    return page.plain(text)
