import pytest

from jarvis_sync.exchange import handoff_file

GAP = " " * 500_000  # an import that is not linear does not finish


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"- a{GAP}b Why: c", {"date": None, "text": f"a{GAP}b", "reason": "c"}),
        (f"- a{GAP}b (2026-01-02)", {"date": "2026-01-02", "text": f"a{GAP}b", "reason": None}),
        ("|" + "2026-01-02|-|" * 30_000 + "a|", {"date": "2026-01-02"}),
    ],
    ids=["reason", "date", "cells"],
)
def test_a_very_long_item_is_read_like_any_other(text, expected):
    [item] = handoff_file.parse("file", f"## Decisions\n{text}")[0]["decisions"]
    assert item.items() >= expected.items()


@pytest.mark.parametrize(("old", "new"), [("\n", " \n"), ("\n-", "\n  -"), ("- ", "-\xa0")])
def test_stray_spaces_change_no_item(old, new):
    text = "## Now\n\nA\n## Decisions\n\n- B\n- C\n\n| What | Why |\n|-|-|\n| D | E |\n"
    found, _ = handoff_file.parse("file", text.replace(old, new))
    decided = [(item["text"], item["reason"]) for item in found["decisions"]]
    assert (found["now"], decided) == ("A", [("B", None), ("C", None), ("D", "E")])
