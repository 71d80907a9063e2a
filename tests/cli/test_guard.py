"""`guard test --rule`, `guard pause` and `guard resume`, as a team would meet them."""

from tests.support.world import Machine, hard_rule, write_files

MAIN = hard_rule(
    "Never push to main", "Open a pull request.", deny_commands="git push*", on_branches="main"
)


def test_a_rule_is_tried_from_its_file_with_no_spine(tmp_path):
    clone = Machine(tmp_path / "home").repository()
    for files in ({"db/1.sql": "a"}, {"db/1.sql": "b", "db/2.sql": ""}, {"db/README.md": ""}):
        clone.commit(files)
    released = hard_rule("Stay", deny_paths="[db/**, gone]", except_paths="'*.md'")
    write_files(
        clone.root, {"main.md": MAIN, "db.md": released, "bad.md": "---\ntier: hrad\n---\n"}
    )

    assert clone.jarvis("guard", "test", "--rule", "db.md") == [
        {"glob": "db/**", "commits": 2},
        {"glob": "gone", "commits": 0},
    ]
    denial = clone.jarvis("guard", "test", "git push", "--rule", "main.md")
    assert 'on branch main. The rule says: "Open a pull request."' in denial["reason"]
    passed = clone.run("jarvis", "guard", "test", "git push origin topic", "--rule", "main.md")
    assert "but the branch is topic, and the rule is for main." in passed.stdout
    assert "bad.md:2: tier" in clone.fails("guard", "test", "ls", "--rule", "bad.md")
    assert not (clone.machine.home / "jarvis").exists()


def test_a_person_gets_past_one_rule_and_nobody_else_is_affected(team, repo):
    repo.land({"memory/main.md": MAIN, "memory/cat.md": hard_rule("Cats", deny_commands="cat")})
    colleague = team.machine().clone(repo.remote)
    assert repo.guard("git push") == "deny"
    assert "up to 7 days" in repo.fails("guard", "pause", "main", "--for", "0m", status=2)
    assert "No rule with guards" in repo.fails("guard", "pause", "mian")

    paused = repo.jarvis("guard", "pause", "never push to main", "--for", "10m")
    found = [repo.guard("git push"), repo.guard("cat"), colleague.guard("git push")]
    assert found == [None, "deny", "deny"]
    assert [each["paused_until"] for each in repo.jarvis("guard", "list")] == [
        None,
        paused["until"],
    ]
    assert repo.git("status", "--short") == ""
    assert repo.jarvis("status")["paused"] == [paused]
    assert "Paused: memory/main.md until" in repo.run("jarvis", "doctor", check=False).stdout
    assert "the guards of memory/main.md until" in repo.context()

    assert repo.jarvis("guard", "resume", "memory/main.md")["resumed"]
    assert repo.guard("git push") == "deny"
    assert "paused" not in repo.context()
