"""What a release stored is whole after the upgrade."""

import shutil

import pytest

from jarvis_core.errors import NotAllowedError
from jarvis_core.local_state import LocalState
from jarvis_core.postgrest import PostgrestClient
from tests.mcp_readonly.serving import serving
from tests.support.local import state
from tests.support.world import Clone, paths
from tests.upgrade import misread, reads, work
from tests.upgrade.in_one_process import run_all


@pytest.mark.parametrize("stage", ["not yet migrated", "migrated"])
def test_every_read_gives_what_it_gave(upgrade, stage):
    assert reads.differences(upgrade.reads["before"], upgrade.reads[stage]) == []


def test_the_release_stored_what_the_other_tests_count_on(upgrade):
    before = {read: result.get("answer") for read, result in upgrade.reads["before"].items()}
    assert [line["author"] for line in before["blame cache"]] == ["Ada", "Ada", "Ada", "Cy"]
    assert before["show menu"]["body"].endswith("“Crème” is naïve – and fine.\nIt costs 4 €.\n")
    assert {rule["title"]: rule["stale"] for rule in before["rules"]} == {
        "Expire sessions": True,
        "Never force-push": False,
        work.PACK_RULE: False,
    }


def test_a_long_file_keeps_each_version_and_its_blame(upgrade):
    before, after = upgrade.reads["before"], upgrade.reads["migrated"]
    versions = [after[f"show journal --as-of 2026-0{month}-15"]["answer"] for month in (1, 2, 3)]
    assert [each["body"] for each in versions] == [work.journal(n) for n in (150, 151, 152)]
    assert {line["author"] for line in after["blame journal"]["answer"]} == {"Ada", "Bo", "Cy"}
    assert reads.differences(before["blame journal"], after["blame journal"]) == []


def test_the_migrated_spine_is_what_a_new_one_would_be(upgrade):
    assert upgrade.repo.jarvis("db", "migrate", "--dry-run") == {"pending": []}
    assert upgrade.repo.jarvis("db", "contract", "--check") == []


def test_its_backup_restores_and_reads_the_same(upgrade, laptop):
    home = upgrade.machine.home
    if upgrade.transport == "direct":
        laptop.env["JARVIS_TRANSPORT"] = "direct"
        [backup] = home.glob("jarvis/backups/*")  # taken by the upgrade, of the old tables
    else:
        backup = home / "released.backup"
    laptop.jarvis("db", "restore", backup)
    elsewhere = Clone(laptop, upgrade.repo.root, upgrade.repo.remote)
    which = [command for command in reads.COMMANDS if command != "status"]  # it has the address
    before = {command: upgrade.reads["before"][command] for command in which}
    assert reads.differences(before, run_all(elsewhere, which)) == []


def test_its_snapshots_give_the_rules_and_guard_while_the_spine_is_down(upgrade):
    env = {"JARVIS_HOME": str(upgrade.machine.home / "offline")}
    dropping = {"tool_name": "Bash", "tool_input": {"command": "dropdb shop"}}
    guarded = work.hook(upgrade.repo, "claude", "PreToolUse", env, **dropping)
    assert guarded["hookSpecificOutput"]["permissionDecision"] == "deny"
    text = work.context(work.hook(upgrade.repo, "claude", "SessionStart", env))
    # The memory folder has neither of these, so they can only be from the snapshot.
    assert work.PACK_RULE in text
    assert work.HANDOFF in text


def test_its_outbox_is_delivered(upgrade):
    machine = upgrade.machine
    assert machine.jarvis("note", "list", "--project", "diary") == []
    shutil.copytree(machine.home / "outbox", machine.home / "jarvis/outbox", dirs_exist_ok=True)
    work.sync(upgrade.repo)
    assert list(machine.home.glob("jarvis/outbox/*/*")) == []
    [note] = machine.jarvis("note", "list", "--project", "diary")
    assert note["text"] == "Written on a train"
    assert machine.jarvis("handoff", "show", "--project", "diary")["now"] == "In a tunnel"


def test_its_tokens_and_sign_ins_hold_and_a_revoked_one_stays_revoked(upgrade):
    with serving(upgrade.machine, "--port", upgrade.mcp_port) as served:
        assert served.admits(upgrade.sign_in["access_token"])
        assert served.admits(upgrade.mcp_client.refresh(upgrade.sign_in)["access_token"])
        assert served.admits(upgrade.tokens["chat"])
        assert not served.admits(upgrade.tokens["gone"])
    if url := LocalState(**state(upgrade.machine)).url:
        bo, gone = (PostgrestClient(url, upgrade.tokens[name], "", 60) for name in ("bo", "gone"))
        assert bo.call("status")["principal"] == "bo"
        with pytest.raises(NotAllowedError):
            gone.call("status")


def test_a_sync_before_the_migration_changes_no_history(upgrade):
    assert (
        reads.differences(upgrade.reads["synced before migrating"], upgrade.reads["before"]) == []
    )


def test_a_sync_adds_no_revision_and_an_edit_then_changes_the_blame_of_one_line(upgrade):
    repo, machine = upgrade.repo, upgrade.machine
    before = {command: upgrade.reads["before"][command] for command in reads.HISTORY}
    repo.jarvis("vocab", "add", "relation", "mitigates")  # which makes sync read every file again
    for report in (work.sync(repo), work.sync_diary(machine)):
        assert [report[key] for key in ("added", "updated", "renamed", "deleted")] == [0, 0, 0, 0]
        assert any(warning["path"].endswith("menu.md") for warning in report["warnings"])
    assert reads.differences(before, run_all(repo, reads.HISTORY)) == []

    # No command is run: the git hooks that the release installed publish this.
    repo.land({work.MENU: work.menu(9)}, author="Di")
    *kept, edited = repo.jarvis("blame", "menu")
    assert reads.differences(before["blame menu"]["answer"][:-1], kept) == []
    assert (edited["text"], edited["author"]) == ("It costs 9 €.", "Di")
    added, *older = repo.jarvis("log")
    assert paths([added]) == [work.MENU]
    assert reads.differences(before["log"]["answer"], older) == []


def test_what_the_release_misread_is_corrected_with_no_revision_and_the_same_blame(upgrade):
    def facts(read):
        own = [each for each in read["list"]["answer"] if each["path"].startswith("memory/")]
        return [(each["title"], each["tier"], each["status"]) for each in own]

    before = upgrade.reads["misread"]
    assert facts(before) == [
        ("Sessions in Redis", "hard", "active"),
        ("cents", "soft", "active"),
        ("Background", "soft", "active"),
    ]
    assert upgrade.records.jarvis("sync")["updated"] == 0
    after = run_all(upgrade.records, misread.READS)
    assert facts(after) == [
        ("Sessions in Redis", "hard", "rejected"),
        ("cents", "hard", "active"),
        ("Refund window", "soft", "active"),
    ]
    in_force = paths(upgrade.records.jarvis("rules"))
    assert ("memory/cents.md" in in_force, misread.RECORD in in_force) == (True, False)
    assert reads.differences({read: before[read] for read in misread.HISTORY}, after) == []
    # Blame shows the body, and the second frontmatter block is no longer a part of it.
    assert after["blame cents"]["answer"] == before["blame cents"]["answer"][-1:]
