"""`make acceptance`: eight promises, each tried on a fresh database.

A check passes, fails, or is unverified because it could not be carried out. Only a pass is good.
"""

import sys
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from ci.fresh import Fresh, fresh_database
from jarvis_cli.failure import reported
from jarvis_core.errors import JarvisError
from jarvis_core.local import spine
from jarvis_core.local_state import LocalState
from jarvis_core.migrator import migrate, migrations

HARD = "---\ntier: hard\n---\n"
Check = Callable[[Fresh], None]


class BrokenError(Exception):
    """The check was carried out, and the promise does not hold."""


def require(holds: object, otherwise: str) -> None:
    if not holds:
        raise BrokenError(otherwise)


def migrations_apply_once(db: Fresh) -> None:
    """Migrations apply, and again as a no-op"""
    names = [migration.name for migration in migrations()]
    recorded = [name for (name,) in db.sql("select name from jarvis.migrations order by number")]
    require(recorded == names, f"{len(recorded)} of {len(names)} migrations are recorded")
    require(migrate(db.url("owner")) == [], "a second run applied something")


def bad_values_are_refused(db: Fresh) -> None:
    """A bad tier or type is refused by the database"""
    db.sync({"a.md": "A"})
    for column in ("tier", "type"):
        for value, sqlstate in (("'nonsense'", "23514"), ("null", "23502")):
            refusal = db.refusal(f"update jarvis.memories set {column} = {value} where true")
            require(refusal == sqlstate, f"{column} = {value} gave {refusal or 'no error'}")


def second_sync_changes_nothing(db: Fresh) -> None:
    """A second sync changes nothing"""
    require(db.sync({"a.md": HARD + "See [[b]].", "b.md": "B"}).added == 2, "nothing was synced")
    before = db.all_rows()
    require(db.sync({}).changed == 0, "it reported changes")
    require(db.all_rows() == before, "it wrote rows")


def startup_is_25_hard_rules(db: Fresh) -> None:
    """Startup gives at most 25 rules, all hard"""
    files = {f"a-{tier}.md": f"---\ntier: {tier}\n---\nText" for tier in ("medium", "soft")}
    db.sync(files | {f"hard-{number}.md": HARD + "Text" for number in range(30)})
    text = db.reader.call("startup", project=db.project)["text"]
    rules = [line for line in text.splitlines() if line.startswith("## ")]
    require(len(rules) == 25, f"it gave {len(rules)} of 30 hard rules")
    require(all("(hard-" in rule for rule in rules), "it gave a memory that is not hard")


def graph_keeps_its_rules(db: Fresh) -> None:
    """Vocabulary, merging, dangling edges and provenance"""
    terms = db.reader.call("vocabulary")
    require((len(terms["kinds"]), len(terms["relations"])) == (13, 12), "terms are not 13 and 12")
    address = {"project": db.project, "origin": "acceptance"}
    try:
        db.writer.call("import_graph", **address, nodes=[{"name": "x", "kind": "tol"}])
        raise BrokenError("a misspelt kind was taken")
    except JarvisError as error:
        require('"tool"' in str(error), "a misspelt kind did not get the nearest name")
    nodes = [{"name": name, "kind": "tool"} for name in ("Build Server", "build-server", "git")]
    edges = [{"from": "git", "relation": "part_of", "to": to} for to in ("build_server", "nothing")]
    for _ in range(2):
        answer = db.writer.call("import_graph", **address, nodes=nodes, edges=edges)
        require("nothing" in answer["edges"][1], "a dangling edge was not reported")
    counts = [db.count(table) for table in ("nodes", "edges", "provenance")]
    require(counts == [2, 1, 3], f"nodes, edges and provenance number {counts}, not 2, 1 and 3")


