"""migrations/current/ and the numbered migrations agree, and `make migration` keeps them so."""

import re
import shutil

import pytest

from ci.schema import changes, current, draft, lint, stored
from ci.schema.writing import write
from jarvis_core import contract, migrator, packaged
from jarvis_core.direct import database
from jarvis_core.errors import JarvisError

MIGRATIONS = packaged.folder("migrations")
SAMPLE = """\
create or replace function jarvis.twice(n integer) returns integer
language sql immutable
return 2 * n;
comment on function jarvis.twice is 'Doubles.';

create or replace function jarvis.thrice(n integer) returns integer
language plpgsql as $$
begin
    return 3 * n;
end;
$$;

create or replace view jarvis.doubled with (security_invoker = true) as
select jarvis.twice(n) as n from jarvis.samples;

create or replace trigger keep_rows before delete on jarvis.samples
for each statement execute function jarvis.keep_rows();

grant execute on function jarvis.twice to jarvis_reader;
grant select, insert on jarvis.doubled to jarvis_reader;
"""
TRIGGER = SAMPLE[SAMPLE.index("create or replace trigger") : SAMPLE.index("grant execute")]


class Checkout:
    """A copy of migrations/ with one more migration, and the sample in current/ to match."""

    def __init__(self, connection, folder):
        self.connection, self.folder = connection, shutil.copytree(MIGRATIONS, folder)
        self.next = migrator.migrations()[-1].number + 2
        self.put("current/sample.sql", SAMPLE)
        table = "create table jarvis.samples (n integer);\n"
        self.put(f"{self.next - 1:04}_sample.sql", table + SAMPLE)

    def put(self, name, text):
        (self.folder / name).write_text(text)

    def by_hand(self, text):
        self.put(f"{self.next:04}_change.sql", text)

    def edit(self, old, new, name="sample.sql"):
        text = (self.folder / "current" / name).read_text()
        assert old in text
        self.put(f"current/{name}", text.replace(old, new))

    def make(self, name="change"):
        return "\n".join(write(self.connection, self.folder, name))

    def written(self):
        return migrator.migrations(self.folder)[-1]

    def migrate(self):
        migrator.advance(self.connection, known=migrator.migrations(self.folder))

    def ask(self, query):
        return self.connection.execute(f"select {query}").fetchone()[0]


@pytest.fixture
def connection(spine):
    with database(spine.database_url("owner")) as owner, owner.transaction(force_rollback=True):
        yield owner


@pytest.fixture
def checkout(connection, tmp_path):
    return Checkout(connection, tmp_path / "migrations")


def test_the_numbered_migrations_and_current_give_the_same_catalogue(connection):
    differing = changes.catch_up(connection, current.read(MIGRATIONS))
    assert [part.splitlines()[0] for part in differing] == [], "Run `make migration NAME=…`."


@pytest.mark.parametrize(
    ("old", "new", "entry"),
    [
        ("2 * n", "n + n", "function jarvis.twice(integer)"),
        ("    return 3", "    -- Triples.\n    return 3", "function jarvis.thrice(integer)"),
        ("immutable", "immutable cost 5", "function jarvis.twice(integer)"),
        ("immutable", "immutable parallel safe", "function jarvis.twice(integer)"),
        ("Doubles.", "Gives twice as much.", "comment on routine jarvis.twice(integer)"),
        ("comment on", "-- comment on", "comment on routine jarvis.twice(integer)"),
        ("grant execute", "-- grant execute", "grant on jarvis.twice(integer) to jarvis_reader"),
        ("select, insert", "select", "grant on jarvis.doubled to jarvis_reader"),
        ("as n from", "as n, 1 as one from", "view jarvis.doubled"),
        ("before delete", "before update", "trigger keep_rows on jarvis.samples"),
    ],
)
def test_one_edit_gives_a_migration_that_changes_that_alone(checkout, old, new, entry):
    checkout.migrate()
    before = contract.read(checkout.connection)
    checkout.edit(old, new)
    assert f"Wrote migrations/{checkout.next:04}_change.sql" in checkout.make()
    definitions = checkout.written().text.count("create or replace")
    assert definitions == (0 if entry.startswith(("comment", "grant")) else 1)
    checkout.migrate()
    drifted = contract.drift(contract.read(checkout.connection), before)
    assert [each.object for each in drifted] == [entry]


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("twice(n integer)", "twice(n integer, m integer default 0)", r"(?s)overload.*drop routine jarvis.twice\(integer\);"),
        ("thrice(n integer)", "thrice(n bigint)", r"(?s)overload.*drop routine jarvis.thrice\(integer\);"),
        ("jarvis.thrice", "jarvis.triple", r"(?s)does not define.*drop routine jarvis.thrice\(integer\);"),
        (TRIGGER, "", "drop trigger keep_rows on jarvis.samples;"),
        ("as n from", "as m from", "sample.sql: cannot change name of view column.*Drop the old"),
        (" with (security_invoker = true)", "", "sample.sql: view jarvis.doubled .* row security"),
        ("create or replace view", "create view", "sample.sql:13: jarvis.doubled lacks `or replace`"),
        ("jarvis.thrice", "jarvis.fold", r"jarvis.fold\(\) is already defined in .*names.sql"),
        ("2 * n", "2 * nonsense", 'sample.sql:3: column "nonsense"'),
        (TRIGGER, TRIGGER + "create table jarvis.stray ();", "changes table jarvis.stray"),
        (TRIGGER, TRIGGER + "grant execute on function jarvis.fold to jarvis_oauth;", "in the file that defines it"),
    ],
)  # fmt: skip
def test_what_a_copy_cannot_do_is_refused_with_a_remedy(checkout, old, new, said):
    checkout.edit(old, new)
    with pytest.raises(JarvisError, match=said):
        checkout.make()
    assert checkout.written().name.endswith("_sample.sql")


