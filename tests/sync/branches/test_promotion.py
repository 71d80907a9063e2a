from pathlib import Path

import pytest
import yaml


@pytest.fixture
def feature(repo):
    repo.git("switch", "-c", "feature")
    repo.jarvis("note", "add", "Learnt on the branch")
    return repo


def labels(team):
    return team.call("notes", project="shop")[0]["branches"]


@pytest.mark.parametrize("merge", ["--no-ff", "--squash"])
def test_a_merge_on_the_forge_promotes_the_branch(team, feature, merge):
    feature.land({"cart.py": "1", "memory/a.md": "A"})
    forge = team.machine().clone(feature.remote)
    forge.land({"other.py": ""})
    feature.git("fetch")
    assert labels(team) == ["feature"]

    forge.git("merge", merge, "--no-commit", "origin/feature")
    forge.land()
    forge.push("origin", ":feature")
    assert "feature is merged: 1 note now on main" in feature.run("git", "fetch", "--prune").stderr
    assert labels(team) == ["feature", "main"]
    assert feature.jarvis("branch", "list") == []


def test_a_branch_that_was_never_pushed_counts_once_it_has_a_merged_commit(team, feature):
    feature.git("switch", "main")
    feature.land({"other.py": ""})
    assert labels(team) == ["feature"]
    feature.git("switch", "feature")
    feature.commit({"cart.py": ""})
    feature.git("switch", "main")
    feature.git("merge", "--no-edit", "feature")
    feature.push()
    assert labels(team) == ["feature", "main"]


def test_where_git_cannot_tell_a_command_can(team, feature):
    feature.land({"memory/a.md": "A"})
    promoted = feature.jarvis("branch", "promote", "feature", "--base", "release")
    assert (promoted["notes"], promoted["drafts"], labels(team)) == (1, 1, ["feature", "release"])
    assert "cannot be promoted" in feature.fails("branch", "promote", "main")


def test_the_github_workflow_publishes_and_promotes_a_squash_merge(team, feature):
    feature.land({"memory/a.md": "A"})
    runner = team.machine().clone(feature.remote)
    runner.land({"memory/a.md": "A, as a reviewer reworded it"})
    workflow = yaml.safe_load(
        (Path(__file__).parents[3] / "examples/github/jarvis-publish.yml").read_text()
    )
    runner.run(
        "bash",
        "-ec",
        workflow["jobs"]["publish"]["steps"][-1]["run"],
        env={"BRANCH": "feature", "BASE": "main"},
    )
    assert labels(team) == ["feature", "main"]
    assert team.call("drafts", project="shop", branch="feature") == {}
    assert "reworded" in team.call("show", project="shop", target="a")["body"]
