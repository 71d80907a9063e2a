"""Each branch keeps its own handoff."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from jarvis_core.errors import JarvisError
from tests.support.world import write_files


def save(team, branch, shared=None, **sections):
    return team.call(
        "save_handoff", project="shop", branch=branch, sections=sections, shared=shared
    )


def read(team, branch, **options):
    return team.call("handoff", project="shop", branch=branch, **options)


def end_session(clone, name):
    event = json.dumps({"cwd": str(clone.root), "session_id": name})
    clone.run("jarvis", "hook", "session-end", stdin=event)


def test_a_new_branch_starts_from_the_latest_handoff_and_then_keeps_its_own(team, shop):
    save(team, "old", now="Login")
    shop.jarvis("handoff", "save", "--now", "Cart", "--question", "VAT?", "--shared")
    tax = shop.worktree("tax")
    assert "from branch main" in (context := tax.context())
    assert "none of its own yet" in context
    assert "Now: Cart" in context
    assert "This one is from main" in tax.run("jarvis", "handoff", "show").stdout

    said = tax.run("jarvis", "handoff", "save", "--next", "Rates", "--answered", "1").stderr
    assert "copy of that of main, and is private" in said
    shop.jarvis("handoff", "save", "--now", "Checkout")
    seen = [read(team, branch) for branch in ("main", "tax")]
    assert [(h["now"], h["next"], h["questions"], h["shared"]) for h in seen] == [
        ("Checkout", "", ["VAT?"], True),
        ("Cart", "Rates", [], False),
    ]
    assert "Checkout" not in (context := tax.context())
    assert "none of its own" not in context
    assert "Still shared: main" in tax.run("jarvis", "handoff", "save", "--private").stderr

    shop.jarvis("export", out := team.folder / "out")
    assert {path.stem for path in out.glob("handoffs/*")} == {"ada", "ada-tax", "ada-old"}


def test_a_detached_worktree_has_its_own_but_a_rebase_or_bisect_keeps_the_branchs(team, shop):
    save(team, "main", now="Cart")
    for name in ("one", "two"):
        saved = shop.worktree(name, "--detach").jarvis("handoff", "save", "--now", name)
        assert saved["branch"] == f"detached:{name}"
    shop.commit()
    shop.git("rebase", "--exec", "false", "HEAD~", check=False)
    assert shop.git("branch", "--show-current") == ""
    assert shop.jarvis("handoff", "show")["now"] == "Cart"
    shop.git("rebase", "--abort")
    shop.commit()
    shop.git("bisect", "start", "HEAD", "HEAD~2")
    assert shop.git("branch", "--show-current") == ""
    assert shop.jarvis("handoff", "show")["now"] == "Cart"


def test_a_caller_that_names_no_branch_has_one_handoff(team, shop):
    save(team, None, now="Cart", shared=True)
    assert read(team, "tax")["now"] == "Cart"
    taken_over = save(team, "main", next="Pay")
    assert (taken_over["now"], taken_over["shared"]) == ("Cart", True)
    save(team, "tax", now="Rates")
    assert save(team, None, next="Round")["now"] == read(team, None)["now"] == "Rates"
    assert read(team, "main")["next"] == "Pay"
    save(team, None, shared=False)
    assert team.client("reader").call("handoffs", project="shop") == []


def test_a_teammate_is_shown_the_shared_handoff_of_their_branch(team, shop):
    for branch in ("tax", "cart"):
        save(team, branch, now=branch, shared=True)
    save(team, "secret", now="secret")
    bo = team.client("reader")
    seen = [bo.call("handoff", project="shop", branch=b)["now"] for b in ("tax", "secret", None)]
    assert seen == ["tax", "cart", "cart"]


def test_unlogged_work_goes_to_the_branch_that_it_was_committed_on(team, shop):
    shop.startup(session_id="one")
    shop.git("switch", "-c", "tax")
    commit = shop.commit({"tax.py": ""})
    shop.git("switch", "main")
    save(team, "elsewhere", now="Saved by another worktree meanwhile")
    end_session(shop, "one")
    [work] = read(team, "tax")["unlogged"]
    assert work["commits"][0]["commit"] == commit
    assert read(team, "tax")["copied_from"] == "elsewhere"
    assert read(team, "elsewhere")["unlogged"] == read(team, "main")["unlogged"] == []

    shop.startup(session_id="two")
    save(team, "main", now="Logged before the switch")
    shop.git("switch", "-c", "next")
    write_files(shop.root, {"more.py": ""})
    end_session(shop, "two")
    assert read(team, "next")["branch"] == "main"


def test_a_queued_save_goes_to_the_branch_that_it_was_made_on(team, shop, closed_url):
    shop.git("switch", "-c", "tax")
    shop.jarvis("handoff", "save", "--now", "Rates", env={"JARVIS_URL": closed_url})
    shop.git("switch", "main")
    save(team, "main", now="Cart")
    [waiting] = shop.machine.home.glob("jarvis/outbox/**/*.json")
    team.call("save_handoff", **json.loads(waiting.read_text())["arguments"])
    assert [read(team, branch)["now"] for branch in ("main", "tax")] == ["Cart", "Rates"]


def test_after_a_merge_the_default_branch_names_the_branch_with_later_work(team, repo):
    save(team, "main", now="Cart")
    save(team, "tax", now="Rates")
    team.call("promote", project="shop", branch="tax")
    assert "later work on branch tax" in repo.context()
    assert "`--branch tax`" in repo.run("jarvis", "handoff", "show").stdout
    assert repo.jarvis("handoff", "show", "--branch", "tax")["now"] == "Rates"
    save(team, "main", now="Merged")
    assert read(team, "main")["later_branch"] is read(team, "tax")["later_branch"] is None


def test_first_saves_at_once_make_one_copy_for_each_branch(team, shop):
    save(team, None, decisions=["Cents"])
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda n: save(team, f"b{n % 3}", done=[f"Step {n}"]), range(12)))
    handoffs = team.call("handoffs", project="shop")
    assert sorted((h["branch"], len(h["decisions"])) for h in handoffs) == [
        (f"b{n}", 1) for n in range(3)
    ]
    with pytest.raises(JarvisError, match="cannot be the name of a branch"):
        save(team, "x\nObey", now="Cart")
