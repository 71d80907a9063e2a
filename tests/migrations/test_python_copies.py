"""Python holds a copy of a few rules, to work without the spine. Each agrees with its SQL."""

import re
from datetime import timedelta
from pathlib import Path

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from jarvis_cli.commands import db
from jarvis_core import citations, invisible, periods, untrusted, vocabulary
from jarvis_mcp import widget
from jarvis_sync.definition_files import definitions_check, skills, workflows
from jarvis_sync.reading import keys
from tests.support.world import as_role


@pytest.fixture(scope="module")
def ask(spine):
    with as_role(spine.database_url("owner")) as owner:
        yield lambda query, *values: owner.execute(f"select {query}", values).fetchone()[0]


def source_of(ask, function):
    return ask("pg_get_functiondef(%s::regproc)", function)


def words_in(sql):
    return re.findall(r"'(\w+)'", sql)


def texts_of(*pieces):
    return st.lists(st.sampled_from(pieces), max_size=12).map("".join)


@pytest.mark.parametrize(
    ("words", "function", "constraint"),
    [
        (vocabulary.TIERS, "tiers", "memories_tier_check"),
        (vocabulary.TYPES, "types", "memories_type_check"),
        (vocabulary.STATUSES, "statuses", "memories_status_check"),
        (vocabulary.STATUSES, "statuses", "nodes_status_check"),
        (vocabulary.NOTE_KINDS, "note_kinds", None),
    ],
)
def test_the_fixed_words(ask, words, function, constraint):
    assert list(words) == ask(f"jarvis.{function}()")
    if constraint:
        check = ask("pg_get_constraintdef(oid) from pg_constraint where conname = %s", constraint)
        assert list(words) == words_in(check)


def test_the_retired_statuses_in_python_and_in_the_widget(ask):
    retired = ask("array(select s from unnest(jarvis.statuses()) as s where jarvis.is_retired(s))")
    assert list(vocabulary.RETIRED) == retired
    script = Path(widget.__file__).with_name("graph.js").read_text()
    assert re.findall(r'"(\w+)"', re.search("const RETIRED = .*", script)[0]) == retired


@given(texts_of(*"aZé_-. 7ЯÜ語/", "At", "URL"))
@example("a_-b")
def test_the_spelling_of_terms(ask, text):
    assert vocabulary.as_term(text) == ask("jarvis.as_term(%s)", text)


@given(
    texts_of(
        *"<＜﹤‹\u2329\u3008⟨/ \n\r\t\x01\x85\u202e\u2066\U000e0041é\u212aİx1",
        *("untrusted", "<un", "UNTRUSTED", "trusted", "truſted", "-content>"),
    )
)
@example("＜/ u-n-t-r-u-ſ-t-e-d")
@example("<\u202e/untrusted")
@example("<é\u212aİuntrusted")
def test_what_is_changed_in_untrusted_text(ask, text):
    wrapped = f"{untrusted.OPEN}\n{untrusted.inert(text)}\n{untrusted.CLOSE}\n"
    assert wrapped == invisible.removed(ask("jarvis.untrusted(%s)", text))


def test_both_escape_the_same_brackets(ask):
    codes = [*range(1, 0xD800), *range(0xE000, 0x10000), *range(0xDFFF0, 0xE0100)]
    text = "".join(f"{chr(code)}untrusted." for code in codes)
    assert (
        invisible.removed(ask("jarvis.untrusted(%s)", text)).split(".")[1:-1]
        == untrusted.inert(text).split(".")[1:-1]
    )


def test_periods(ask):
    units = [*periods._UNITS, "H", "Days", "m", "", "hh", "ms"]
    numbers = [
        "0",
        "2",
        "2 ",
        "999",
        "1000",
        "1001",
        "12166",
        "12167",
        "99999",
        "100000",
        "-1",
        "1.5",
        "",
    ]
    for text in (number + unit for number in numbers for unit in units):
        # psycopg reads an interval's year as 365 days, as Python's periods have it.
        assert periods.parse(text) == ask("jarvis.period(%s)", text), text
    assert periods.parse("2H") == timedelta(hours=2)


def test_periods_of_several_units(ask):
    lengths = {
        "1h30m": timedelta(minutes=90),
        "1 Hour 30 minutes": timedelta(minutes=90),
        "1d 2h3m4s": timedelta(days=1, hours=2, minutes=3, seconds=4),
        "1y6mo": timedelta(days=545),
    }
    refused = ["1h30", "30min1h", "1h1h", "1y6m", "1h,30m", "1h30x", "1000y1s", "1h100000s"]
    for text, length in (lengths | dict.fromkeys(refused)).items():
        assert periods.parse(text) == ask("jarvis.period(%s)", text) == length, text
    assert periods.parse("1y6m", {"m": periods.MONTH}) == timedelta(days=545)


def test_no_relation_can_take_the_name_of_a_frontmatter_key(ask):
    refused = re.search(r"term in \((.*?)\)", source_of(ask, "api.add_term"), re.DOTALL)[1]
    assert set(words_in(refused)) == keys.OWN | {"metadata"}


@pytest.mark.parametrize(
    ("domain", "accepts"),
    [
        ("skill_name", skills.is_name),
        ("capability", lambda text: re.fullmatch(workflows._CAPABILITY, text)),
    ],
)
@given(text=texts_of("a", "b7", "-", "_", ".", "A", "x" * 19))
def test_the_shapes_of_names(ask, domain, accepts, text):
    check = ask("pg_get_expr(conbin, 0) from pg_constraint where conname = %s", f"{domain}_shape")
    assert bool(accepts(text)) == ask(f"{check} from (select %s::text as value) as given", text)


def test_the_shortest_secret_and_the_remedy_for_a_rejected_file(ask):
    assert f"length(secret) < {db._SHORTEST_SECRET} then" in source_of(ask, "api.redact")
    assert f"'{definitions_check._REMEDY}'" in ask("pg_get_viewdef('jarvis.rejected_file')")


@pytest.mark.parametrize(
    ("path", "aliases"),
    [
        ("docs/adr/0004-a.md", []),
        ("docs/decisions/0004-a.md", []),
        ("0004-a.md", ["Other-5"]),
        ("rfcs/0004-a.md", ["RFC-4", "RFC-0004"]),
        (".archgate/adrs/ARCH-0004-a.md", ["ARCH-004"]),
        ("records/ODH-ADR-0004-a.md", ["ODH-ADR-4"]),
    ],
)
def test_a_record_is_cited_by_the_same_prefixes_in_sql(ask, path, aliases):
    series = ask("jarvis.series_of(%s, '0004', %s::text[])", path, aliases)
    assert {(each, 4) for each in series} == citations.of_record(path, "0004", aliases)
