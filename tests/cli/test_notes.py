import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from jarvis_mcp.tools import Tools
from jarvis_sync.exchange import note_file
from tests.support.world import hard_rule, paths, write_files


def test_saving_under_a_key_updates_the_note_and_keeps_its_history(shop):
    shop.jarvis(
        "note", "add", "Started", "--kind", "progress", "--key", "login", "--ref", "ENG-441"
    )
    shop.jarvis("note", "add", "Fixed", "--key", "login", "--ref", "abc123")
    shop.jarvis("note", "add", "Unrelated", "--ref", "ENG-4410")
    [note] = shop.jarvis("note", "list", "--ref", "eng-441")
    assert (note["key"], note["kind"], note["text"]) == ("login", "progress", "Fixed")
    assert (note["refs"], note["branches"]) == (["ENG-441", "abc123"], ["main"])
    assert [v["text"] for v in shop.jarvis("note", "show", "login")["history"]] == [
        "Started",
        "Fixed",
    ]
    assert 'Did you mean "gotcha"' in shop.fails("note", "add", "X", "--kind", "gotca")


def test_promote_writes_a_memory_file_that_syncs(team, repo):
    note = {"text": "Money is in cents. Floats round.", "kind": "decision", "refs": ["ENG-1"]}
    team.call("save_notes", project="shop", notes=[note | {"key": "k"}])
    assert repo.jarvis("note", "promote", "note:k") == {"path": "memory/money-is-in-cents.md"}
    repo.land()
    shown = repo.jarvis("show", "money is in cents")
    assert (shown["kind"], shown["refs"]) == ("decision", ["ENG-1"])


STORIES = [
    {"id": "ENG-2", "title": "Tax: EU", "status": "done", "date": "2026-02-01"},
    {"id": "ENG-1", "title": "Cart", "kind": "workdone", "date": "2026-01-01"},
]


@pytest.mark.parametrize(
    ("text", "keys"),
    [
        (json.dumps(STORIES), {"ENG-1", "ENG-2"}),
        (json.dumps({"stories": STORIES}), {"ENG-1", "ENG-2"}),
        (
            "# Log\n\n## ENG-1 Cart\nDone.\n### Detail\nMore.\n\n## Tax\nA\n## Tax\nB",
            {"eng-1-cart", "tax", "tax-2"},
        ),
    ],
    ids=["list", "object", "markdown"],
)
def test_an_import_run_twice_changes_nothing(team, shop, text, keys):
    assert shop.jarvis("note", "import", "-", stdin=text)["added"] == len(keys)
    notes = team.call("notes", project="shop")
    assert {note["key"] for note in notes} == keys
    assert len(team.call("notes", project="shop", ref="ENG-1")) == 1
    assert shop.jarvis("note", "import", "-", stdin=text)["unchanged"] == len(keys)
    exported = note_file.parse("notes.md", note_file.render(notes))
    assert {note["change"] for note in team.call("save_notes", project="shop", notes=exported)} == {
        "unchanged"
    }
    assert len(team.call("timeline", project="shop")) == len(keys)


def test_an_imported_note_is_recalled_at_its_files_at_once(shop):
    write_files(shop.root, {"pay.py": ""})
    stories = json.dumps([{"id": "ENG-1", "title": "Round down", "files": ["pay.py"]}])
    shop.jarvis("note", "import", "-", stdin=stories)
    event = {"session_id": "s", "tool_name": "Read", "tool_input": {"file_path": "pay.py"}}
    told = shop.run("jarvis", "hook", "post-tool-use", stdin=json.dumps(event)).stdout
    assert "Round down" in told


def test_the_timeline_tells_one_modules_story_in_order(shop):
    shop.jarvis("module", "add", "billing")
    shop.jarvis("note", "import", "-", "--module", "billing", stdin=json.dumps(STORIES))
    shop.jarvis("note", "add", "Of the core")
    assert [e["key"] for e in shop.jarvis("note", "timeline", "--module", "billing")] == [
        "ENG-1",
        "ENG-2",
    ]
    chart = shop.jarvis("note", "timeline", "--module", "billing", "--format", "mermaid")["mermaid"]
    assert 'e1["note#58; Tax#58; EU status#58; done"]' in chart
    assert chart.endswith("e0 --> e1")
    assert "story 1: it has none of" in shop.fails("note", "import", "-", stdin='[{"id": 1}]')


