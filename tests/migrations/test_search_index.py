"""The index follows every change, and a search reads only what it needs of it."""

import random

import pytest
from psycopg.types.json import Jsonb

from jarvis_sync.reading.memory_file import Vocabulary, read
from tests.support.world import Team, as_role, memory, paths

OCCURRENCES = """
    select members[jarvis.slot_at(place)], term, jarvis.slice_at(place), jarvis.bytes_at(place)
    from jarvis.buckets as bucket join jarvis.blocks as block on block.id = block_id,
        unnest(terms, postings) as posting (term), unnest(places) as place
    where block.workspace_id = %s order by 1, 2, 3"""
TOTALS = "select sum(memories), sum(bytes) from jarvis.blocks where workspace_id = %s"
READS = """select relname, seq_scan, seq_tup_read + idx_tup_fetch from pg_stat_xact_user_tables
           where relname in ('memories', 'buckets')"""


@pytest.mark.parametrize("commits_a_push", [1, 6])
def test_an_index_kept_through_many_changes_equals_a_rebuilt_one(team, repo, commits_a_push):
    draw = random.Random(1)
    words = ["deploy", "Deploys", "deployed.", "max_retries", "备份", "--force", "the", "x1", "\n"]
    names, present = [f"memory/n{n}.md" for n in range(8)], {}
    for number in range(1, 6 * min(commits_a_push, 3) + 1):
        changes = {}
        for name in draw.sample(names, 4):
            is_deleted = name in present and draw.random() < 0.3
            changes[name] = None if is_deleted else f"A {' '.join(draw.choices(words, k=12))}"
        if untouched := sorted(present.keys() - changes.keys()):
            changes |= {untouched[0]: None, f"memory/moved{number}.md": present[untouched[0]]}
        present = {name: text for name, text in (present | changes).items() if text}
        (repo.commit if number % commits_a_push else repo.land)(changes)
    kept = team.sql(OCCURRENCES, team.id), team.sql(TOTALS, team.id)
    assert kept[1][0][0] == len(present)
    with as_role(team.spine.database_url("owner")) as owner, owner.transaction(force_rollback=True):
        owner.execute("call jarvis.rebuild_postings()")
        assert kept == tuple(owner.execute(q, [team.id]).fetchall() for q in (OCCURRENCES, TOTALS))


def test_a_history_is_indexed_once_and_not_for_each_commit(team):
    def step(number):
        document = read("a.md", f"Mango {number}.".encode(), Vocabulary()).document
        return {"changes": [{"path": "a.md", "blob": str(number), "document": document}]}

    publish = "select api.publish('shop', 0, %s, folder => 'notes', machine => 'laptop')"
    written = """select n_tup_ins + n_tup_upd from pg_stat_xact_user_tables
                 where relname = 'buckets'"""
    with as_role(team.login()) as writer, writer.transaction():
        writer.execute(publish, [Jsonb([step(number) for number in range(50)])])
        assert writer.execute(written).fetchone() == (2,)  # "mango" and "49"


def test_an_edit_a_rename_and_a_deletion_show_at_once(team):
    def found(query):
        return paths(team.call("search", project="shop", query=query))

    team.publish({"walrus.md": "Mango."})
    team.publish({"walrus.md": "Papaya."})
    assert (found("mango"), found("papaya")) == ([], ["walrus.md"])
    team.publish({"walrus.md": None, "otter.md": "Papaya."})
    assert (found("walrus"), found("otter")) == ([], ["otter.md"])
    team.publish({"otter.md": None})
    assert team.sql(OCCURRENCES, team.id) == []
    team.publish({"otter.md": "Quince."})
    assert found("quince") == ["otter.md"]


def test_a_change_that_is_not_searched_rewrites_no_posting(team):
    versions = "select xmin::text from jarvis.buckets where workspace_id = %s"
    team.publish({"a.md": memory("Mango.", tier="soft")})
    before = team.sql(versions, team.id)
    team.publish({"a.md": memory("Mango.", tier="medium")})
    assert team.sql(versions, team.id) == before != []


