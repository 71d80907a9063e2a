"""The pages word only the findings that they show, and must still agree with `check`."""

from collections import Counter

import pytest

from tests.support.world import hard_rule, memory


@pytest.fixture
def ada(team):
    team.publish(
        {
            "old.md": memory(),
            "new.md": memory(reverses="old"),
            "a.md": memory("[[gone]]\n\n[[lost]]", rests_on="old"),
            "b.md": memory(rests_on="a"),
            "c.md": memory("See [[old]].", title="Twin"),
            "d.md": memory(title="Twin", rests_on="b", contradicts="c"),
            **{f"r{n}.md": hard_rule(f"Rule {n}", "Be brief. " + "So it is. " * 500) for n in range(3)},
        }
    )  # fmt: skip
    client = team.client(person="ada")
    # Two stale nodes with one subject, which a page's end may come between.
    team.publish({"b.md": memory(rests_on="old")}, client=client, source="ada", shared=False)
    return client


def test_pages_of_any_size_add_up_to_what_check_finds(ada):
    expected = ada.call("check", project="shop")
    counts = Counter(each["check"] for each in expected)
    assert counts["stale_premise"] == 4
    assert {"startup_overflow", "cites_retired", "duplicate_node", "dangling_link"} < set(counts)
    for size in (1, 3):
        pages = [
            ada.call("page_findings", project="shop", skip=skip, max_results=size)
            for skip in range(0, len(expected), size)
        ]
        found = [{key: each[key] for key in expected[0]} for page in pages for each in page["findings"]]  # fmt: skip
        assert [each["subject"] for each in found] == [each["subject"] for each in expected]
        assert sorted(found, key=str) == sorted(expected, key=str)
        assert {each["check"]: each["count"] for each in pages[0]["checks"]} == counts
    first = ada.call("page_findings", project="shop", max_results=4)
    assert ada.call("page_overview", project="shop")["findings"] == first


def test_a_memory_has_the_findings_that_check_has_about_it(ada):
    everything = ada.call("check", project="shop")
    for path in ("a.md", "c.md", "d.md", "r2.md", "new.md"):
        expected = [each for each in everything if each["subject"] == path]
        assert ada.call("page_memory_findings", project="shop", target=path) == expected