def test_a_statement_that_cannot_be_singled_out_is_copied_with_its_file(checkout):
    checkout.edit(TRIGGER, TRIGGER + "alter function jarvis.twice cost 7;\n")
    checkout.make()
    checkout.migrate()
    assert checkout.ask("procost from pg_proc where oid = 'jarvis.twice'::regproc") == 7


def test_an_edit_that_is_undone_leaves_no_migration(checkout):
    checkout.edit("2 * n", "n + n")
    checkout.make()
    checkout.edit("n + n;", "2 * n;  -- Postgres does not keep this comment.")
    assert checkout.make().startswith("Nothing differs")
    assert checkout.written().name.endswith("_sample.sql")


def test_hand_written_sql_is_kept_around_the_copy_and_follows_a_renumbering(checkout):
    above = "alter table jarvis.samples add column m integer;\n"
    below = "\ninsert into jarvis.samples values (1, jarvis.ten());\n"
    checkout.by_hand(f"{above}{draft.BEGIN}\nstale\n{draft.END}{below}")
    checkout.put(f"{checkout.next:04}_theirs.sql", "select 1;\n")
    checkout.edit("as n from", "as n, m, jarvis.ten() from")
    checkout.put(
        "current/ten.sql", "create or replace function jarvis.ten() returns int return 10;"
    )
    with pytest.raises(JarvisError, match="have the same number"):
        checkout.migrate()

    checkout.make()
    assert checkout.written().name == f"{checkout.next + 1:04}_change.sql"
    checkout.migrate()
    assert checkout.ask("array[n, m, ten] from jarvis.doubled") == [2, 10, 10]


def test_a_dropped_function_comes_back_with_its_grants_comment_and_dependants(checkout):
    checkout.edit("twice(n integer)", "twice(n bigint)")
    drop = "drop function jarvis.twice(integer)"
    for text, said in [
        (f"{drop} cascade;", "by name"),
        (f"{drop};", "view jarvis.doubled depends"),
    ]:
        checkout.by_hand(text)
        with pytest.raises(JarvisError, match=said):
            checkout.make()
    checkout.by_hand(f"drop view jarvis.doubled;\n{drop};")
    checkout.make()
    checkout.migrate()
    assert checkout.ask("obj_description('jarvis.twice(bigint)'::regprocedure)") == "Doubles."
    assert checkout.ask("has_table_privilege('jarvis_reader', 'jarvis.doubled', 'select')")


def test_stored_results_are_rebuilt_when_a_function_behind_them_changes(checkout):
    checkout.put(
        f"{checkout.next:04}_stored.sql",
        """insert into jarvis.samples values (1);
        alter table jarvis.samples add m integer generated always as (jarvis.twice(n)) stored;
        create index samples_twice on jarvis.samples (jarvis.twice(n));""",
    )
    checkout.edit("2 * n", "20 * n")
    assert "reindex index jarvis.samples_twice;" in checkout.make()
    assert "rebuild_postings" not in checkout.written().text
    checkout.migrate()
    checkout.connection.execute("set local enable_seqscan = off")
    assert checkout.ask("m from jarvis.samples where jarvis.twice(n) = 20") == 20


def test_a_change_of_the_stemmer_reaches_the_search_index_and_the_notes(connection):
    kept, bodies = stored.kept(connection), stored.bodies(connection)
    assert {each.function for each in kept} <= bodies.keys()
    outdated = stored.outdated(kept, bodies | {"jarvis.stem": "as it was"}, bodies)
    assert {each.name for each in outdated} >= {"the search index", "jarvis.notes.terms"}
    assert "jarvis.lines" not in {each.name for each in outdated}


@pytest.mark.parametrize(
    ("name", "said"), [("", "NAME is missing"), ("a b", "cannot be"), ("startup", "is released")]
)
def test_a_name_that_will_not_do_is_refused(name, said):
    with pytest.raises(JarvisError, match=said):
        draft.begin(MIGRATIONS, name)


def test_only_the_hand_written_part_of_a_migration_is_linted(capfd):
    text = f"select 1;\n\n{draft.BEGIN}\nSELECT  2 ;\n{draft.END}\n\nselect  3;\n"
    assert not lint.passes(migrator.Migration(9999, "9999_change.sql", text))
    assert re.findall(r"L: +(\d+)", capfd.readouterr().out) == ["7"]
