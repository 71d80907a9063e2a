"""What each page shows."""

import html
import re
from urllib.parse import urldefrag

import pytest

from jarvis_pages.wording import quoted
from tests.mcp_readonly.serving import server_machine
from tests.pages.conftest import MARKUP
from tests.pages.visiting import Pages, link, titles, words
from tests.support.world import hard_rule


@pytest.fixture
def own(team, monkeypatch):
    """A visit to a workspace that the test may change."""
    for name, value in server_machine(team, "direct").env.items():
        monkeypatch.setenv(name, value)
    return Pages(team).visit("ada")


@pytest.mark.parametrize("transport", ["direct", "postgrest"])
def test_every_link_leads_to_a_safe_page_and_nothing_is_written(cy, shop):
    before, seen, waiting = shop.fingerprint(), set(), {"/p/shop", "/p/shop/find/markup"}
    tips = {f"/memories/{each['id']}" for each in shop.call("list", project="shop", topic="tips")}
    while waiting:
        seen.add(address := waiting.pop())
        page = cy.get(address)
        assert page.status_code == 200, address
        assert page.headers["content-security-policy"].startswith("default-src 'none';")
        assert MARKUP not in page.text, address
        found = {urldefrag(html.unescape(each)).url for each in re.findall(r'href="(/[^"]*)', page.text)}  # fmt: skip
        waiting |= {each for each in found - seen if not each.endswith(tuple(tips))}
    assert len(seen) > 40
    assert shop.fingerprint() == before


def test_the_overview(cy):
    said = words(cy.get("/p/shop"))
    assert "Hard rules in force 3" in said
    assert "room for 22 more rules" in said
    assert "Never force-push guarded" in said
    assert "Expire sessions stale" in said
    assert "Rests on memory/redis.md, which was reversed by memory/postgres.md." in said
    assert re.search(r"Cy 10 Mar 2026 \w{7} .*Sessions live in Postgres Reverses memory/redis.md", said)  # fmt: skip
    assert "and 30 more" in said
    assert "bo with Codex Mend the cart" in said


def test_the_overview_says_which_rules_do_not_fit(own, team):
    team.publish({f"{n:02}.md": hard_rule(f"Rule {n:02}", "Be brief. " + "So it is. " * 90) for n in range(32)})  # fmt: skip
    page, startup = own.get("/p/shop"), team.call("startup", project="shop")
    assert f"{startup['shortened']} rules shortened to fit 7 rules left out" in words(page)
    assert "Rule 25 left out" in words(page)
    assert "32 memories" in words(own.get(link(page, "All hard rules")))


def test_a_list_is_paged_and_keeps_its_filters(cy):
    for query in ("topic=tips", "q=widgets", "q=widgets&status=active"):
        first = cy.get(f"/p/shop/memories?{query}")
        second = cy.get(link(first, "Next"))
        assert sorted(titles(first) + titles(second)) == [f"Tip {n:02}" for n in range(30)]
        assert "Next" not in words(second)
        assert titles(cy.get(link(second, "Previous"))) == titles(first)


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("q=sessions&tier=hard", ["Expire sessions"]),
        ("q=sessions&status=retired", ["Sessions live in Redis"]),
        ("status=retired&q=&tier=", ["Sessions live in Redis"]),
        ("status=stale", ["Expire sessions"]),
        ("q=sessions&status=stale", ["Expire sessions"]),
        ("status=proposed", []),
        ("type=rule&status=active", ["Expire sessions", "Never force-push", "Never drop a table"]),
        ("q=failover&in=all", ["Sessions live in Postgres"]),
    ],
)
def test_filters(cy, query, expected):
    assert titles(cy.get(f"/p/shop/memories?{query}")) == expected


def test_search_marks_the_words_and_finds_notes(cy):
    assert "<mark>failover</mark>" in cy.get("/p/shop/memories?q=failovers").text
    note = words(cy.get(link(cy.get("/p/shop/memories?q=staging"), "Staging")))
    assert re.search("resets at noon.*Earlier versions Staging resets at night", note)


def test_a_memory_has_its_successor_properties_and_links_both_ways(cy):
    rule = cy.get("/p/shop/find/ttl")
    assert "This rests on Sessions live in Redis reversed" in words(rule)
    redis = cy.get(link(rule, "the decision"))
    assert "It was replaced by: Sessions live in Postgres" in words(redis)
    assert "Rests on this Expire sessions stale" in words(redis)
    assert "owner platform" in words(redis)
    assert link(redis, "memory/redis.md") == "https://github.com/acme/shop/blob/main/memory/redis.md"  # fmt: skip


def test_blame_differences_and_a_date(cy):
    redis = cy.get("/p/shop/find/redis")
    blame = words(cy.get(link(redis, "Blame")))
    assert re.search(r"Ada 10 Jan 2026 \w{7} 6 Redis is fast. 7 Bo 10 Feb 2026 \w{7} 8 Keys last two", blame)  # fmt: skip
    history = cy.get(link(redis, "History"))
    assert 'class="removed"><i>8</i><span>Keys last<mark> one</mark>' in history.text
    assert "two hours" in words(cy.get(link(history, "As it read then")))
    then = words(cy.get(redis.url, params={"on": "2026-01-10"}))
    assert "Keys last one hour." in then
    assert then.startswith("Sessions live in Redis active")


