"""Which git events change the live memories, and which must not."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.world import Clone, hard_rule, memory, paths, write_files

FREEZE = {"memory/freeze.md": hard_rule("No deploys on Friday")}


@pytest.fixture
def rules(team):
    return lambda: paths(team.call("rules", project="shop"))


@pytest.fixture
def colleague(team, repo):
    clone = team.machine(name="bo-laptop").clone(repo.remote)
    clone.jarvis("init")
    return clone


@pytest.fixture
def forge(team, repo):
    """A clone with no hooks: what it pushes is like a merge made on the forge."""
    return team.machine().clone(repo.remote)


@pytest.mark.parametrize("transport", ["postgrest", "direct"])
def test_a_pushed_rule_is_what_the_next_agent_starts_with(team, transport):
    machine = team.machine(transport=transport)
    repo = machine.repository("shop", machine.forge())
    repo.jarvis("init")
    assert "published shop: 1 added" in repo.land(FREEZE)

    elsewhere = team.machine("reader", transport=transport).clone(repo.remote, "other-name")
    assert "No deploys on Friday (memory/freeze.md)" in elsewhere.context()
    assert paths(elsewhere.jarvis("search", "deploying")) == ["memory/freeze.md"]
    assert elsewhere.jarvis("blame", "freeze")[0]["author"] == "Ada"
    status = elsewhere.jarvis("status")
    assert (status["transport"], status["commit"]) == (transport, repo.git("rev-parse", "HEAD"))


def test_a_second_sync_leaves_no_trace(team, repo):
    repo.land(FREEZE)
    before = team.fingerprint()
    report = repo.jarvis("sync")
    repo.push()
    assert (report["added"], report["updated"], report["unchanged"]) == (0, 0, 1)
    assert team.fingerprint() == before


def test_dry_run_push_leaves_the_rules_alone(repo, rules):
    repo.commit(FREEZE)
    repo.push("--dry-run", "origin", "main")
    repo.jarvis("sync")
    assert rules() == []


def test_rejected_push_leaves_the_rules_alone(repo, rules):
    write_files(repo.remote, {"hooks/pre-receive": "#!/bin/sh\nexit 1\n"})
    (repo.remote / "hooks/pre-receive").chmod(0o755)
    repo.commit(FREEZE)
    assert repo.push(check=False).returncode != 0
    assert rules() == []


def test_a_feature_branch_makes_drafts_that_only_that_branch_shows(team, repo, rules):
    repo.land({"memory/old.md": memory("Deploys happen on Monday.")})
    repo.git("switch", "-c", "feature")
    repo.land(FREEZE | {"memory/old.md": None})
    assert rules() == []
    assert paths(repo.jarvis("search", "deploys")) == ["memory/old.md"]
    assert paths(repo.jarvis("search", "deploys", "--branch", "feature")) == ["memory/freeze.md"]
    assert paths(repo.jarvis("list", "--branch", "feature")) == ["memory/freeze.md"]

    repo.push("origin", ":feature")
    assert team.call("drafts", project="shop", branch="feature") == {}


def test_a_tag_leaves_the_rules_alone(repo, rules):
    repo.commit(FREEZE)
    repo.git("tag", "-am", "Release", "main-1")
    repo.push("origin", "main-1")
    assert rules() == []


def test_a_push_to_a_fork_leaves_the_rules_alone(repo, rules):
    repo.git("remote", "add", "fork", repo.machine.forge("fork"))
    repo.commit(FREEZE)
    repo.push("fork", "main")
    repo.jarvis("sync")
    assert rules() == []


def test_a_push_url_that_points_to_a_fork_leaves_the_rules_alone(repo, rules):
    repo.git("remote", "set-url", "--push", "origin", repo.machine.forge("fork"))
    repo.land(FREEZE)
    assert rules() == []


def test_a_clone_of_a_fork_reads_and_never_publishes(team, repo, rules):
    repo.land(FREEZE)
    machine = team.machine()
    machine.run("git", "clone", "-q", "--bare", repo.remote, "fork.git")
    fork = machine.clone(machine.home / "fork.git")
    assert fork.jarvis("init")["project"] == "shop"
    fork.land({"memory/freeze.md": None})
    assert "is published from" in fork.fails("sync")
    assert rules() == ["memory/freeze.md"]
    assert "No deploys on Friday" in fork.context()


def test_a_stale_clone_cannot_bring_back_a_removed_rule(repo, colleague, rules):
    repo.land(FREEZE)
    colleague.git("pull")
    repo.land({"memory/freeze.md": None})
    colleague.jarvis("sync")
    assert rules() == []


def test_a_stale_clone_cannot_undo_a_force_push(repo, colleague, rules):
    repo.land(FREEZE)
    colleague.git("pull")
    repo.git("reset", "--hard", "HEAD~")
    repo.push("--force", "origin", "main")
    assert rules() == []

    colleague.jarvis("sync")
    stale = colleague.git("rev-parse", "origin/main")
    colleague.git("update-ref", "refs/remotes/origin/main", "HEAD~")
    colleague.git("update-ref", "refs/remotes/origin/main", stale)
    repo.remote.rename(repo.remote.with_name("away"))
    assert "may be stale" in colleague.fails("sync")
    assert rules() == []


def test_an_amended_force_push_is_one_update(team, repo):
    repo.land(FREEZE)
    write_files(repo.root, {"memory/freeze.md": hard_rule("No deploys on Monday")})
    repo.git("commit", "-qa", "--amend", "--no-edit")
    repo.push("--force", "origin", "main")
    revisions = team.call("log", project="shop")
    assert [(r["change"], r["title"]) for r in revisions] == [
        ("updated", "No deploys on Monday"),
        ("added", "No deploys on Friday"),
    ]
    assert revisions[0]["commit"] == repo.git("rev-parse", "HEAD")


def test_a_rename_keeps_the_id_and_the_history(team, repo):
    body = "\n".join(f"Step {number} of the release." for number in range(9))
    repo.land({"memory/a.md": body})
    before = team.call("show", project="shop", target="a")["id"]
    said = repo.land({"memory/a.md": None, "memory/b.md": body + "\nOne more."}, author="Bo")
    assert "1 renamed" in said
    assert team.call("show", project="shop", target="b")["id"] == before
    assert [r["change"] for r in repo.jarvis("log", "b")] == ["renamed", "added"]


def test_a_delete_is_followed_and_its_history_stays(repo, rules):
    repo.land(FREEZE)
    repo.land({"memory/freeze.md": None})
    assert rules() == []
    assert [r["change"] for r in repo.jarvis("log", "freeze")] == ["deleted", "added"]


@pytest.mark.parametrize("command", [("git", "fetch"), ("jarvis", "sync")])
def test_a_squash_merge_on_the_forge_is_followed(team, repo, forge, rules, command):
    repo.git("switch", "-c", "feature")
    repo.land(FREEZE)
    forge.git("fetch")
    forge.git("merge", "--squash", "origin/feature")
    forge.land()
    assert rules() == []
    repo.run(*command)
    assert rules() == ["memory/freeze.md"]
    assert team.call("drafts", project="shop", branch="feature") == {}


def test_sync_moves_no_tracking_branch(repo, forge):
    before = repo.git("rev-parse", "origin/main")
    forge.land(FREEZE)
    assert repo.jarvis("sync")["added"] == 1
    assert repo.git("rev-parse", "origin/main") == before


def test_sync_dry_run_counts_and_changes_nothing(team, repo, forge):
    forge.land(FREEZE)
    before = team.fingerprint()
    assert repo.jarvis("sync", "--dry-run")["added"] == 1
    assert team.fingerprint() == before


def test_no_verify_is_followed(repo, rules):
    repo.commit(FREEZE)
    repo.push("--no-verify", "origin", "main")
    assert rules() == ["memory/freeze.md"]


def test_a_worktree_and_a_subfolder_are_the_same_project(repo, rules):
    repo.git("worktree", "add", "-b", "side", "../elsewhere")
    worktree = Clone(repo.machine, repo.root.parent / "elsewhere", repo.remote)
    worktree.commit(FREEZE)
    worktree.run("git", "push", "origin", "HEAD:main", cwd=worktree.root / "memory")
    assert rules() == ["memory/freeze.md"]
    assert worktree.jarvis("status", cwd=worktree.root / "memory")["project"] == "shop"


def test_two_repositories_with_one_folder_name_are_two_projects(team, repo, rules):
    repo.land(FREEZE)
    machine = team.machine()
    other = machine.repository("shop", machine.forge())
    other.commit({"README": "Another shop"})
    assert "belongs to another repository" in other.fails("init", "--project", "shop")
    assert other.jarvis("init")["project"].startswith("shop-")
    other.land({"memory/other.md": hard_rule("Other")})
    assert rules() == ["memory/freeze.md"]
    assert paths(other.jarvis("rules")) == ["memory/other.md"]


def test_without_a_remote_the_local_branch_rules_until_one_is_added(machine, rules):
    repo = machine.repository()
    repo.jarvis("init")
    repo.commit(FREEZE)
    assert rules() == ["memory/freeze.md"]

    repo.git("remote", "add", "origin", machine.forge())
    repo.push()
    repo.commit({"memory/freeze.md": None})
    assert rules() == ["memory/freeze.md"]
    repo.push()
    assert rules() == []


def test_the_default_branch_may_be_named_after_init(machine, rules):
    repo = machine.repository("shop", machine.forge())
    repo.git("switch", "-c", "master")
    repo.jarvis("init")
    repo.commit(FREEZE)
    repo.git("branch", "-M", "main")
    repo.push()
    assert rules() == ["memory/freeze.md"]


def test_a_bad_file_stops_the_push_that_changes_it(repo, rules):
    repo.commit({"memory/freeze.md": "---\ntitle: Freeze\ntier: hrad\n---\nNo.\n"})
    push = repo.push(check=False)
    assert push.returncode != 0
    assert (
        'memory/freeze.md:3: tier "hrad" is not one of hard, medium, soft. Did you mean "hard"?'
        in push.stderr
    )
    assert rules() == []


def test_a_bad_file_that_lands_anyway_keeps_its_last_good_row_and_stops_nothing(team, repo, rules):
    repo.land(FREEZE)
    repo.commit({"memory/freeze.md": memory(tier="hrad"), "memory/new.md": hard_rule("New")})
    assert "memory/freeze.md:2:" in repo.push("--no-verify", "origin", "main").stderr
    assert rules() == ["memory/freeze.md", "memory/new.md"]
    assert "memory/freeze.md:2:" in repo.fails("sync")

    repo.land({"memory/new.md": None})
    repo.git("mv", "memory/freeze.md", "memory/moved.md")
    repo.commit()
    repo.push("--no-verify", "origin", "main")
    assert rules() == ["memory/moved.md"]
    repo.land({"memory/moved.md": hard_rule("Mended")})
    assert repo.jarvis("sync")["rejected"] == []


def test_a_credential_stops_the_push_without_being_echoed(team, repo):
    secret = "ghp_" + "Zk3v9QmT1xB7nLw2Rj8cYs5HdA0uEf4GpV6i"
    repo.commit({"memory/ci.md": f"# CI\n\nUse {secret} there.\n"})
    push = repo.push(check=False)
    assert "memory/ci.md:3: this looks like a GitHub token" in push.stderr
    said = repo.push("--no-verify", "origin", "main").stderr
    assert secret[4:12] not in push.stderr + said + str(team.fingerprint())


def test_a_hard_rule_that_loses_its_tier_is_announced(repo, forge):
    repo.land(FREEZE | {"memory/b.md": hard_rule("B")})
    assert "memory/freeze.md:1: warning: was a hard rule" in repo.land({"memory/freeze.md": "No."})
    forge.git("pull")
    forge.land({"memory/b.md": memory(teir="hard")})
    messages = [warning["message"] for warning in repo.jarvis("sync")["warnings"]]
    assert any("was a hard rule" in message for message in messages)
    assert any('Did you mean "tier"' in message for message in messages)


def test_an_unreachable_spine_warns_and_the_next_sync_catches_up(repo, rules, closed_url):
    repo.commit(FREEZE)
    push = repo.run("git", "push", "origin", "main", env={"JARVIS_URL": closed_url})
    assert "cannot be reached" in push.stderr
    assert rules() == []
    repo.jarvis("sync")
    assert rules() == ["memory/freeze.md"]


def test_a_broken_project_file_deletes_nothing(repo, rules):
    repo.land(FREEZE)
    repo.commit({".jarvis.toml": 'project = "shop"\nsorces = ["memory"]\n'})
    assert "`sorces` but no `sources`" in repo.push(check=False).stderr
    assert repo.git("rev-parse", "origin/main") != repo.git("rev-parse", "HEAD")
    repo.push("--no-verify", "origin", "main")
    assert rules() == ["memory/freeze.md"]


def test_a_git_error_is_never_an_empty_tree(repo, rules):
    repo.land(FREEZE)
    repo.commit({"memory/b.md": "B"})
    repo.run("git", "-c", "core.hooksPath=/dev/null", "push", "origin", "main")
    tree = repo.git("rev-parse", "HEAD:memory")
    (repo.root / ".git/objects" / tree[:2] / tree[2:]).unlink()
    assert "git ls-tree failed" in repo.fails("sync")
    assert rules() == ["memory/freeze.md"]


def test_links_indexes_and_other_files_are_not_memories(team, repo):
    (repo.root / "memory").mkdir()
    (repo.root / "memory/link.md").symlink_to("../secret.md")
    others = {"secret.md": "S", "memory/MEMORY.md": "Index", "memory/a.txt": "A"}
    repo.land(others | {'memory/naïve "one" *.md': "Yes"})
    assert paths(team.call("list", project="shop")) == ['memory/naïve "one" *.md']


def test_two_clones_syncing_at_once_publish_each_commit_once(team, repo, colleague, forge):
    for number in range(4):
        forge.commit({f"memory/{number}-{n}.md": f"Note {number} {n}" for n in range(200)})
    forge.push()
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda clone: clone.jarvis("sync"), [repo, colleague]))
    assert len(team.call("log", project="shop")) == len(team.call("list", project="shop")) == 800


def test_a_push_that_cannot_publish_says_why(repo):
    repo.commit(FREEZE)
    assert "run `jarvis sync` afterwards" in repo.push(str(repo.remote), "main").stderr
    repo.git("branch", "-m", "trunk")
    repo.git("update-ref", "-d", "refs/remotes/origin/main")
    assert "project set --branch" in repo.land({"memory/b.md": "B"})
    repo.git("remote", "set-url", "origin", repo.machine.forge("moved"))
    assert "project set --remote" in repo.push("origin", "HEAD:main").stderr


def test_memories_that_fall_outside_the_sources_are_announced(repo):
    repo.land(FREEZE)
    repo.git("mv", "memory", "knowledge")
    assert "such as knowledge/freeze.md, now lie outside `sources`" in repo.land()
