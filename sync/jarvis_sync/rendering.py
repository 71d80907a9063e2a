"""A memory as HTML, for the graph and the pages. It is parsed as sync parses it.

The result is safe to put into a page: HTML in the memory stays text, nothing is loaded, and there
is no inline style. A stylesheet may use these classes:

    a.memory, a.outside      a link to a memory, and one to another site
    span.reference           a link that leads to nothing that can be shown, such as a source file
    .image                   an image, as its description
    .comment                 an HTML comment, which agents read too
    div.table                holds a table, so that a wide one can scroll
    .left, .center, .right   a table's cell
"""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from html import escape
from typing import Any
from urllib.parse import quote, unquote

from markdown_it.renderer import RendererHTML
from markdown_it.token import Token
from markdown_it.utils import EnvType, OptionsDict

from jarvis_sync.reading import commonmark, inline, link_targets
from jarvis_sync.reading.markdown import with_plain_spaces

# Takes a link's `target`, as `api.show` lists it, and gives its address, or None if it has none.
AddressOf = Callable[[str], str | None]

ANCHOR = "text-"  # begins the id of each heading, so that none can take an id of the page

_OUTSIDE = re.compile(r"https?://|mailto:", re.IGNORECASE)
_BARE_ADDRESS = re.compile(r"(\bhttps?://(?:[^\s<>()\"]|\([^\s<>()]*\))+(?<=[\w/=#)]))")
_TASK = re.compile(r"\[([ xX])\] ")
# Records list "**Status:** …" and "**Date:** …" line by line, which CommonMark would run together.
_FIELD = re.compile(r"\*\*[^*\n]{1,40}(?::\*\*|\*\*:)")
_NEXT_FIELD = re.compile(rf"(?<!\\)\n(?={_FIELD.pattern})")
_WORDS = ("text", "text_special", "code_inline", "wiki_link")
_PLAIN_KEYS = ("module", "refs", "paths", "url", "verified")

_PARSER = commonmark.new_parser().enable("table")
# The parser drops whatever is nested deeper, and each level of a list counts twice.
_PARSER.options["maxNesting"] = 60


def render(markdown: str, address_of: AddressOf, *, title: str = "", top_level: int = 2) -> str:
    """The text's highest headings get `top_level`. A first one that repeats `title` is left out."""
    env: EnvType = {"references": {}}
    tokens: list[Token] = []
    text = with_plain_spaces(re.sub(r"\r\n?", "\n", markdown))
    _PARSER.block.parse(text, _PARSER, env, tokens)
    for at, token in enumerate(tokens):
        if token.type == "inline":
            is_item = at > 1 and tokens[at - 2].type == "list_item_open"
            if is_item and (task := _TASK.match(token.content)):
                token.content = ("☐ " if task[1] == " " else "☑ ") + token.content[task.end() :]
            if _FIELD.match(token.content):
                token.content = _NEXT_FIELD.sub("  \n", token.content)
            token.children = _spans(token.content, env["references"])
        elif style := token.attrs.pop("style", None):
            token.attrs["class"] = str(style).removeprefix("text-align:")
        if token.nesting == 1 and not token.level:
            token.attrs["dir"] = "auto"
    _drop_title(tokens, title)
    _place_headings(tokens, top_level)
    return _Renderer(address_of).render(tokens, _PARSER.options, env)


def properties(memory: Mapping[str, Any], address_of: AddressOf) -> list[tuple[str, str]]:
    """Each frontmatter key that a memory's heading and links do not show, and its value as HTML."""
    known: dict[str, Any] = {key: memory.get(key) for key in _PLAIN_KEYS}
    if days := memory.get("verify_every"):
        known["verify_every"] = f"{days}d"
    known |= memory.get("guards") or {}
    renderer = _Renderer(address_of)
    shown = [
        (key, ", ".join(renderer.value(text) for text in _texts(value)))
        for key, value in (*known.items(), *_flattened(memory.get("extra") or {}))
    ]
    # A key that Jarvis read may be kept among the extra ones too.
    return [(key, value) for key, value in dict.fromkeys(shown) if value]