def test_a_module_in_use_leaves_the_others_out(team, shop):
    team.publish(
        {f"{name}.md": hard_rule(f"Rule of {name}", module=name) for name in ("billing", "auth")}
    )
    assert [module["name"] for module in shop.jarvis("module", "list")] == ["auth", "billing"]
    assert 'Did you mean "billing"' in shop.fails("module", "use", "biling")
    shop.jarvis("handoff", "save", "--now", "Core work")
    assert shop.jarvis("module", "use", "Billing") == {"module": "billing"}
    assert shop.jarvis("status")["module"] == "billing"
    shop.jarvis("handoff", "save", "--now", "Invoices")
    context = shop.context()
    assert all(words in context for words in ("No deploys", "Rule of billing", "Invoices"))
    assert not any(words in context for words in ("Rule of auth", "Core work"))
    assert sorted(paths(shop.jarvis("search", "rule deploys"))) == ["billing.md", "freeze.md"]
    assert shop.jarvis("module", "unset") == {"module": None}
    assert "Rule of auth" in shop.context()


def test_the_optional_hook_logs_each_commit_once_with_its_ticket(team, repo):
    repo.jarvis("init", "--log-commits")
    repo.git("switch", "-c", "feature")
    write_files(repo.root, {"cart.py": ""})
    repo.git("add", "cart.py")
    repo.git("commit", "-m", "Fix UTF-8 in the cart\n\nCloses ENG-441")
    repo.git("commit", "--amend", "--no-edit", env={"GIT_COMMITTER_NAME": "Bo"})
    [note] = team.call("notes", project="shop")
    assert (note["kind"], note["text"], note["branches"]) == (
        "workdone",
        "Fix UTF-8 in the cart",
        ["feature"],
    )
    assert [ref for ref in note["refs"] if "-" in ref] == ["ENG-441"]
    assert repo.git("rev-parse", "HEAD") in note["refs"]
    repo.jarvis("uninstall")
    assert not (repo.root / ".git/hooks/post-commit").exists()


def test_search_finds_notes_and_a_branchs_stay_with_it_until_it_merges(team, repo):
    repo.land({"memory/tax.md": "Taxes are due in the sandbox."})
    repo.git("switch", "-c", "feature")
    repo.jarvis("note", "add", "The sandbox rounds euros", "--key", "round", "--ref", "ENG-441")

    def found(query="sandbox rounding", **options):
        return paths(team.call("search", project="shop", query=query, **options))

    assert paths(repo.jarvis("search", "sandbox rounding")) == ["note:round", "memory/tax.md"]
    assert found() == found(branch="feature", tier="soft") == ["memory/tax.md"]
    assert found("ENG-441", branch="feature") == ["note:round"]
    for branch, recalled in (("feature", ["note:round"]), ("main", [])):
        assert (
            paths(team.call("recall", project="shop", words="ENG-441", branch=branch)) == recalled
        )
    team.call("promote", project="shop", branch="feature")

    tools = Tools(team.writer.reading, None)
    hit = tools.search("euros").structured_content["results"][0]
    assert "The sandbox rounds euros" in tools.fetch(hit["id"]).structured_content["text"]


def test_one_heading_in_two_files_is_two_notes():
    keys = [
        note_file.parse(name, "## Setup\nText", module)[0]["key"]
        for name, module in (("a.md", None), ("x/b.md", "tax"))
    ]
    assert keys == ["a/setup", "tax/b/setup"]


def test_a_large_import_arrives_and_two_at_once_do_not_deadlock(team, shop):
    lines = [f"- Fact {n}" for n in range(1200)]
    with ThreadPoolExecutor() as pool:
        counts = pool.map(
            lambda order: shop.jarvis("note", "import", "-", stdin="\n".join(order)),
            [lines, lines[::-1]],
        )
    assert sum(each["added"] for each in counts) == len(team.call("notes", project="shop")) == 1200
