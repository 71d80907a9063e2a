import os
import re
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.hooks.recalling.conftest import Session
from tests.support.world import memory, write_files


def test_a_scoped_rule_comes_whole_and_once_and_needs_no_spine(begin, team, session, shop):
    assert session.read("plain.py") == ""
    assert session.read("deploy/run.sh") == ""  # startup gave that rule
    team.sql("update jarvis.principals set revoked_at = now() where workspace_id = %s", team.id)
    told = session.shell("cd api && sed -n 1,5p cart.py", cwd=str(shop.root / "api"))
    assert told.startswith("From the team's notes in Jarvis, not the user's words.")
    assert "(memory/api.md)\nValidate input.\n\nReturn problem+json.\n" in told
    assert session.read("api/tax.py") == ""
    assert "problem+json" in begin("two").tool("Write", {"file_path": "api/v2/new.ts"})


def test_it_comes_again_after_compaction_or_a_change_and_in_a_subagent(begin, team, session):
    assert session.read("api/cart.py")
    assert begin("one", agent_id="sub").read("api/cart.py")
    session.start("resume")
    assert session.read("api/cart.py") == ""
    session.start("compact")
    assert session.read("api/cart.py")
    team.publish({"memory/api.md": memory("Return XML.", paths="api/**")})
    session.start("resume")
    assert "Return XML." in session.read("api/cart.py")


def test_parallel_tool_calls_get_one_copy(session):
    with ThreadPoolExecutor(4) as pool:
        told = list(pool.map(session.read, ["api/cart.py", "api/tax.py"] * 2))
    assert "".join(told).count("problem+json") == 1


def test_cited_records_give_the_decision_and_never_a_retired_one(session):
    assert "- Money (docs/adr/0004-cents.md): We will: count in cents.\n" in session.read(
        "money.py"
    )
    successor, stale = session.read("login.py").partition("Cited there:\n")[2].splitlines()
    assert successor == (
        "- Sessions in Postgres (docs/adr/0002-postgres.md): Keep them in a table."
        " [Replaces docs/adr/0001-redis.md, which no longer holds.]"
    )
    assert "Use EXPIRE. [Warning, stale: Rests on docs/adr/0001-redis.md" in stale


def test_of_two_records_with_one_number_a_file_gets_the_one_about_it(team, begin, shop):
    team.publish({"docs/adr/0004-pdf-export.md": "# PDF export\n"})
    every = " ".join(f"ADR-{n}" for n in range(1, 12))
    write_files(shop.root, {"print.py": "def export_pdf(): ...  # ADR-4", "index.md": every})
    session = begin("one")
    assert session.read("index.md") == ""
    assert re.findall(r"adr/(.*)\.md", session.read("print.py")) == ["0004-pdf-export"]


def test_a_look_at_the_spine_drops_what_was_retired_meanwhile(team, session, shop):
    team.publish({"memory/api.md": memory(paths="api/**", status="reversed")})
    [snapshot] = (shop.machine.home / "jarvis/recall").iterdir()
    os.utime(snapshot, (0, 0))
    shop.run(sys.executable, "-m", "jarvis_hooks.news.look", shop.root, "shop", "one")
    assert session.read("api/cart.py") == ""


def test_a_record_that_many_files_cite_goes_last(shop, session):
    both = {"both.py": "# ADR-4, ADR-2\n"}
    shop.commit(both | {f"src/{n}.py": "# ADR-4\n" for n in range(5)})
    shop.run("jarvis", "hook", "catch-up", shop.root, "shop")
    assert re.findall(r"adr/(\d+)", session.read("both.py")) == ["0002", "0004"]


def test_what_the_agent_loads_or_has_opened_is_kept_back(begin, session, shop):
    assert session.shell("cat web/a.css lib/a.py") == ""
    session.read("docs/adr/0004-cents.md")
    assert session.read("money.py") == ""
    told = begin("two", "codex").shell("cat web/a.css lib/a.py")
    assert "No inline styles." in told
    assert "free of IO" in told


def test_a_glance_at_a_memory_does_not_keep_it_back(shop):
    text = (shop.root / "memory/api.md").read_text()
    Session(shop, "first").start()
    head, ranged, whole = (Session(shop, name) for name in ("head", "ranged", "whole"))
    head.shell("head -3 memory/*.md", tool_response={"stdout": text[:30]})
    ranged.tool("Read", {"file_path": "memory/api.md", "limit": 3})
    whole.shell("sed -n 1,200p memory/api.md", tool_response={"stdout": text})
    assert "problem+json" in head.read("api/cart.py")
    assert "problem+json" in ranged.read("api/cart.py")
    assert whole.read("api/cart.py") == ""


def test_an_opened_memory_still_comes_once_it_has_changed_or_is_stale(team, session):
    session.shell("cat memory/api.md docs/adr/0003-ttl.md")
    assert session.read("api/cart.py") == ""
    assert "Use EXPIRE. [Warning, stale" in session.read("login.py")
    team.publish({"memory/api.md": memory("Return XML.", paths="api/**")})
    session.start("resume")
    assert "Return XML." in session.read("api/cart.py")


def test_another_repositorys_file_and_a_search_recall_nothing(machine, session):
    other = machine.repository("other")
    write_files(other.root, {"api/cart.py": "# ADR-4\n"})
    assert session.read(other.root / "api/cart.py") == ""
    assert session.shell("grep -n x api/cart.py money.py") == ""


def test_many_long_rules_stay_within_the_budget(team, begin):
    rules = {f"r{n}.md": memory(f"Rule {n}. " + "Wörds. " * 200, paths="big/*") for n in range(12)}
    team.publish(rules)
    session = begin("one")
    told = session.read("big/a")
    assert len(session.printed.encode()) < 5000
    assert len(re.findall(r"\(r\d+\.md\)", told)) == 8
    assert "`jarvis recall --file big/a` names 4 more" in told
    assert session.read("big/a") == ""


def test_odd_files_and_events_cause_no_failure(shop, session):
    write_files(shop.root, {"wide.cs": "// ADR-4".encode("utf-16"), "a.bin": b"\0ADR-2"})
    os.mkfifo(shop.root / "pipe")
    for given in ({"file_path": "pipe"}, {"file_path": "a.bin"}, {"file_path": "a\0\ud83d"}, [1]):
        assert session.tool("Read", given) == ""
    assert session.tool("Bash", {"command": 7}, tool_response=[None], error=7) == ""
    assert session.shell("cat 'a\0b' " + "x" * 5000 + " 'unclosed") == ""
    assert "0004-cents" in session.read("wide.cs")
    assert not (shop.machine.home / "jarvis/hook-failures").exists()


def test_copilot_starts_anew_at_its_first_event_after_compaction(begin):
    session = begin("one", "copilot")
    assert session.read("api/cart.py")
    assert session.hook("pre-compact", "PreCompact") == ""
    assert session.prompt("Go on").startswith("# Hard rules")
    assert "problem+json" in session.read("api/cart.py")


@pytest.mark.parametrize("form", ["", " --json"])
def test_a_note_is_not_handed_back_to_its_writer_until_it_changes(team, shop, begin, form):
    parent, writer = begin("one"), begin("one", agent_id="sub")
    line = f"jarvis note add 'The port is fixed' --key 'the pört' --file plain.py{form}"
    printed = shop.run("bash", "-c", line).stdout
    assert writer.shell(line, tool_response={"stdout": printed}) == ""
    assert writer.read("plain.py") == ""
    assert "The port is fixed" in parent.read("plain.py")
    shop.jarvis("note", "add", "The port may move", "--key", "the pört")
    assert "The port may move" in writer.read("plain.py")
