"""Bare, sparse and other people's clones."""

import json

import pytest

from tests.support.world import Clone, hard_rule, paths, write_files


@pytest.fixture
def first(machine):
    clone = machine.repository("first", machine.forge())
    clone.land({"memory/a.md": hard_rule("A"), "src/main.py": ""})
    return clone


@pytest.mark.parametrize("git_dir", ["shop.git", "shop/.bare"])
def test_a_bare_clone_is_named_after_the_repository_and_publishes(team, machine, first, git_dir):
    bare = machine.home / git_dir
    machine.run("git", "clone", "-q", "--bare", first.remote, bare)
    if bare.name == ".bare":
        write_files(bare.parent, {".git": "gitdir: ./.bare\n"})
    machine.run("git", "worktree", "add", "-q", machine.home / "shop/main", "main", cwd=bare)
    clone = Clone(machine, machine.home / "shop/main", first.remote)
    config = (bare / "config").read_bytes()
    assert clone.jarvis("init")["project"] == "shop"
    found = json.loads(clone.run("jarvis", "doctor", "--json").stdout)
    assert [row for row in found if row["severity"] in ("warning", "error")] == []
    assert "warning" not in clone.land({"memory/b.md": hard_rule("B")})
    assert len(team.call("rules", project="shop")) == 2

    first.git("pull", "-q", "origin", "main")
    first.land({"memory/c.md": hard_rule("C")})
    machine.run("git", "fetch", cwd=bare)
    assert len(team.call("rules", project="shop")) == 3
    clone.git("pull", "-q")  # with no upstream, as before `init`
    assert (clone.root / "memory/c.md").exists()

    clone.jarvis("uninstall")
    assert (bare / "config").read_bytes() == config
    assert clone.git("for-each-ref", "refs/remotes") == ""


def test_a_sparse_checkout_joins_its_project_and_syncs(team, machine, first):
    first.land({".jarvis.toml": 'project = "shop"\nsources = ["memory", "docs"]\n'})
    first.land({"docs/b.md": hard_rule("B")})
    clone = machine.clone(first.remote, "sparse")
    clone.git("sparse-checkout", "set", "--no-cone", "/src/")
    assert clone.jarvis("sync")["added"] == 2
    outcome = clone.jarvis("init")
    assert (outcome["project"], outcome["sources"]) == ("shop", ["memory", "docs"])
    assert not (clone.root / ".jarvis.toml").exists()
    first.land({"memory/c.md": hard_rule("C")})
    clone.git("pull", "-q")
    assert paths(team.call("rules", project="shop")) == ["docs/b.md", "memory/a.md", "memory/c.md"]


def test_init_finds_the_sources_that_a_sparse_checkout_leaves_out(machine, first):
    first.land({".claude/rules/style.md": "Be brief."})
    first.git("sparse-checkout", "set", "src")
    assert first.jarvis("init")["sources"] == ["memory", ".claude/rules"]


def test_gits_remedy_for_another_users_repository_is_passed_on(repo):
    said = repo.fails("sync", env={"GIT_TEST_ASSUME_DIFFERENT_OWNER": "1"})
    assert f"`git config --global --add safe.directory {repo.root}`" in " ".join(said.split())