def history_is_kept(db: Fresh) -> None:
    """Lines, links and append-only revisions"""
    db.sync({"a.md": "One\nSee [[b]]\n", "b.md": "B"})
    db.sync({"a.md": "Two\nSee [[b]]\n"})
    lines = db.sql("select text, ended_in is null from jarvis.lines order by text")
    expected = [("B", True), ("One", False), ("See [[b]]", True), ("Two", True)]
    require(lines == expected, f"the lines are {lines}")
    require(db.count("links where target_id is not null") == 1, "the link is not a resolved row")
    require(db.count("revisions") == 3, "there is not one revision for each change")
    for statement in (
        "update jarvis.revisions set author = '' where true",
        "delete from jarvis.revisions where true",
        "truncate jarvis.revisions",
    ):
        require(db.refusal(statement), f"`{statement}` went through")


def reversal_flags_dependants(db: Fresh) -> None:
    """A reversal flags its dependants"""

    def stale() -> list[str]:
        found = db.reader.call("check", project=db.project, name="stale_premise")
        return [finding["subject"] for finding in found]

    db.sync({"a.md": "A", "b.md": "---\nrests_on: a\n---\n", "c.md": "---\nimplements: b\n---\n"})
    require(stale() == [], "something was stale before the reversal")
    db.sync({"d.md": "---\nreverses: a\n---\n"})
    require(stale() == ["b.md", "c.md"], f"it flagged {stale()}")


def outsiders_see_nothing(db: Fresh) -> None:
    """anon and authenticated see nothing, and the reader cannot write"""
    db.sync({"a.md": HARD + "See [[a]]."})
    require(db.sql("select 1 from jarvis.memories", "jarvis_reader"), "the reader sees nothing")
    for role in ("anon", "authenticated"):
        for name in db.relations("r", "v"):
            query = f"select 1 from {name}"
            require(db.refusal(query, role) or not db.sql(query, role), f"{role} reads {name}")
        runnable = db.sql(
            f"""select proname from pg_proc where pronamespace = 'api'::regnamespace
                and has_function_privilege('{role}', oid, 'execute')"""
        )
        require(not runnable, f"{role} may call {runnable}")
    for name in db.relations("r"):
        privileges = "'insert, update, delete, truncate'"
        [(may,)] = db.sql(f"select has_table_privilege('jarvis_reader', '{name}', {privileges})")
        require(not may, f"the reader may write {name}")
    publish = f"select api.publish('{db.project}', 0, folder => 'f', machine => 'm')"
    require(db.refusal(publish, "jarvis_reader") == "42501", "the reader may publish")


CHECKS: list[Check] = [
    migrations_apply_once,
    bad_values_are_refused,
    second_sync_changes_nothing,
    startup_is_25_hard_rules,
    graph_keeps_its_rules,
    history_is_kept,
    reversal_flags_dependants,
    outsiders_see_nothing,
]


def outcome(check: Check, cluster: LocalState, tamper: str | None = None) -> tuple[str, str]:
    """`tamper` is SQL to run first, with which the tests show that each check can fail."""
    try:
        with TemporaryDirectory() as folder, fresh_database(cluster, Path(folder)) as db:
            if tamper:
                db.sql(tamper)
            check(db)
    except BrokenError as error:
        return "fail", str(error)
    except Exception as error:
        return "unverified", str(error)
    return "pass", ""


def report(outcomes: list[tuple[str, str]]) -> int:
    """Prints the outcomes, and returns the exit status."""
    for number, (check, (result, cause)) in enumerate(zip(CHECKS, outcomes, strict=True), 1):
        print(f"{number}. {result:11}{check.__doc__}" + (f": {cause}" if cause else ""))
    return 0 if all(result == "pass" for result, _ in outcomes) else 1


if __name__ == "__main__":
    with reported():
        try:
            with spine.throwaway(transport="direct") as state:
                outcomes = [outcome(check, state) for check in CHECKS]
        except JarvisError as error:
            outcomes = [("unverified", error.message)] * len(CHECKS)
        sys.exit(report(outcomes))
