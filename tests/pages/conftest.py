import pytest

from tests.mcp_readonly.serving import server_machine
from tests.pages.visiting import Pages
from tests.support.world import Team, hard_rule, memory

MARKUP = "<img src=x onerror=alert(1)>"
REDIS = {"title": "Sessions live in Redis", "type": "decision", "owner": "platform"}
COMMITS = [
    ("Ada", "2026-01-10", {
        "memory/redis.md": memory("Redis is fast.\n\nKeys last one hour.", **REDIS),
        "memory/old.md": memory("Deploy by FTP.", title="The old way"),
        "memory/markup.md": memory(f"{MARKUP} [[nowhere]]", title=f'"{MARKUP}"'),
        **{f"memory/tip-{n:02}.md": memory(f"Widgets, part {n}.", title=f"Tip {n:02}", topic="tips") for n in range(30)},
    }),
    ("Bo", "2026-02-10", {
        "memory/redis.md": memory("Redis is fast.\n\nKeys last two hours.", **REDIS),
        "memory/ttl.md": hard_rule("Expire sessions", "As [the decision](redis.md) says.", rests_on="redis"),
        "memory/push.md": hard_rule("Never force-push", deny_commands='["git push *--force*"]'),
        "memory/drop.md": hard_rule("Never drop a table", deny_commands='["dropdb *"]'),
    }),
    ("Cy", "2026-03-10", {
        "memory/postgres.md": memory("Rows outlast a failover.", title="Sessions live in Postgres", reverses="redis"),
        "memory/old.md": None,
    }),
]  # fmt: skip


@pytest.fixture(scope="package")
def shop(spine, tmp_path_factory):
    """A workspace that the tests share, and leave as it is."""
    team = Team(spine, tmp_path_factory.mktemp("pages"))
    machine = team.machine(person="ada")
    repo = machine.repository("shop", machine.forge())
    repo.commit({".jarvis.toml": 'project = "shop"\n', "cart.py": "x = 1\n# See memory/postgres.md\n"}, date="2026-01-01T12:00:00Z")  # fmt: skip
    for author, day, files in COMMITS:
        repo.commit(files, author, f"{day}T12:00:00Z")
    repo.push()
    repo.jarvis("sync")
    team.owner.call("set_project", project="shop", remote="github.com/acme/shop", workspace=team.name)  # fmt: skip
    for person in ("ada", "operator"):
        own = team.client(person=person)
        team.publish({"diary.md": memory(title=f"Diary of {person}")}, client=own, source=person, shared=False)  # fmt: skip
        own.call("save_handoff", project="shop", sections={"now": f"Half done by {person}"})
    bo = team.client(person="bo")
    bo.call("save_handoff", project="shop", sections={"next": "Ship the **cart**"}, shared=True)
    bo.call("check_in", project="shop", session="one", agent="codex", branch="cart")
    bo.call("set_task", project="shop", session="one", task="Mend the cart")
    note = {"key": "../a b", "kind": "gotcha", "text": "Staging resets at night"}
    team.call("save_notes", project="shop", notes=[note])
    team.call("save_notes", project="shop", notes=[note | {"text": "Staging resets at noon"}])
    used = {"project": "shop", "path": "memory/push.md", "session": "one", "bytes": 2000}
    counts = {"delivered": 7, "read": 2, "guarded": 3}
    team.call("record_usage", uses=[used | counts], sessions=[used], request_id="counts")
    return team


@pytest.fixture(scope="package")
def servers(shop):
    """The environment of a server on each transport. Its own person is "operator"."""
    return {name: server_machine(shop, name).env for name in ("postgrest", "direct")}


@pytest.fixture
def transport():
    return "direct"


@pytest.fixture
def pages(shop, servers, transport, monkeypatch):
    for name, value in servers[transport].items():
        monkeypatch.setenv(name, value)
    return Pages(shop)


@pytest.fixture
def cy(pages):
    return pages.visit("cy")
