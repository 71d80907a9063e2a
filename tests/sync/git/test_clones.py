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


def programs_run(trace):
    return [line.partition("built-in: git ")[2] for line in trace.read_text().splitlines()]


@pytest.mark.parametrize("kind", ["blob:none", "tree:0"])
def test_a_partial_clone_fetches_its_history_in_a_few_requests(team, machine, first, kind):
    text = "".join(f"Line {number}.\n" for number in range(20))
    first.commit({".jarvis.toml": 'project = "shop"\n', "memory/0.md": text})
    for number in range(1, 7):
        first.commit({f"memory/{number - 1}.md": None, f"memory/{number}.md": f"{text}{number}\n"})
        first.commit({"memory/a.md": hard_rule("A", f"Version {number}.")})
    first.push()
    machine.run("git", "config", "uploadpack.allowFilter", "true", cwd=first.remote)
    root, trace = machine.home / "partial", machine.home / "trace"
    machine.run("git", "clone", "-q", f"--filter={kind}", f"file://{first.remote}", root)

    machine.jarvis("sync", cwd=root, env={"GIT_TRACE": str(trace)})
    assert 1 <= sum(line.startswith("fetch") for line in programs_run(trace)) <= 3
    assert len(team.call("log", project="shop", target="6.md")) == 7
    assert len(team.call("log", project="shop", target="a.md")) == 7


def test_only_the_watched_ref_starts_a_program_in_the_hook(repo):
    """With no PATH, any program that the hook tried to start would print an error."""
    hook = repo.root / ".git/hooks/reference-transaction"
    linked = repo.worktree("linked").git("rev-parse", "--absolute-git-dir").strip()

    def complaints(ref, **env):
        line = f"{'0' * 40} {'1' * 40} {ref}\n"
        return repo.run(
            "/bin/sh", "-eu", hook, "committed", stdin=line, env={"PATH": "/"} | env
        ).stderr

    for env in ({}, {"GIT_DIR": linked}):
        assert complaints("refs/tags/v1", **env) == ""
        assert complaints("refs/remotes/origin/feature", **env) == ""
        assert "sh: not found" in complaints("refs/remotes/origin/main", **env).replace(
            "command ", ""
        )
