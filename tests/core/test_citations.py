import pytest

from jarvis_core import citations

SERIES = ["adr", "arch", "odh-adr", "tep", "decisions/"]


@pytest.mark.parametrize(
    ("text", "cited"),
    [
        *((form, "adr 24") for form in ("ADR-024", "ADR 24", "adr24", "ADR #24", "test_adr_24")),
        ("see docs/adr/0024-queues.md", "adr 24"),
        ("docs/ADRs/0024-queues.md", "adr 24"),
        ("ADR-0012/0013 and 0020, 3 times", "adr 12, adr 13, adr 20"),
        ("ADR-7, then ADR-2 (ADR-7)", "adr 7, adr 2"),
        ("    @ADR(38)\n    void save() {", "adr 38"),
        ("adr(3), load_adr(4), @arch(64), @ADR({num})", ""),
        ("ODH-ADR-0003", "odh-adr 3"),
        ("ARCH-004 and TEP 90", "arch 4, tep 90"),
        ("../decisions/0024-queues.md", "decisions/ 24"),
        ("24, #24, 0024 and port 8024", ""),
        ("quadr 4, search-4, arch 64, arch64, step 2, decisions/24", ""),
        ("adr/2024-01-05-queues.md", ""),
        ("ADR\n24", ""),
        ("ADR-" + "9" * 5000, ""),
    ],
)
def test_a_citation_is_a_number_with_its_prefix(text, cited):
    found = citations.in_text(text.encode(), SERIES)
    assert ", ".join(f"{series} {number}" for series, number in found) == cited


@pytest.mark.parametrize(
    ("path", "codes", "series"),
    [
        ("docs/adr/0004-x.md", [], {"adr"}),
        ("docs/decisions/0004-x.md", ["queue-2"], {"adr", "decisions/"}),
        ("teps/0004-x.md", ["TEP-4", "TEP-0004"], {"tep", "teps/"}),
        ("records/ODH-ADR-0004-x.md", ["ODH-ADR-4"], {"adr", "odh-adr"}),
    ],
)
def test_a_record_is_cited_by_its_own_prefixes(path, codes, series):
    assert citations.of_record(path, "0004", codes) == {(each, 4) for each in series}
