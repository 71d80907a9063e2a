"""The gate for pull requests, and the warning before a push."""

import json

import pytest

from tests.support.world import hard_rule, memory

REVERSAL = {"memory/postgres.md": memory(type="decision", reverses="redis")}
MENDING = {"memory/a,b.md": hard_rule("Set a TTL", rests_on="postgres")}


@pytest.fixture
def branch(repo):
    repo.land(
        {"memory/redis.md": "Redis", "memory/a,b.md": hard_rule("Set a TTL", rests_on="redis")}
    )
    repo.git("switch", "-c", "feature")
    repo.commit(REVERSAL)
    return repo


def test_pre_push_names_what_the_push_leaves_stale_and_lets_it_through(team, branch):
    team.publish({"c.md": memory(rests_on="@shop/redis")}, project="blog")
    assert (
        "jarvis: this push leaves 2 memories stale:\n"
        "  memory/a,b.md:5: rests on memory/redis.md, which was reversed by memory/postgres.md\n"
        "  @blog/c.md:2: rests on @shop/memory/redis.md"
    ) in branch.push().stderr
    assert team.call("check", all_projects=True) == []


@pytest.mark.parametrize("spine_at_hand", ["writer", "none"])
def test_the_commit_that_breaks_a_premise_fails_and_the_one_that_mends_it_passes(
    team, branch, spine_at_hand
):
    team.publish({"c.md": memory(rests_on="@shop/redis")}, project="blog")
    before = team.fingerprint()
    env = {"GITHUB_ACTIONS": "true"} | ({"JARVIS_URL": ""} if spine_at_hand == "none" else {})
    broken = branch.run("jarvis", "check", "--ref", "HEAD", env=env, check=False)
    assert broken.returncode == 1
    assert "\n::error file=memory/a%2Cb.md,line=5,title=stale_premise::" in broken.stdout
    assert ("throw-away" in broken.stderr) == (spine_at_hand == "none")

    branch.commit(MENDING)
    left = [(f["project"], f["severity"]) for f in branch.jarvis("check", "--ref", "HEAD", env=env)]
    assert left == ([("blog", "warning")] if spine_at_hand == "writer" else [])
    assert team.fingerprint() == before


def test_a_failed_code_scan_is_told_on_a_throw_away_spine_too(branch):
    branch.commit({"a.py": "# memory/redis.md"})
    blob = branch.git("rev-parse", "HEAD:a.py")
    (branch.root / ".git/objects" / blob[:2] / blob[2:]).unlink()
    said = branch.run("jarvis", "check", "--ref", "HEAD", env={"JARVIS_URL": ""}, check=False)
    assert "throw-away" in said.stderr
    assert "jarvis: the code was not scanned" in said.stderr


def test_a_bad_file_fails_the_gate(branch):
    branch.commit(MENDING | {"memory/bad.md": memory(tier="hrad")})
    done = branch.run("jarvis", "check", "--ref", "HEAD", "--json", check=False)
    assert (done.returncode, [f["check"] for f in json.loads(done.stdout)]) == (
        1,
        ["rejected_file"],
    )
    assert "is not a commit" in branch.fails("check", "--ref", "nonsense", status=2)


def test_check_exits_1_on_an_error_and_0_on_a_warning(team, machine):
    team.publish({"a.md": "See [[nothing]]."})
    assert "0 errors, 1 warning." in machine.run("jarvis", "check", "--project", "shop").stdout
    team.publish({"b.md": memory(contradicts="a")})
    machine.fails("check", "--project", "shop")


def test_the_default_branch_decides_which_findings_are_accepted(team, repo):
    def accepting(entries):
        return {".jarvis.toml": f'project = "shop"\n[accept]\n{entries}\n'}

    repo.land({"memory/a.md": "[[gone]] [[lost]]", "memory/b.md": "[[gone]]"})
    repo.commit(accepting('dangling_link = ["memory/a*", "a.md", "old.md"]'))
    assert len(team.call("check", project="shop")) == 3
    assert [each["subject"] for each in repo.jarvis("check", "--ref", "HEAD")] == ["memory/b.md"]
    repo.push()
    reader = team.client("reader")
    assert [each["subject"] for each in reader.call("check", project="shop")] == ["memory/b.md"]
    assert repo.run("jarvis", "check").stdout.endswith(
        '.jarvis.toml: under [accept], "old.md" no longer matches a finding of dangling_link. '
        "Remove it.\n0 errors, 1 warning, 2 accepted.\n"
    )

    repo.commit(accepting('dangling_links = ["*"]'))
    misspelt = '"dangling_links" is not a check. Did you mean "dangling_link"?'
    assert misspelt in repo.fails("check", "--ref", "HEAD", "--json")
    repo.push()
    assert misspelt in repo.fails("check", "--json")
    assert len(reader.call("check", project="shop")) == 3