def test_the_code_that_cites_a_memory(cy):
    cited = cy.get(link(cy.get("/p/shop/find/postgres"), "Code"))
    assert link(cited, "cart.py:2") == "https://github.com/acme/shop/blob/main/cart.py#L2"


def test_a_deleted_memory_keeps_its_last_text(cy):
    said = words(cy.get("/p/shop/find/old"))
    assert "This memory was deleted" in said
    assert "Deploy by FTP." in said


@pytest.mark.parametrize("view", ["blame", "code"])
def test_a_link_to_a_view_of_a_deleted_memory_says_that_it_was_deleted(cy, view):
    assert "This memory was deleted" in words(cy.get(f"{cy.get('/p/shop/find/old').url}/{view}"))


def test_a_memory_has_its_own_findings_with_their_remedies(cy):
    said = words(cy.get("/p/shop/find/markup"))
    assert re.search('Needs attention 1 dangling link .*"nowhere".* Correct the link', said)
    assert "point it at what is in force now" in words(cy.get("/p/shop/find/ttl"))
    assert "Needs attention" not in words(cy.get("/p/shop/find/push"))


def test_a_private_rule_is_not_shown_as_the_teams(own, team):
    team.publish({"ours.md": hard_rule("Ours")})
    team.publish({"mine.md": hard_rule("Mine")}, client=team.client(person="ada"), source="ada", shared=False)  # fmt: skip
    assert re.findall(r"(\w+) only your agents", words(own.get("/p/shop"))) == ["Mine"]
    assert "only you see this" in words(own.get("/p/shop/find/mine"))
    assert "only you see this" not in words(own.get("/p/shop/find/ours"))


def test_every_list_says_when_it_ends_before_the_page(cy):
    lists = [f"/p/shop/{name}" for name in ("memories", "findings", "changes", "use", "notes", "handoffs")]  # fmt: skip
    redis = cy.get("/p/shop/find/redis").url.path
    for address in lists + [f"{redis}/{view}" for view in ("blame", "history", "code")]:
        page = cy.get(f"{address}?page=9")
        assert "The list ends before this page" in words(page), address
        assert link(page, "Go to its start") == address


def test_a_quote_that_is_cut_inside_a_link_shows_none_of_its_address():
    assert quoted("See [the model](../problems/mo…\n…and more") == "See the model …and more"


def test_search_marks_the_words_in_a_description(cy):
    assert "<mark>Widgets</mark>" in cy.get("/p/shop/memories?q=widgets").text


def test_each_finding_has_its_remedy(cy, shop):
    page = cy.get("/p/shop/findings")
    for finding in shop.call("check", project="shop"):
        assert finding["remedy"].replace("`", "") in words(page)
    assert titles(cy.get(link(page, "Stale premise"))) == ["Expire sessions"]


def test_use(cy):
    page = cy.get("/p/shop/use")
    assert "Jarvis put 2.0 kB into each" in words(page)
    assert "Never force-push hard 7 handed 2 read" in words(page)
    guards = words(cy.get(link(page, "Guards")))
    assert "Never force-push hard 3 stopped Never drop a table hard stopped nothing" in guards
    unused = titles(cy.get(link(page, "Never used")))
    assert unused[:2] == ["Never drop a table", "Expire sessions"]
    assert not {"Never force-push", "Sessions live in Redis"} & set(unused)


def test_a_shared_handoff_is_shown(cy):
    assert "Ship the <strong>cart</strong>" in cy.get("/p/shop/handoffs").text


def test_empty_pages_say_what_to_do_next(own, team):
    assert "jarvis init" in words(own.get("/"))
    team.call("register_repository", names=["new"], branch="main", checkout="new")
    advice = {"": "adopt", "memories": "new", "findings": "check", "changes": "sync", "use": "init"}
    for page, command in (advice | {"notes": "note add", "handoffs": "handoff save"}).items():
        assert f"jarvis {command}" in words(own.get(f"/p/new/{page}"))


@pytest.mark.parametrize(
    ("address", "status", "said"),
    [
        ("/nothing", 404, "no page at this address"),
        ("/p/shpo", 404, 'Did you mean "shop"?'),
        ("/p/shop/memories/" + "9" * 30, 404, "Nothing in project"),
        ("/p/shop/note", 404, "has no note"),
        ("/p/shop/memories?tier=hrad", 400, 'Did you mean "hard"?'),
        ("/p/shop/memories?q=a%00b", 400, "NUL"),
        ("/p/shop/memories?page=-1", 400, "numbered from 1"),
        ("/p/shop/memories?page=999999", 200, "ends before this page"),
        ("/p/shop/memories?q=zebra", 200, "Try other words"),
        ("/p/shop/findings?check=stale", 400, "Did you mean"),
        ("/p/shop/use?days=0", 400, "Choose 7, 30, 90 days"),
        ("/p/shop/find/redis?on=soon", 400, "is not a date"),
        ("/p/shop/find/redis?on=2020-01-01", 404, "did not exist"),
    ],
)
def test_a_wrong_address_gets_its_cause(cy, address, status, said):
    assert said in words(cy.get(address), status)
