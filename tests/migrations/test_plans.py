"""Hot paths go by index. Postgres counts the rows that a call reads, however deep its plans lie."""

import pytest
from psycopg.types.json import Jsonb

from ci.bench import graph
from ci.bench.notes import Notes
from jarvis_core.direct import DirectClient
from jarvis_sync.publishing.folder_source import sync_folder
from jarvis_sync.reading import memory_file
from tests.support.world import as_role, hard_rule, memory, write_files

NOTES = Notes(1500)
LEAF = NOTES.stem(30)  # little rests on it
READS = [
    "api.startup('shop')",
    "api.rules('shop')",
    "api.status('shop')",
    f"api.show('shop', '{LEAF}')",
    f"api.blame('shop', '{LEAF}')",
    f"api.log('shop', '{LEAF}')",
    "api.log('shop', max_results => 20)",
    f"api.why('shop', '{LEAF}', depth => 2)",
    f"api.impact('shop', '{LEAF}')",
    f"api.graph('shop', '{LEAF}', depth => 1)",
]
ROWS_READ = """
    select coalesce(indrelid, pg_class.oid)::regclass::text,
        sum(pg_stat_get_xact_tuples_returned(pg_class.oid))::integer
    from pg_class left join pg_index on pg_class.oid = indexrelid
    where relnamespace = 'jarvis'::regnamespace group by 1"""
PUBLISH = "api.publish('shop', %s, %s, folder => 'notes', machine => 'laptop')"


def tables_read(connection, call, *arguments, at_least):
    """The tables of which a call reads this many rows or index entries."""
    with connection.transaction():
        before = dict(connection.execute(ROWS_READ))
        connection.execute(f"select {call}", arguments or None)
        after = dict(connection.execute(ROWS_READ))
    return {t: rows - before[t] for t, rows in after.items() if rows - before[t] >= at_least}


@pytest.fixture
def owner(migrated_database):
    """A connection to a database that has no statistics until a test asks for them."""
    with as_role(migrated_database) as connection:
        tables = "select tablename from pg_tables where schemaname = 'jarvis'"
        for (table,) in connection.execute(tables).fetchall():
            connection.execute(f"alter table jarvis.{table} set (autovacuum_enabled = off)")
        yield connection


@pytest.fixture
def publish(owner):
    """Publishes files in the owner's one session, and returns the tables that this read much of."""

    def step(files, at_least, **about):
        changes = [
            {"path": path, "blob": str(hash(text)), "document": document(path, text)}
            for path, text in files.items()
        ]
        [(generation,)] = owner.execute("select coalesce(max(generation), 0) from jarvis.sources")
        steps = Jsonb([{"changes": changes, **about}])
        return tables_read(owner, PUBLISH, generation, steps, at_least=at_least)

    def document(path, text):
        return memory_file.read(path, text.encode(), memory_file.Vocabulary()).document

    return step


def test_hot_reads_scan_no_table_with_or_without_statistics(
    spine, migrated_database, owner, tmp_path
):
    folder = graph.write(tmp_path / "notes", NOTES, reversals=3)
    sync_folder(DirectClient(migrated_database, 120), folder, "shop", shared=True)

    def scans(plan_cache_mode):
        with as_role(spine.database_url("reader", owner.info.dbname)) as reader:
            reader.execute(f"set plan_cache_mode = {plan_cache_mode}")
            assert tables_read(reader, "api.list('shop')", at_least=NOTES.count), (
                "nothing is counted"
            )
            found = {call: tables_read(reader, call, at_least=NOTES.count) for call in READS}
        return {call: tables for call, tables in found.items() if tables}

    modes = ("force_custom_plan", "force_generic_plan")
    assert [scans(mode) for mode in modes] == [{}, {}]
    owner.execute("analyze")
    assert [scans(mode) for mode in modes] == [{}, {}]


@pytest.mark.parametrize("analysed_when_small", [False, True])
def test_plans_made_for_a_small_source_scan_nothing_once_it_has_grown(
    owner, publish, analysed_when_small
):
    def files(numbers, ending=""):
        return {
            f"{n}.md": f"# Note {n}\nSee [[{n + 1}]] and [[{n // 2}]].{ending}" for n in numbers
        }

    publish(files(range(3)), at_least=1)
    if analysed_when_small:
        owner.execute("analyze")
    publish(files(range(3), "\nMore."), at_least=1)
    for start in range(3, 2003, 500):
        publish(files(range(start, start + 500)), at_least=1)
    assert publish(files([2003]), at_least=200) == {}
    assert publish(files([300], "\nMore."), at_least=200) == {}


def test_a_long_file_is_read_a_few_times_when_rewritten_and_when_brought_back(publish):
    first, second = ({"a.md": "".join(f"{word} {n}\n" for n in range(1000))} for word in "ab")
    publish(first, at_least=1)
    assert publish(second, at_least=20_000) == {}
    assert publish(first, at_least=20_000, rewritten=True) == {}


def test_a_link_to_the_file_beside_it_does_not_read_every_namesake(publish):
    files = {f"skill-{n}/usage.md": "See [more](reference.md)." for n in range(200)}
    files |= {f"skill-{n}/reference.md": "More." for n in range(200)}
    assert publish(files, at_least=200 * 50) == {}


def test_a_push_does_not_read_the_stale_memories_of_another_project(
    spine, migrated_database, owner, tmp_path
):
    client = DirectClient(migrated_database, 120)
    theirs = {f"{n}.md": memory(rests_on="old") for n in range(1500)}
    theirs |= {"old.md": memory(status="superseded")}
    sync_folder(client, write_files(tmp_path / "theirs", theirs), "bank", shared=True)
    rules = {f"{n}.md": hard_rule(f"Rule {n}") for n in range(70)}
    sync_folder(client, write_files(tmp_path / "ours", rules), "shop", shared=True)
    client.call("register_repository", names=["shop"], branch="main", checkout="here")
    draft = memory_file.read("a.md", b"A", memory_file.Vocabulary()).document
    draft["links"] = [{"line": 1, "relation": "rests_on", "target": "@bank/7"}]
    files = [{"path": "a.md", "blob": "1", "document": draft}]
    client.call("save_drafts", project="shop", branch="feature", files=files)
    [finding] = client.call("preview_drafts", project="shop", branch="feature")
    assert finding["detail"] == "through @bank/7.md, rests on @bank/old.md, which was superseded"

    calls = ["api.preview_drafts('shop', 'feature')", "api.startup('shop')", "api.list('shop')"]
    for preparation in ("select", "analyze"):
        owner.execute(preparation)
        with as_role(spine.database_url("writer", owner.info.dbname)) as writer:
            assert tables_read(writer, "api.check('bank')", at_least=1500), "nothing is counted"
            assert [tables_read(writer, call, at_least=1500) for call in calls] == [{}, {}, {}]
