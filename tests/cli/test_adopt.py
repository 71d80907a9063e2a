import os
import pty
import subprocess

from tests.support.world import write_files

RULES = """# Working here

- Never run `terraform destroy`.
- Do not edit `gen/` by hand.
- Never push to main.
- Secrets must stay out of the logs.
"""


def test_init_adopt_and_one_push_stop_what_agents_md_forbids(team, machine):
    repo = machine.repository("shop", machine.forge())
    repo.land({"AGENTS.md": RULES, "gen/a.go": "x"})
    said = repo.run("jarvis", "init").stdout
    assert said.endswith("offer 4 hard rules from your instruction files, 3 with guards.\n")
    destroy, gen, *_ = repo.jarvis("adopt")
    assert (gen["line"], gen["commits"]) == (4, {"gen/**": 1})
    assert repo.jarvis("adopt", "--take", destroy["id"], gen["id"]) == [
        {"path": "memory/never-run-terraform-destroy.md"},
        {"path": "memory/do-not-edit-gen-by-hand.md"},
    ]
    assert repo.guard("terraform destroy") is None
    repo.land()
    lines = ("terraform destroy", "rm gen/a.go", "terraform plan")
    assert [repo.guard(line) for line in lines] == ["deny", "deny", None]
    assert (repo.root / "AGENTS.md").read_text() == RULES


def test_on_a_terminal_the_user_picks_from_the_list(machine, shop):
    (shop.root / "AGENTS.md").write_text(RULES)
    ours, theirs = pty.openpty()
    os.write(ours, b"1 9\n2-3\n")
    asked = subprocess.run(
        ["jarvis", "adopt"],
        cwd=shop.root,
        env=machine.env,
        stdin=theirs,
        stdout=theirs,
        stderr=subprocess.PIPE,
        text=True,
        timeout=60,
        check=True,
    )
    os.close(ours)
    os.close(theirs)
    assert asked.stderr.count("Give numbers from 1 to 4.") == 1
    assert [offer["line"] for offer in shop.jarvis("adopt")] == [3, 6]


def test_the_trial_that_is_suggested_fits_the_guards(shop):
    write_files(shop.root, {"AGENTS.md": RULES, "gen/a.go": "x"})
    destroy, gen, _, unguarded = (offer["id"] for offer in shop.jarvis("adopt"))
    assert "guard test" not in shop.run("jarvis", "adopt", "--take", unguarded).stderr
    said = shop.run("jarvis", "adopt", "--take", unguarded, gen).stderr
    assert "guard test --path PATH --rule memory/do-not-edit-gen-by-hand.md\n" in said
    assert 'guard test "COMMAND" --rule' in shop.run("jarvis", "adopt", "--take", destroy).stderr
