"""How workflows are laid over one another, and how a run gets through its gates."""

import secrets
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from jarvis_core.errors import ConflictError, JarvisError, NotAllowedError, NotFoundError
from jarvis_sync.definition_files import workflows

RELEASE = """
steps:
  - {id: test, uses: ci.run_tests}
  - {id: backport, do: Pick it, when: {branch: ["hotfix/*", "fix_?"]}}
  - {id: deploy, do: Tag it, gate: approve}
"""


def row(text):
    content = workflows.read("release", text.encode())
    about = {"path": "release.yaml", "blob": secrets.token_hex(), "sort": "workflow"}
    return {"files": [about | {"name": "release", "content": content}], "keep": ["release.yaml"]}


class Shop:
    def __init__(self, team):
        self.team = team
        team.call("register_repository", names=["shop"], branch="main", checkout="here")
        team.call("publish", project="shop", generation=0, finish={"head": "abc", "rejected": []})
        self.define(RELEASE)

    def __call__(self, function, by=None, **arguments):
        return (by or self.team.writer).call(function, project="shop", **arguments)

    def define(self, text):
        self("publish_definitions", head="abc", **row(text))

    def start(self, by=None, **facts):
        return self("start_run", by, workflow="release", facts={"branch": "main"} | facts)

    def to_the_gate(self):
        self.start()
        return self("finish_step")


@pytest.fixture
def shop(team):
    return Shop(team)


def test_a_gate_holds_until_another_person_approves_and_records_who_and_when(team, shop):
    grace, adas_agent = team.client("agent", person="grace"), team.client("agent", person="ada")
    assert shop.to_the_gate()["next"]["id"] == "deploy"
    with pytest.raises(ConflictError, match="is a gate"):
        shop("finish_step")
    with pytest.raises(NotAllowedError, match="Ask grace"):
        shop("approve_step", adas_agent, at_terminal=True)
    with pytest.raises(NotAllowedError):
        shop("approve_step", team.client("reader", person="linus"))
    shop("approve_step", grace)
    shop("approve_step", team.client("agent", person="late"))
    run = shop("finish_step", adas_agent, note="v2")
    gate = run["steps"][2]
    assert (run["status"], run["next"], gate["note"]) == ("finished", None, "v2")
    assert (gate["approved_by"], gate["done_by"]) == ("grace", "ada")
    assert run["started_at"] < gate["approved_at"] < gate["done_at"]
    assert (shop("runs"), len(shop("runs", ended_too=True))) == ([], 1)


@pytest.mark.parametrize("change", ["done_at = now()", "approved_by = starter"])
def test_the_table_itself_keeps_the_gate(team, shop, change):
    shop.to_the_gate()
    with pytest.raises(psycopg.errors.CheckViolation):
        team.sql(f"update jarvis.run_steps set {change} where workspace_id = {team.id}")


def test_someone_alone_approves_only_at_a_terminal(team, shop):
    team.principal("reader", person="dashboard")
    team.principal("agent", name="gone")
    team.owner.call("revoke_principal", name="gone", workspace=team.name)
    assert shop.to_the_gate()["alone"]
    with pytest.raises(NotAllowedError, match="interactive terminal"):
        shop("approve_step")
    assert shop("approve_step", at_terminal=True)["next"]["approved_alone"]


def test_a_gate_is_not_approved_ahead_nor_edited_out_of_an_open_run(team, shop):
    shop.start()
    with pytest.raises(ConflictError, match="no gate"):
        shop("approve_step", team.client("agent"))
    shop.define("steps: [{id: test, do: Test}]")
    assert shop("finish_step")["next"]["gate"] == "approve"


def test_a_step_named_twice_at_once_is_passed_once(shop):
    shop.start(branch="hotfix/a")

    def finish(_):
        try:
            return shop("finish_step", step="test")["next"]["id"]
        except ConflictError as error:
            return error.message

    with ThreadPoolExecutor(4) as pool:
        answers = sorted(pool.map(finish, range(4)))
    assert answers == ['Run 1 is at step "backport", not "test".'] * 3 + ["backport"]


def test_conditions_go_by_facts_and_a_missing_fact_is_asked_for(shop):
    branches = ["hotfix/a/b", "fix_1", "fixx1", "fix_12", "main"]
    applies = [name for name in branches if shop.start(branch=name)["steps"][1]["applies"]]
    assert applies == ["hotfix/a/b", "fix_1"]
    with pytest.raises(JarvisError, match="--fact branch=VALUE"):
        shop.start(branch=None)
    shop.define("steps: [{id: ask, gate: approve, unless: {env: staging, person: ada}}]")
    with pytest.raises(JarvisError, match="--fact env=VALUE"):
        shop.start()
    assert shop.start(env="staging")["status"] == "finished"
    assert shop.start(shop.team.client("agent"), env="staging", person="ada")["status"] == "open"


