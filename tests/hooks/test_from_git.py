"""With no spine, rules and guards come from the default branch's files, as the spine gives them."""

import json
import random

import pytest

from jarvis_hooks.offline import from_git, rule_files
from jarvis_hooks.offline.projects import Project
from tests.support.world import Machine, hard_rule, memory, write_files

FILES = {
    ".jarvis.toml": 'project = "shop"\n',
    "memory/force.md": hard_rule("Never force-push", deny_commands='["git push *--force*"]'),
    "memory/soft.md": memory("Soft words.", deny_commands='["ls"]'),
    "memory/broken.md": "---\ntier: hrad\n---\n",
}


@pytest.fixture
def upstream(tmp_path):
    machine = Machine(tmp_path / "team")
    clone = machine.repository("shop", machine.forge())
    clone.land(FILES)
    return clone


@pytest.fixture
def fresh(upstream, tmp_path):
    return Machine(tmp_path / "cloud").clone(upstream.remote)


def test_a_fresh_clone_has_rules_and_guards_and_says_where_they_are_from(fresh):
    assert [fresh.guard(line) for line in ("git push --force", "ls")] == ["deny", None]
    context = fresh.context(session_id="one")
    assert context.startswith("These rules were read from the files in git, on the default branch")
    assert "## Never force-push (memory/force.md)" in context
    assert "Soft words" not in context
    assert "any rule in them is missing: memory/broken.md:2" in context
    assert fresh.jarvis("guard", "test", "git push --force")["decision"] == "deny"
    for hook in ("user-prompt-submit", "session-end"):
        assert fresh.run("jarvis", "hook", hook, stdin='{"session_id": "one"}').stdout == ""
    kept = {each.name for each in (fresh.machine.home / "jarvis").iterdir()}
    assert kept == {"usage", "recalled", "checkouts"}  # no spine was started, no snapshot taken
    assert fresh.git("status", "--short") == ""


def test_only_the_default_branch_counts_and_a_fetch_is_followed(upstream, fresh):
    fresh.git("switch", "-c", "mine")
    fresh.commit({"memory/force.md": None, "memory/own.md": hard_rule("Mine", deny_commands="ls")})
    assert [fresh.guard(line) for line in ("git push --force", "ls")] == ["deny", None]
    upstream.land({"memory/new.md": memory(reverses="force")})
    fresh.git("fetch")
    assert fresh.guard("git push --force") is None


def test_a_clone_that_git_refuses_says_so_with_gits_remedy(fresh):
    fresh.machine.env["GIT_TEST_ASSUME_DIFFERENT_OWNER"] = "1"
    assert "safe.directory" in fresh.context()
    event = '{"tool_name": "Bash", "tool_input": {"command": "ls"}}'
    assert "could not load" in fresh.run("jarvis", "hook", "pre-tool-use", stdin=event).stdout


def test_a_deleted_spine_leaves_no_snapshot_to_outrank_git(upstream, laptop):
    clone = laptop.clone(upstream.remote)
    clone.jarvis("init")
    clone.jarvis("down", "--delete")
    clone.land({"memory/force.md": hard_rule("Changed", deny_commands="[ls]")})
    assert [clone.guard(line) for line in ("git push --force", "ls")] == [None, "deny"]


def test_a_checkout_of_one_commit_uses_that_commit(upstream, tmp_path):
    ci = Machine(tmp_path / "ci").repository()
    ci.git("fetch", "--depth=1", upstream.remote, "main")
    ci.git("checkout", "--detach", "FETCH_HEAD")
    assert "on the commit that is checked out" in ci.context()
    assert ci.guard("git push --force") == "deny"


@pytest.mark.parametrize("fault", ["cannot be reached", "does not know this project"])
def test_git_stands_in_for_a_spine_that_left_no_snapshot(team, upstream, closed_url, fault):
    clone = team.machine().clone(upstream.remote)
    if fault == "cannot be reached":
        clone.machine.env["JARVIS_URL"] = closed_url
    assert clone.guard("git push --force") == "deny"
    assert clone.context().startswith(f"The Jarvis spine {fault}. These rules were read from")
    clone.run("jarvis", "hook", "session-end", stdin='{"session_id": "one"}')
    assert list(clone.machine.home.glob("jarvis/outbox/*/*.refused")) == []


