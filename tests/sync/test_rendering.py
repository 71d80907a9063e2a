import re
from html.parser import HTMLParser

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from jarvis_sync.reading.markdown import Page
from jarvis_sync.rendering import properties, render

ADDRESSES = {"redis": "/m/1", "../adr/0002 queue.md": "/m/2", "@billing/tax": "/m/3"}


def html(markdown, **options):
    rendered = render(markdown, ADDRESSES.get, **options)
    return re.sub(r' dir="auto"|(?<=>)\n|\n(?=<[^/])', "", rendered)


@pytest.mark.parametrize(
    ("markdown", "expected"),
    [
        (
            "- one\nwrapped\n  - *two*",
            "<ul><li>one\nwrapped<ul><li><em>two</em></li></ul></li></ul>",
        ),
        (
            "1. a\n\n   ```sh\n   **b**\n   ```",
            '<ol><li><p>a</p><pre><code class="language-sh">**b**\n</code></pre></li></ol>',
        ),
        ("> ~~old~~ \\* &amp;", "<blockquote><p><s>old</s> * &amp;</p></blockquote>"),
        (
            "a | b\n--|--:\n1 | [[redis\\|two]]",
            '<div class="table"><table><thead><tr><th>a</th><th class="right">b</th></tr></thead><tbody><tr><td>1</td><td class="right"><a class="memory" href="/m/1">two</a></td></tr></tbody></table></div>',
        ),
        ("**A:** 1\n**B**: 2", "<p><strong>A:</strong> 1<br /><strong>B</strong>: 2</p>"),
        ("- [x] done\r\n- [ ] open\r\n", "<ul><li>☑ done</li><li>☐ open</li></ul>"),
        (
            "<details>\n**b** <img src=x>",
            "<p>&lt;details&gt;<strong>b</strong> &lt;img src=x&gt;</p>",
        ),
        (
            "<!-- a -->\n<script>b</script>",
            '<p class="comment">&lt;!-- a --&gt;</p><pre><code>&lt;script&gt;b&lt;/script&gt;</code></pre>',
        ),
        ("[[ -f x ]] `[[redis]]`", "<p>[[ -f x ]] <code>[[redis]]</code></p>"),
    ],
)
def test_blocks_and_spans_read_as_commonmark(markdown, expected):
    assert html(markdown) == expected


@pytest.mark.parametrize(
    ("markdown", "address"),
    [
        ("[[redis]]", "/m/1"),
        ("[[redis#Why not?|this]]", "/m/1#text-why-not"),
        ("[[@billing/tax]]", "/m/3"),
        ("[a](../adr/0002%20queue.md#status)", "/m/2#text-status"),
        ("[a]\n\n[a]: <../adr/0002 queue.md>", "/m/2"),
        ("[a](#Status)", "#text-status"),
        ("[[#Status]]", "#text-status"),
        ("(see https://example.com/a_(b)?c=1&d=2).", "https://example.com/a_(b)?c=1&amp;d=2"),
        ("[![build](https://example.com/b.svg)](https://example.com/)", "https://example.com/"),
        ("[[gone]]", None),
        ("[a](../src/main.py)", None),
        ("[a](//example.com/x)", None),
        ("[a](javascript:alert(1))", None),
    ],
)
def test_a_link_leads_where_the_caller_says_or_nowhere(markdown, address):
    assert re.findall(r'href="([^"]*)"', html(markdown)) == ([address] if address else [])


def test_the_targets_are_those_that_sync_finds():
    text = "[[a#b|c]] [d](e%20f.md?x#y) [g](mdc:h.mdc) [i][j] `[[k]]` ![[l.png]]\n\n[j]: m.html"
    asked = []
    render(text, asked.append)
    assert sorted(asked) == sorted(target for _, target in Page(text).links())
    assert len(asked) == 4


def test_headings_have_anchors_and_do_not_repeat_the_title():
    text = "# 4. Use `Redis`\n## Why, then?\n### Deep\n## Why, then?"
    assert html(text, title="Use `Redis`", top_level=3) == (
        '<h3 id="text-why-then">Why, then?</h3><h4 id="text-deep">Deep</h4>'
        '<h3 id="text-why-then-1">Why, then?</h3>'
    )
    assert "Never use Redis" in html("# Never use Redis", title="Use Redis")


def test_a_deep_list_keeps_its_last_item():
    assert "item 14" in html("".join(f"{'  ' * level}- item {level}\n" for level in range(15)))


def test_properties_keep_their_globs_and_link_to_memories():
    memory = {
        "module": None,
        "paths": ["**/*.py", "src/**"],
        "guards": {"deny_commands": ["rm *"]},
        "extra": {
            "see": [["redis"]],
            "metadata": {"by": "<b>"},
            "a": {"b": "1"},
            "empty": "",
            "paths": ["**/*.py", "src/**"],
        },
    }
    assert properties(memory, ADDRESSES.get) == [
        ("paths", "**/*.py, src/**"),
        ("deny_commands", "rm *"),
        ("see", '<a class="memory" href="/m/1">redis</a>'),
        ("by", "&lt;b&gt;"),
        ("a.b", "1"),
    ]


class Checked(HTMLParser):
    TAGS = re.compile(
        r"p|h[2-6]|[uo]l|li|pre|code|em|strong|s|a|span|div|blockquote|t(able|head|body|r|h|d)"
    )

    def __init__(self, text):
        super().__init__()
        self.open = []
        self.feed(text)
        assert not self.open

    def handle_startendtag(self, tag, attributes):
        assert tag in ("br", "hr")

    def handle_starttag(self, tag, attributes):
        assert self.TAGS.fullmatch(tag)
        assert {name for name, _ in attributes} <= {
            "class",
            "id",
            "dir",
            "href",
            "rel",
            "title",
            "start",
        }
        assert re.match(r"(?i)/m/|#text-|https?://|mailto:", dict(attributes).get("href", "/m/"))
        assert not (tag == "a" and "a" in self.open)
        self.open.append(tag)

    def handle_endtag(self, tag):
        assert self.open.pop() == tag


PARTS = [
    *"[]()<>!\"'`*|#\n -",
    "[[redis]]",
    "](",
    "https://a.b/",
    "javascript:",
    "<img src=x>",
    "\n--|--\n",
    "```",
    "<!--",
]


@settings(max_examples=200, deadline=None)
@given(st.lists(st.sampled_from(PARTS), max_size=25))
def test_any_text_gives_only_harmless_and_balanced_tags(parts):
    Checked(render("".join(parts), ADDRESSES.get))
