import pytest

from jarvis_sync.code import named_paths
from jarvis_sync.code.citing_lines import Finder


@pytest.mark.parametrize(
    ("path", "line", "sense"),
    [
        ("a.py", "# Sessions are removed at logout; see ADR-3.", "plain"),
        ("a.py", "# A follow-up ADR-3", "plain"),
        ("a.py", "# web-shop ADR-3", "plain"),
        ("a.py", "# https://example.com/acme/web-shop/blob/main/docs/adr/0003-a.md", "plain"),
        ("a.py", "# https://example.com/acme/billing/blob/main/docs/adr/0003-a.md", "foreign"),
        ("a.md", "[ADR-3](https://example.com/billing/3)", "foreign"),
        ("a.py", "# (`billing-api` ADR-2 for text, ADR-3 for images)", "foreign"),
        ("a.py", "# ADR 3 in the billing repo", "foreign"),
        ("a.py", "# Upstream's ADR-3", "foreign"),
        ("a.py", "# This replaces ADR-3.", "past"),
        ("a.py", "# ADR 3 (deprecated)", "past"),
        ("a.py", "# Until the planned ADR-3 settles it.", "example"),
        ("a.md", "ADR-1 through ADR-3", "example"),
        ("a.md", "ADR-0001..ADR-0003", "example"),
        ("a.md", "We went from ADR-1 to ADR-3", "plain"),
        ("tests/a.ts", 'const record = make({ id: "ADR-3" });', "example"),
        ("tests/a.ts", 'it("keeps the order of ADR-3", () => {', "plain"),
        ("a_test.go", 'run("a") // ADR-3', "plain"),
        ("a.py", 'raise Error("ADR-3 forbids it")', "plain"),
    ],
)
def test_the_sense_of_a_citation(path, line, sense):
    rows = Finder(["adr"], ["docs/adr"], {"web-shop"}).in_file(path, line.encode())
    assert [row["sense"] for row in rows if row["number"] == 3] == [sense]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("See src/a.py:12, and/or `b.py:3`.", [("text", "b.py"), ("text", "src/a.py")]),
        ("`app/(shop)/[id]/page.tsx`", [("text", "app/(shop)/[id]/page.tsx")]),
        ("`src/{a,b}.py` and `lib/a-*.py`", [("text", "src/"), ("text", "lib/")]),
        ("[`src/a.py`](../src/a.py)", [("link", "../src/a.py")]),
        ("[A]: ../src/a.py", [("link", "../src/a.py")]),
        ("[A](../guide/install) [B](../../../issues/3)", [("text", "../guide/install")]),
        ("```\n[A](a.py)\n```", []),
        ("`~/.config/a.toml`, `$HOME/a/b.py`, https://example.com/a/b.py", []),
        ("Delete `a/b.py`, `a/c.py`", [("past", "a/b.py"), ("past", "a/c.py")]),
        ("`a/b.py` was moved to `c/b.py`", [("past", "a/b.py"), ("text", "c/b.py")]),
        ("Move `a/b.py` to `c/b.py`", [("past", "a/b.py"), ("text", "c/b.py")]),
        ("```\n3  a/b.py\nFAIL a/c.py\na/d.py:7\nsh a/e.sh\n```", [("text", "a/e.sh")]),
        ("Rows are deleted in `a/b.py`, which removes them.", [("text", "a/b.py")]),
        ("`a/b.py` removes old rows.", [("text", "a/b.py")]),
    ],
)
def test_the_paths_that_a_text_names(text, expected):
    assert [each[1:3] for each in named_paths.in_memory("memory/a.md", text)] == expected
