import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from jarvis_sync.reading import adr, commonmark, links, markdown, memory_file
from jarvis_sync.reading.decoding import decode
from jarvis_sync.reading.keys import Keys
from jarvis_sync.reading.markdown import Page


@pytest.mark.parametrize(
    ("body", "found"),
    [
        ("`a\nb` [x\ny](a.md)\n[[b]]", [(2, "a.md"), (4, "b")]),
        ("<details>\n<summary>S</summary>\n[[a]]\n```\n[[b]]\n```\n</details>", [(3, "a")]),
        ("one\rtwo [[a]]\n[[b]]", [(1, "a"), (2, "b")]),
        ("<code>[[a]]</code> \\[[b]] <!-- [[c]] -->\n\n<pre>\n[[d]]\n</pre>", []),
        ("[[:space:]] [[_TOC_]] [[<% x %>]]", []),
        ("[x](mdc:docs/a.md)", [(1, "/docs/a.md")]),
        ("Text.[^1]\n\n[^1]: [[a]]", [(3, "a")]),
        ("`x` word " * 900 + "\n[[a]]", [(2, "a")]),
    ],
    ids=range(8),
)
def test_links_and_their_lines(body, found):
    assert list(Page(body).links()) == found


@settings(max_examples=200)
@given(st.lists(st.sampled_from(["[[a]]", "[", "]", "!", "\n", "- ", "> ", "# ", "*", "x"])))
def test_a_body_that_is_not_parsed_has_the_links_that_the_parser_finds(pieces):
    body = "".join(pieces)
    parsed = Page("\n".join(f"{line}<b>" for line in body.split("\n")))
    assert list(Page(body).links()) == list(parsed.links())


@pytest.mark.parametrize(
    "keys", ['author: "[[a]]"', "author: [[a]]", "x:\n  by:\n    - '[[a|A]]'", "see: '[A](a.md)'"]
)
def test_a_link_in_a_property_is_a_mention(keys):
    text = f"---\n{keys}\n---\n".encode()
    [link] = memory_file.read("b.md", text, memory_file.Vocabulary()).document["links"]
    assert (link["line"], link["relation"], link["target"][0]) == (2, "mentions", "a")


def test_many_quotations_are_not_each_read_to_the_end_of_the_file(monkeypatch):
    spans, rule = [], commonmark.rules_block.blockquote

    def counted(state, start, end, silent):
        if rule(state, start, end, silent):
            spans.append(0 if silent else end - start)
            return True
        return False

    monkeypatch.setattr(commonmark.rules_block, "blockquote", counted)
    assert len(Page("> # a\nb\n" * 100).blocks) == 200
    assert 0 < max(spans) < 10


def test_valid_utf8_is_never_taken_for_another_encoding():
    text = "|--|--|\n|é|$%^|\n" + "─┼─ ✅ → ± " * 50
    assert decode(text.encode()) == (text, None)


def test_a_sync_with_nothing_to_read_loads_no_parser():
    code = "import sys, jarvis_cli.everyday.sync; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    parsers = {"markdown_it", "charset_normalizer", "jarvis_sync.reading.document"}
    assert "jarvis_sync.publishing.plan" in loaded.stdout.split()
    assert parsers.isdisjoint(loaded.stdout.split())


def test_the_released_functions_over_lines_still_answer():
    lines = markdown.prose("# A\n\nStatus: draft\n\n```\n[[c]]\n```\nSee [[b]]. More.", 3)
    assert (markdown.first_heading(lines), markdown.heading_at(lines, 0)) == ("A", "A")
    assert markdown.first_sentence(lines) == "See [[b]]."
    assert list(markdown.targets("[[b]] `[[c]]`")) == ["b"]
    assert adr.stated_status(adr.status_lines(lines)) == "proposed"
    [link] = links.gather("a.md", Keys([], ()), (), lines, [])
    assert (link["line"], link["target"]) == (10, "b")
