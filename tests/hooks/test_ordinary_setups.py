"""No ordinary way of working switches the rules or the guards off."""

import json

import pytest

from tests.support.world import Clone, Machine, hard_rule, write_files

RULE = hard_rule("Never force-push", deny_commands='["git push *--force*"]', deny_paths="[lib/gen]")


@pytest.fixture
def guarded(repo):
    repo.land({"memory/force.md": RULE})
    return repo


def holds(clone):
    return "Never force-push" in clone.context() and clone.guard("git push --force") == "deny"


def test_an_edit_or_a_branch_cannot_change_the_project(team, guarded):
    team.publish({"a.md": hard_rule("Anything goes")}, project="lax")
    never_set_up = guarded.machine.clone(guarded.remote, "second")
    for clone in (guarded, never_set_up):
        clone.git("switch", "-c", "mine")
        for text in (None, 'project = "lax"\n', 'project = "unknown"\n'):
            clone.commit({".jarvis.toml": text})
            assert clone.guard("git push --force") == "deny"  # before a start, too
            assert holds(clone)
    said = guarded.run("jarvis", "doctor", check=False).stdout
    assert 'names "unknown", but agents get the rules of "shop"' in said


def test_on_such_a_branch_new_rules_still_arrive(team, guarded):
    guarded.git("switch", "-c", "mine")
    guarded.commit({".jarvis.toml": 'project = "other"\n'})
    team.machine().clone(guarded.remote).land({"memory/b.md": hard_rule("B", deny_commands="[ls]")})
    guarded.git("fetch")
    assert guarded.guard("ls") == "deny"


def test_a_default_branch_with_an_unusual_name_is_not_guessed_at(machine):
    clone = machine.repository("shop", machine.forge())
    machine.run("git", "-C", clone.remote, "symbolic-ref", "HEAD", "refs/heads/production")
    clone.git("switch", "-c", "production")
    clone.land({"memory/force.md": RULE, ".jarvis.toml": 'project = "shop"\n'})
    clone.jarvis("init")
    clone.git("switch", "-c", "develop")
    clone.land({"memory/force.md": None, ".jarvis.toml": 'project = "other"\n'})
    assert holds(clone)

    no_spine = Machine(machine.home / "cloud")
    no_spine.run("git", "clone", "--bare", clone.remote, "shop.git")
    no_spine.run("git", "-C", "shop.git", "worktree", "add", "../work", "develop")
    assert holds(Clone(no_spine, no_spine.home / "work", None))


def test_a_clone_without_init_is_held_to_what_the_spine_has_not_seen(guarded):
    second = guarded.machine.clone(guarded.remote, "second")
    second.land({"memory/b.md": hard_rule("B", deny_commands="[ls]")})
    assert "Read these hard rules, which it lacks: memory/b.md." in second.context()
    assert (holds(second), second.guard("ls")) == (True, "deny")
    guarded.jarvis("sync")
    assert second.context().startswith("# Hard rules")


def test_another_repository_of_the_same_name_has_its_own_rules(guarded):
    other = guarded.machine.repository("other")
    other.commit(
        {".jarvis.toml": 'project = "shop"', "memory/b.md": hard_rule("Own", deny_commands="[ls]")}
    )
    context = other.context()
    assert context.startswith("The Jarvis spine has another repository under this name.")
    assert ("## Own" in context, "force-push" in context) == (True, False)
    assert [other.guard(line) for line in ("ls", "git push --force")] == ["deny", None]
    assert holds(guarded)


def test_before_the_project_file_is_pushed_init_names_the_project(team, machine):
    clone = machine.repository("shop", machine.forge())
    clone.land({"memory/force.md": RULE})
    clone.jarvis("init")
    write_files(clone.root, {".jarvis.toml": 'project = "other"\n'})
    assert holds(clone)


@pytest.mark.parametrize("is_project", [False, True])
def test_a_submodule_keeps_the_outer_projects_rules(guarded, is_project):
    library = guarded.machine.repository("library")
    own = {"memory/a.md": hard_rule("Keep the ABI", deny_commands="[make]")}
    library.commit(own | ({".jarvis.toml": 'project = "library"\n'} if is_project else {}))
    guarded.git("-c", "protocol.file.allow=always", "submodule", "add", library.root, "lib")
    inside = Clone(guarded.machine, guarded.root / "lib", None)
    assert holds(inside)
    assert inside.guard("touch gen/a.c") == "deny"
    assert ("Keep the ABI" in inside.context(), inside.guard("make") == "deny") == (is_project,) * 2
    assert guarded.guard("make") is None
    if not is_project:
        assert inside.jarvis("rules")[0]["title"] == "Never force-push"
        before = inside.files()
        assert "lib/.claude/settings.local.json" in guarded.jarvis("init")["changed"]
        assert inside.git("status", "--short") == ""
        guarded.jarvis("uninstall")
        assert inside.files() == before


def test_a_submodule_whose_own_rules_cannot_be_loaded_keeps_the_outer_ones(guarded):
    library = guarded.machine.repository("library")
    library.commit({".jarvis.toml": 'project = "library"\n'})
    guarded.git("-c", "protocol.file.allow=always", "submodule", "add", library.root, "lib")
    assert holds(Clone(guarded.machine, guarded.root / "lib", None))


def test_the_powershell_tool_is_guarded_like_bash(guarded):
    assert guarded.guard("git.exe push --force", tool_name="PowerShell") == "deny"
    assert guarded.guard(r"Remove-Item lib\gen\a.c", tool_name="PowerShell") == "deny"
    assert guarded.guard(r"Get-Content lib\gen\a.c", tool_name="PowerShell") is None


def test_a_hook_that_fails_inside_says_so_in_one_line_and_doctor_shows_why(guarded, tmp_path):
    damage = "import sys; sys.modules['jarvis_hooks.offline.projects'] = None"
    write_files(tmp_path, {"shadow/sitecustomize.py": damage})
    broken = {"env": {"PYTHONPATH": str(tmp_path / "shadow")}}
    event = json.dumps({"tool_name": "Bash", "tool_input": {"command": "ls"}})
    for hook in ("session-start", "pre-tool-use"):
        answer = json.loads(guarded.run("jarvis", "hook", hook, stdin=event, **broken).stdout)
        [line] = answer["hookSpecificOutput"]["additionalContext"].splitlines()
        assert line.startswith("Jarvis could not load this project's hard rules")
        assert "permissionDecision" not in answer["hookSpecificOutput"]
    found = [each["detail"] for each in guarded.jarvis("doctor") if each["check"] == "hooks"]
    assert ["import of jarvis_hooks.offline.projects halted" in each for each in found] == [
        True
    ] * 2


def test_a_broken_database_driver_costs_no_rules(team, guarded, tmp_path):
    clone = team.machine(transport="direct").clone(guarded.remote)
    write_files(tmp_path, {"shadow/psycopg.py": "raise ImportError('no libpq')"})
    clone.machine.env["PYTHONPATH"] = str(tmp_path / "shadow")
    assert holds(clone)
    assert "no libpq" in (clone.machine.home / "jarvis/hook-failures/session-start.log").read_text()