def _flattened(extra: dict[str, Any], above: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in extra.items():
        if isinstance(value, dict):
            yield from _flattened(value, "" if key == "metadata" else f"{above}{key}.")
        else:
            yield above + key, value


def _texts(value: Any) -> list[str]:
    match value:
        case [[str() as name]]:  # an unquoted `[[name]]` is a list in a list to YAML
            return [f"[[{name}]]"]
        case list():
            return [text for item in value for text in _texts(item)]
        case dict():
            return [f"{key}: {' '.join(_texts(item))}" for key, item in value.items()]
    return [str(value)] if value else []


def _spans(text: str, references: dict[str, Any]) -> list[Token]:
    pieces = inline.PIECE.findall(text)
    return [span for piece in pieces for span in commonmark.spans(piece, references)]


def _words(token: Token) -> str:
    return "".join(span.content for span in token.children or () if span.type in _WORDS)


def _slug(heading: str) -> str:
    """As GitHub makes it, since that is what the links in a repository were written for."""
    return re.sub(r"[^\w -]", "", heading.strip().lower()).replace(" ", "-")


def _drop_title(tokens: list[Token], title: str) -> None:
    first = next((at for at, token in enumerate(tokens) if token.type != "html_block"), None)
    if first is not None and tokens[first].type == "heading_open" and _slug(title):
        # A record's heading may have its number in front of the title.
        heading = _slug(_words(tokens[first + 1]))
        if re.fullmatch(rf"(?:[a-z]*-*\d+-+)?{re.escape(_slug(title))}", heading):
            del tokens[first : first + 3]


def _place_headings(tokens: list[Token], top_level: int) -> None:
    headings = [at for at, token in enumerate(tokens) if token.type == "heading_open"]
    highest = min((int(tokens[at].tag[1]) for at in headings), default=1)
    uses: dict[str, int] = {}
    for at in headings:
        opening, text, closing = tokens[at : at + 3]
        opening.tag = closing.tag = f"h{min(int(opening.tag[1]) - highest + top_level, 6)}"
        slug = _slug(_words(text))
        earlier = uses[slug] = uses.get(slug, -1) + 1
        opening.attrs["id"] = ANCHOR + slug + (f"-{earlier}" if earlier else "")


def _fragment(section: str) -> str:
    return f"#{ANCHOR}{quote(_slug(section))}" if section else ""


class _Renderer(RendererHTML):
    """markdown-it calls the method that is named after a token's type."""

    def __init__(self, address_of: AddressOf) -> None:
        super().__init__()
        self._address_of = address_of
        self._closings: list[str] = []  # one for each link that is open

    def value(self, text: str) -> str:
        """A property is Markdown only if it has a link. Otherwise `**/*.py` would be emphasis."""
        if re.search(r"\[\[|\]\(", text):
            return self.renderInline(_spans(text, {}), _PARSER.options, {})
        return self._with_addresses(text)

    def text(self, tokens: Sequence[Token], at: int, options: OptionsDict, env: EnvType) -> str:
        return self._with_addresses(tokens[at].content)

    text_special = text

    def html_inline(self, tokens: Sequence[Token], at: int, *_: object) -> str:
        typed = tokens[at].content
        is_comment = typed.startswith("<!--")
        return f'<span class="comment">{escape(typed)}</span>' if is_comment else escape(typed)

    def html_block(self, tokens: Sequence[Token], at: int, *_: object) -> str:
        typed = tokens[at].content.strip()
        if typed.startswith("<!--"):
            return f'<p class="comment">{escape(typed)}</p>\n'
        return f"<pre><code>{escape(typed)}</code></pre>\n"

    def table_open(self, *_: object) -> str:
        return '<div class="table"><table dir="auto">\n'

    def table_close(self, *_: object) -> str:
        return "</table></div>\n"

    def link_open(self, tokens: Sequence[Token], at: int, *_: object) -> str:
        opening, closing = self._tags_for(str(tokens[at].attrs["href"]))
        self._closings.append(closing)
        return opening

    def link_close(self, *_: object) -> str:
        return self._closings.pop()

    def image(self, tokens: Sequence[Token], at: int, *_: object) -> str:
        source = str(tokens[at].attrs["src"])
        opening, closing = self._tags_for(source)
        words = _words(tokens[at]) or source.rpartition("/")[2][:100]
        return f'{opening}<span class="image">{escape(words)}</span>{closing}'

    def wiki_link(self, tokens: Sequence[Token], at: int, *_: object) -> str:
        typed = tokens[at].content
        place, _bar, label = typed[2:-2].replace("\\|", "|").partition("|")
        target = link_targets.of_wiki_link(typed)
        if target is None and not place.startswith("#"):
            return escape(typed)
        section = _fragment(place.strip().removeprefix(target or "").strip()[1:])
        address = self._address(target, section) if target else section
        opening, closing = self._tags("memory", address, place)
        return opening + escape(label.strip() or place.strip()) + closing

    def _with_addresses(self, text: str) -> str:
        parts = _BARE_ADDRESS.split(text)
        for at, part in enumerate(parts):
            opening, closing = self._tags_for(part) if at % 2 else ("", "")
            parts[at] = opening + escape(part) + closing
        return "".join(parts)

    def _address(self, target: str, section: str) -> str | None:
        address = self._address_of(target)
        return address and address + section

    def _tags_for(self, href: str) -> tuple[str, str]:
        if _OUTSIDE.match(href):
            return self._tags("outside", href, href)
        section = _fragment(unquote(href.partition("#")[2]))
        if target := link_targets.of_address(href):
            return self._tags("memory", self._address(target, section), href)
        return self._tags("memory", section if href.startswith("#") else None, href)

    def _tags(self, kind: str, address: str | None, typed: str) -> tuple[str, str]:
        if self._closings:  # a link cannot hold another
            return "", ""
        if not address:
            return f'<span class="reference" title="{escape(typed)}">', "</span>"
        rel = ' rel="noopener noreferrer"' if kind == "outside" else ""
        return f'<a class="{kind}" href="{escape(address)}"{rel}>', "</a>"