def test_among_open_runs_mine_on_this_branch_is_meant(team, shop):
    with pytest.raises(NotFoundError, match="no open run"):
        shop("run")
    shop.start(team.client("agent"), branch="a"), shop.start(branch="a"), shop.start(branch="b")
    assert [shop("run", branch=name)["run"] for name in "ab"] == [2, 3]
    with pytest.raises(JarvisError, match=r"2 \(release\), 3 \(release\)"):
        shop("run", branch="c")
    with pytest.raises(ConflictError, match="still open"):
        shop.start(branch="b")
    assert shop("cancel_run", run="3")["ended_by"] == "ada"
    with pytest.raises(ConflictError, match="is cancelled"):
        shop("finish_step", run="3")


def test_open_runs_show_at_startup_within_the_budget(shop):
    assert "workflow" not in shop("startup")["text"]
    shop.to_the_gate()
    assert (
        'Run 1 of release, started by ada on main: "deploy" waits for approval'
        in shop("startup")["text"]
    )
    for n in range(45):
        shop.start(branch=f"{n}" + "é" * 200)
    text = shop("startup")["text"]
    assert "more; `jarvis workflow runs` lists all" in text
    assert len(text.encode()) < 9500


def test_a_persons_steps_override_for_them_alone_but_never_a_gate(team, shop):
    def mine(text):
        team.call("save_personal_workflows", machine="laptop", **row(text))
        return shop("workflow", name="release")

    steps = mine(
        "steps: [{id: test, do: Fast}, {id: lint, do: Lint, before: test}, {id: backport, skip: yes}]"
    )["steps"]
    assert [(s["id"], s["origin"], s["overrides"]) for s in steps] == [
        ("lint", "person", []),
        ("test", "person", ["project"]),
        ("deploy", "project", []),
    ]
    assert (steps[1]["do"], steps[1]["uses"]) == ("Fast", "ci.run_tests")
    assert shop("workflow", team.client(), name="release")["origins"] == ["project"]
    dodges = [
        "deploy, skip: true",
        "deploy, gate: none",
        "deploy, when: {branch: x}",
        "test, after: deploy",
    ]
    for dodge in dodges:
        assert mine(f"steps: [{{id: {dodge}}}]")["steps"][2]["gate"] == "approve"
        with pytest.raises(JarvisError, match=r"release\.yaml:1: a personal workflow can neither"):
            shop.start()


def test_a_step_next_to_one_that_is_not_there_stops_the_start(shop):
    shop.define("steps:\n- {id: deploy, do: Go}\n- {id: ask, gate: approve, before: deplyo}")
    with pytest.raises(JarvisError, match=r'release\.yaml:3: .* Did you mean "deploy"'):
        shop.start()


def test_only_the_published_head_can_change_workflows(shop):
    with pytest.raises(ConflictError):
        shop("publish_definitions", head="older", files=[], keep=[])
    assert len(shop("workflows")) == 1


def test_the_most_exact_provider_serves_a_step(shop):
    def tool():
        return (shop("workflow", name="release")["steps"][0]["provider"] or {}).get("tool")

    shop("set_provider", capability="ci.run", tool="wrong")
    assert tool() is None
    shop("set_provider", capability="ci.run_tests", tool="pytest")
    shop(
        "set_provider", capability="ci", tool="make", settings={"token": "$CI", "project_key": "S"}
    )
    assert tool() == "pytest"
    shop("unset_provider", capability="ci.run_tests")
    assert tool() == "make"


@pytest.mark.parametrize(
    "settings",
    [
        {"token": "hunter2"},
        {"API-Key": "hunter2"},
        {"url": "https://bot:hunter2@forge.example"},
        {"url": "https://forge.example/?private_token=hunter2"},
        {"headers": {"x": "Bearer hunter2hunter2"}},
        {"note": "ghp_" + "hunter2" * 6},
    ],
)
def test_a_provider_refuses_a_credential_without_repeating_it(shop, settings):
    with pytest.raises(JarvisError, match="holds a credential") as refusal:
        shop("set_provider", capability="forge", tool="gh", settings=settings)
    assert "hunter2" not in str(refusal.value)
    assert shop("providers") == []
