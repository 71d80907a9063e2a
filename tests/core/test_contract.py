import json

from ci.fresh import fresh_database
from jarvis_core import contract

DRIFTS = {
    "alter table jarvis.memories drop constraint memories_tier_check": (
        "missing", "constraint memories_tier_check on jarvis.memories"),
    "grant insert on jarvis.nodes to jarvis_reader": (
        "changed", "grant on jarvis.nodes to jarvis_reader"),
    "grant select (body) on jarvis.memories to anon": (
        "unexpected", "grant on jarvis.memories (body) to anon"),
    "create or replace function jarvis.tiers() returns text[] immutable return array['hard']": (
        "changed", "function jarvis.tiers()"),
    "alter table jarvis.links disable row level security": ("changed", "table jarvis.links"),
    "alter policy readable on jarvis.links using (true)": ("changed", "policy readable on jarvis.links"),
    "alter table jarvis.revisions disable trigger keep_rows": (
        "changed", "trigger keep_rows on jarvis.revisions"),
    "delete from jarvis.kinds where name = 'tool'": ("missing", "kind tool"),
}  # fmt: skip


def test_the_migrations_build_the_snapshot_and_each_drift_is_named(spine, laptop, tmp_path):
    with fresh_database(spine, tmp_path) as db:
        drifted = contract.drift(contract.take(db.url("reader")), contract.expected())
        assert drifted == [], "If the change is meant, run `make contract`."
        db.writer.call("add_term", sort="kind", name="risk")
        laptop.env["JARVIS_DATABASE_URL"] = db.url("reader")
        assert laptop.jarvis("db", "contract", "--check") == []

        for statement in DRIFTS:
            db.sql(statement)
        done = laptop.run("jarvis", "db", "contract", "--check", "--json", check=False)
        assert done.returncode == 1
        assert {(row["change"], row["object"]) for row in json.loads(done.stdout)} == set(
            DRIFTS.values()
        )
        assert "db contract --check" in laptop.run("jarvis", "doctor", check=False).stdout

        elsewhere = contract.take(db.url("reader")) | {"postgres": 99}
        assert len(contract.drift(elsewhere, contract.expected())) == len(DRIFTS)