def random_memories(seed):
    """Rules of all sizes, which retire each other under each kind of name that a memory has."""
    chance = random.Random(seed)
    count, longest = chance.choice([(8, 5), (20, 60), (60, 150), (45, 900)])
    stems = [f"{chance.choice(['', 'adr/', 'b/'])}{n % 40:04}-rule" for n in range(count)]
    files = {}
    for number, stem in enumerate(stems):
        word = chance.choice(["word", "배포", 'say "x"', "*bold*", "`a\\b`", "a\x01"])
        words = f"{word} " * chance.randrange(1, longest)
        keys = {"tier": chance.choice(["hard"] * 5 + ["soft"]), "name": f"named_{number % 30}"}
        optional = {
            "status": chance.choice(["proposed", "rejected", "reversed", "accepted"]),
            "description": json.dumps(f"Gist {words[:300]}"),
            "module": chance.choice(["Billing", "search"]),
            "ask_paths": '["b", "a"]',
            "deny_commands": '["x *"]',
        }
        for relation in ("supersedes", "reverses", "superseded_by"):
            other = chance.randrange(count)
            names = [f"{stems[other]}.md", stems[other][-9:], f"Title {other}", f"NAMED-{other}"]
            optional[relation] = json.dumps(chance.choice([*names, f"ADR-{other}", "missing"]))
        keys |= {key: value for key, value in optional.items() if chance.random() < 0.15}
        files[f"memory/{stem}.md"] = memory(f"# Title {number}\n\n{words}. More.", **keys)
    return files


@pytest.mark.parametrize("seed", range(6))
def test_it_agrees_with_the_spine(team, machine, seed):
    clone, files = machine.repository(), random_memories(seed)
    clone.commit(files | {".jarvis.toml": 'project = "shop"\n'})
    assert not team.publish(files).rejected
    for module in (None, "billing"):
        spine = team.call("startup", project="shop", module=module, rules_only=True)
        ours = from_git.startup(Project(str(clone.root), "shop"), module)
        assert ours["guards"] == spine["guards"]
        assert ours["rules"] == spine["rules"] > 0


@pytest.mark.parametrize("seed", range(6))
def test_it_fits_the_rules_as_the_spine_does(team, machine, seed):
    # Without decisions and reversals, whose news takes room that only the spine knows of.
    files = {
        path.replace("/0", "/r"): "\n".join(
            line for line in text.split("\n") if not line.startswith(("supers", "revers", "status"))
        )
        for path, text in random_memories(seed).items()
    }
    clone = machine.repository()
    clone.commit(files | {".jarvis.toml": 'project = "shop"\n'})
    team.publish(files)
    spine = team.call("startup", project="shop", rules_only=True)
    del spine["skipped"], spine["known"], spine["cues_stamp"]  # only a spine has these
    assert from_git.startup(Project(str(clone.root), "shop")) == spine


def test_a_repository_that_is_no_project_is_left_untouched(machine):
    clone = machine.repository()
    clone.commit({"memory/force.md": FILES["memory/force.md"]})
    assert (clone.context(), clone.guard("git push --force")) == ("", None)
    assert not (clone.root / ".git/jarvis").exists()
    write_files(clone.root, {".jarvis.toml": "project = "})
    assert "could not load this project's hard rules" in clone.context()


def test_a_record_that_is_no_rule_retires_one_from_its_body(machine):
    clone = machine.repository()
    files = {f"memory/adr/000{n}-café {n}.md": hard_rule(f"Rule {n}") for n in (1, 2, 3, 4)}
    files["memory/adr/0007-a.md"] = "# A\n\nSupersedes [it](0001-caf%C3%A9%201.md)\n"
    files["memory/adr/0008-b.md"] = "# B\n\n## Estado\n\nAceptado. Sustituye a ADR-2\n".encode(
        "utf-16"
    )
    clone.commit(files | {".jarvis.toml": 'project = "shop"\n'})
    rules, _ = rule_files.hard_rules(str(clone.root), "HEAD")
    assert [rule.document["title"] for rule in rules] == ["Rule 3", "Rule 4"]