def test_a_line_added_to_a_long_file_rewrites_the_buckets_of_few_terms(team):
    rows = "select bucket, xmin::text from jarvis.buckets where workspace_id = %s"
    log = "".join(f"Entry t{n} of the log.\n" for n in range(599))
    team.publish({"log.md": log})
    before = set(team.sql(rows, team.id))
    team.publish({"log.md": f"{log}Mango\n"})
    assert 1 <= len(set(team.sql(rows, team.id)) - before) < len(before) / 4


def test_another_table_can_use_the_same_terms(team):
    matching = """select jarvis.terms_of('Rotated the signingKeys')
                  && array(select term from jarvis.query_terms(%s) where not weak)"""
    with as_role(team.login("reader")) as reader:
        answers = [reader.execute(matching, [q]).fetchone() for q in ("a key", "the door")]
    assert answers == [(True,), (False,)]


def test_the_quick_branches_give_the_words_that_the_patterns_would(team):
    draw = random.Random(1)
    parts = [
        "a",
        "a",
        "to",
        "Up",
        "X",
        "v2",
        "7",
        "é",
        "-",
        "-",
        "_",
        "_",
        ".",
        "[[",
        "]]",
        "`",
        ",",
    ]
    chunks = {"".join(draw.choices(parts, k=draw.randint(1, 6))) for _ in range(4000)}
    both = """select chunk, jarvis.words(chunk), jarvis.mixed_words(chunk)
              from unnest(%s::text[]) as chunk"""
    for chunk, quick, thorough in team.sql(both, [*chunks, "a-" * 49 + "bb", "a-" * 60 + "b"]):
        assert sorted(quick or ()) == sorted(thorough or ()), chunk


@pytest.fixture(scope="module")
def crowd(spine, tmp_path_factory):
    """Three blocks of memories that all have the word "service"."""
    team = Team(spine, tmp_path_factory.mktemp("crowd"))
    files = {f"{n}.md": f"Service, service {'odd' if n % 2 else 'even'} t{n}." for n in range(1200)}
    team.publish(files | {"7.md": "Service odd marzipan.", "9.md": "Service, service odd even."})
    return team


def test_blocks_that_were_built_side_by_side_hold_the_terms_of_their_own_memories(crowd):
    one_by_one = """
        select id, term, jarvis.slice_at(place), jarvis.bytes_at(place)
        from jarvis.memories as m,
            jarvis.postings_of(array[jarvis.as_searchable(m)], array[id]), unnest(places) as place
        where workspace_id = %s"""
    sizes = "select memories from jarvis.blocks where workspace_id = %s order by id"
    assert crowd.sql(sizes, crowd.id) == [(500,), (500,), (200,)]
    assert sorted(crowd.sql(OCCURRENCES, crowd.id)) == sorted(crowd.sql(one_by_one, crowd.id))


@pytest.mark.parametrize(
    ("query", "first", "most_buckets"),
    [
        ("t1100", "1100.md", 3),
        ("service", "0.md", 3),
        ("odd service marzipan", "7.md", 9),
        ("odd even", "9.md", 6),
        ("marzipna", "7.md", 800),
    ],
)
def test_the_reader_scans_no_table_and_fetches_few_rows(crowd, query, first, most_buckets):
    with as_role(crowd.login("reader")) as reader, reader.transaction():
        [(hits,)] = reader.execute("select api.search(%s, 'shop')", [query]).fetchall()
        reads = {name: (scans, rows) for name, scans, rows in reader.execute(READS)}
    assert hits[0]["path"] == first
    assert reads["memories"][0] == reads["buckets"][0] == 0
    assert reads["memories"][1] <= 100
    assert reads["buckets"][1] <= most_buckets
