"""What a search finds, and in which order."""

import json
from pathlib import Path

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from jarvis_core.errors import JarvisError
from tests.support.world import Team, memory, paths

CASES = json.loads((Path(__file__).parents[1] / "support/cases.json").read_text())["search"]

# A query, the text that it must put first, and a decoy that looks much like it.
KINDS = [
    ("how do we roll back a release?", "Rolling back releases takes a tag.", "How we do lunch."),
    ("src/db/pool.rs", "See `src/db/pool.rs`.", "See src/net/pool.rs and the db folder."),
    ("pool.toml", "Limits are in config/pool.toml today.", "The pool reads some toml."),
    ("--force", "Never push with --force to a shared branch.", "Force a refresh."),
    ("tar -xz", "Unpack with tar -xz as usual.", "The tar is xz."),
    (".env", "Keys stay in .env on each laptop.", "The env is shared."),
    ("session_timeout", "Raise sessionTimeout with some care.", "A timeout ends the session."),
    ("grpc gateway", "GRPCGateway wraps it.", "The gateway is old."),
    ("postgresql", "PostgreSQL holds the orders.", "Post the SQL."),
    ("nodejs", "Node.js runs the site.", "Each node has js."),
    ("C++", "The engine is in C++17.", "The driver is in C."),
    ("c#", "The launcher is in C#.", "Vitamin C."),
    (".NET", "Billing runs on .NET and Windows.", "The net result."),
    ("pay-77", "Refunds wait for PAY-77 to close.", "PAY-78 has 77 comments."),
    ("#9182", "Fixed by #9182.", "Fixed by #9183."),
    ("3.10", "Python 3.10 is the oldest that works.", "3 of 10."),
    ("??", "Prefer ?? for defaults.", "Is it so?"),
    ("migrate down", "Run migrate down first.", "Run migrate up first."),
    ("Zürich", "The zurich office.", "The Munich office."),
    ("lodz strasse", "Łódź, Hauptbahnhof Straße.", "Warsaw."),
    ("ПАРОЛЬ", "Никогда не храните пароль.", "Ничего."),
    ("ｖｐｎ", "Use the VPN.", "Use the proxy."),
    ("terrafrom", "Terraform owns the network.", "The terrace."),
    ("grafanna", "Dashboards are in Grafana.", "Graphs."),
    ("porometheus", "Prometheus scrapes it.", "Promises."),
    ("elas", "Elasticsearch is gone.", "Else."),
    ("回滚失败怎么办", "如果回滚失败就联系值班人员。", "滚动更新很安全。"),
    ("锁", "先加锁再写入。", "先读取再写入。"),
    ("redis 集群", "使用Redis集群保存会话。", "Redis is fast."),
    ("デプロイ", "金曜日にはデプロイしないでください。", "プロジェクトの説明。"),
    ("검토를", "코드 검토는 필수입니다.", "검색은 빠릅니다."),
    ("миграциями", "Миграции запускаются перед развёртыванием.", "Мигрень проходит."),
    ("новая", "Нужен новый ключ.", "Нужна новость."),
    ("развертывания", "После развёртыванием заняты все.", "Разве нет."),
    ("ΚΑΝΌΝΩΝ", "Ο κανόνας ισχύει.", "Το κανάλι ισχύει."),
    ("الملفات", "احفظ ملف واحد", "احفظ الملك"),
    ("परीक्षणों", "हर परीक्षण चलाएँ।", "परी की कहानी।"),
    ("கோப்புகள்", "இந்த கோப்பு பெரியது.", "இந்த கோயில் பெரியது."),
    ("կանոնները", "Այս կանոնը գործում է։", "Այս կանաչը գործում է։"),
]


@pytest.fixture(scope="module")
def library(spine, tmp_path_factory):
    team = Team(spine, tmp_path_factory.mktemp("library"))
    team.publish(CASES["memories"], project="cases")
    files = {}
    for number, (_, wanted, decoy) in enumerate(KINDS):
        files |= {f"w{number}.md": wanted, f"d{number}.md": decoy}
    team.publish(files)
    return team


def search(team, query, project="shop", **arguments):
    return team.call("search", project=project, query=query, **arguments)


@pytest.mark.parametrize("case", CASES["queries"], ids=lambda case: ascii(case["query"]))
def test_the_shared_cases(library, case):
    found = paths(search(library, case["query"], "cases"))
    assert set(found) <= set(CASES["memories"])
    assert case["first"] is None or found[0] == case["first"]


@pytest.mark.parametrize("number", range(len(KINDS)), ids=[ascii(kind[0]) for kind in KINDS])
def test_each_kind_of_query_finds_its_memory_before_a_decoy(library, number):
    assert paths(search(library, KINDS[number][0]))[:1] == [f"w{number}.md"]


@pytest.mark.parametrize("query", ["", " \n", "the", "pay79", "the xylophone", "C+++++", "备滚"])
def test_a_query_that_nothing_answers_finds_nothing(library, query):
    assert search(library, query, "cases") == []


@settings(max_examples=60)
@given(st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0")))
@example("'a' & !(b | \\ <-> :* %_ [[:")
@example("x" * 100_000)
@example("word " * 5000)
def test_no_query_is_an_error(library, query):
    assert "k8s.md" in paths(search(library, f"kubernetes {query}", "cases", max_results=20))


def test_one_word_is_scored_and_quoted_the_same_on_a_branch_as_off_it(team):
    lines = ["Nothing here.", "The cache is warm.", "Caches expire.", "Other words, and more."]
    files = {
        f"{number}.md": memory("\n".join(lines[n * n % 7 % 4] for n in range(number, 4 * number)))
        for number in range(1, 40)
    }
    team.publish(files | {"cache-notes.md": "Only its name has the word."})
    found = search(team, "cache", max_results=50)
    assert len(found) > 30
    assert found == search(team, "cache", max_results=50, branch="no-drafts")
    assert search(team, "cache") == search(team, "cache", branch="no-drafts")


def test_a_rare_word_outweighs_a_common_one_said_often(team):
    common = {f"{n}.md": "The service restarts." for n in range(8)}
    team.publish(common | {"loud.md": "Service service service.", "rare.md": "The ledger waits."})
    assert paths(search(team, "service ledger"))[0] == "rare.md"


def test_a_title_outweighs_the_body_and_words_together_outweigh_words_apart(team):
    filler = "\n".join(["Nothing here."] * 6)
    team.publish(
        {
            "b1.md": memory("Backups run.", title="Nights"),
            "b2.md": memory("Nights run.", title="Backups"),
            "c1.md": f"Cache notes.\n{filler}\nEviction notes.",
            "c2.md": f"Cache notes.\nEviction notes.\n{filler}",
        }
    )
    assert paths(search(team, "backups")) == ["b2.md", "b1.md"]
    assert paths(search(team, "cache eviction")) == ["c2.md", "c1.md"]


def test_frontmatter_and_the_file_name_are_searched(team):
    keys = {"description": "Of invoices", "topic": "tax", "module": "billing", "refs": "[FIN-12]"}
    team.publish({"year-end.md": memory("# Closing\n\nLock it.", **keys), "other.md": "Other."})
    for query in ("invoices", "tax", "billing", "FIN-12", "year end"):
        [hit] = search(team, query)
        assert (hit["path"], hit["snippet"]) == ("year-end.md", "Lock it.")


def test_the_snippet_is_the_best_lines(team):
    lines = ["Keys are kept.", *["Filler."] * 5, "Rotate the keys.", "Filler.", "Do so monthly."]
    team.publish({"a.md": "\n\n".join(lines), "b.md": f"{'lorem ' * 300}a Zebra {'ipsum ' * 300}"})
    assert search(team, "rotating keys monthly")[0]["snippet"] == "Rotate the keys.\nDo so monthly."
    snippet = search(team, "zebras")[0]["snippet"]
    assert (snippet[0], "a Zebra" in snippet, snippet[-1], len(snippet)) == ("…", True, "…", 300)


def test_the_last_word_of_the_largest_file_is_found(team):
    lines = [" ".join(f"w{line}{n}" for n in range(10)) for line in range(12_900)]
    team.publish({"a.md": "\n".join([*lines, "The needle.", "End."])})
    assert search(team, "needle")[0]["snippet"] == "The needle."


@pytest.mark.parametrize(
    "only",
    [{"tier": "hard"}, {"type": "rule"}, {"topic": "Git"}, {"module": "api"}, {"ref": "eng-1"}],
)
def test_a_filter_reaches_past_many_better_matches(team, only):
    keys = {"tier": "hard", "type": "rule", "topic": "git", "module": "api", "refs": "[ENG-1]"}
    better = {f"{n}.md": "Deploy, deploy." for n in range(60)}
    team.publish(better | {"wanted.md": memory("Think hard before you ever deploy.", **keys)})
    assert paths(search(team, "deploy", max_results=1, **only)) == ["wanted.md"]


def test_a_misspelt_filter_is_refused(library):
    with pytest.raises(JarvisError, match='Did you mean "hard"'):
        search(library, "deploy", tier="hrad")


def test_a_search_stays_in_its_project_unless_asked(library):
    assert search(library, "kubernetes") == []
    [hit] = search(library, "kubernetes", all_projects=True)
    assert hit["project"] == "cases"


def test_a_retired_memory_ranks_below_its_successors(team):
    team.publish(
        {
            "first.md": "Sessions in Redis. Redis, Redis.",
            "second.md": memory("Sessions left Redis for Memcached.", supersedes="first"),
            "third.md": memory("Signed cookies.", supersedes="second"),
        }
    )
    found = search(team, "redis sessions")
    assert paths(found) == ["third.md", "second.md", "first.md"]
    assert [hit["status"] for hit in found] == ["active", "superseded", "superseded"]
    assert paths(search(team, "redis sessions", max_results=1)) == ["third.md"]


def test_a_branch_is_searched_as_it_would_be_once_merged(repo):
    repo.land({f"memory/{n}.md": f"Queue {n} is in Kafka." for n in ("kept", "edited", "gone")})
    repo.git("switch", "-c", "next")
    changes = {"edited": "Now Pulsar.", "gone": None, "new": "Kafka, Kafka."}
    repo.land({f"memory/{name}.md": text for name, text in changes.items()})
    found = repo.jarvis("search", "kafka", "--branch", "next")
    assert paths(found) == ["memory/new.md", "memory/kept.md"]
    assert (found[0]["draft"], found[0]["snippet"]) == ("next", "Kafka, Kafka.")
    assert paths(repo.jarvis("search", "pulsar", "--branch", "next")) == ["memory/edited.md"]
    assert repo.jarvis("search", "pulsar") == []


def test_what_others_may_not_read_changes_nothing_that_they_see(spine, team, tmp_path):
    team.publish({"a.md": "Lunch is at noon.", "b.md": "The merger."})
    colleague = team.client("reader")

    def answers():
        queries = ("lunch", "mergers", "merget", "layoffs", "layofs", "layo")
        return [colleague.call("search", query=query, all_projects=True) for query in queries]

    before = answers()
    secrets = {"x.md": memory("Layoffs after lunch. Merget, merget.", supersedes="a")}
    team.publish(secrets, source="diary", shared=False)
    Team(spine, tmp_path / "others").publish(secrets)
    assert answers() == before
    assert paths(search(team, "layofs")) == ["x.md"]


@pytest.mark.parametrize("query", ["adr/0015-ip-ranges.md", "ADR 15", "adr-0015", "address plan"])
def test_a_query_that_names_a_memory_finds_it_before_those_that_mention_it(team, query):
    mentions = "See adr/0015-ip-ranges.md, ADR 15 (adr-0015), the address plan. " * 3
    team.publish({"adr/0015-ip-ranges.md": f"# Address plan\n{'Subnets. ' * 99}", "b.md": mentions})
    found = team.call("search", project="shop", query=query)
    assert paths(found) == ["adr/0015-ip-ranges.md", "b.md"]
    assert team.call("search", project="shop", query=query, tier="hard") == []
