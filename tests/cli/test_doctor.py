"""Each fault is made, found, and mended with the command that `doctor` prints."""

import json
import re
import shutil

import psycopg

from tests.support.world import hard_rule, paths, write_files


def faults(repo, **options):
    rows = json.loads(repo.run("jarvis", "doctor", "--json", check=False, **options).stdout)
    return {row["check"]: row for row in rows if row["severity"] in ("error", "warning")}


def mend(repo, check):
    found = faults(repo)
    assert list(found) == [check]
    repo.run("sh", "-c", re.findall("`([^`]*)`", found[check]["remedy"])[-1])
    assert faults(repo) == {}


def test_faults_of_a_clone(repo):
    (repo.root / ".git/hooks/pre-push").chmod(0o644)
    mend(repo, "git hooks")

    script = repo.root / ".git/jarvis/hook"
    script.write_text(re.sub("(?m)^python=.*", "python='/un installed'", script.read_text()))
    mend(repo, "git hooks")

    (repo.root / ".mcp.json").unlink()
    mend(repo, "mcp")

    repo.land({"memory/a.md": hard_rule("No cats", deny_commands='["cat *"]')})
    shutil.rmtree(repo.machine.home / "jarvis/guards")
    mend(repo, "guards")


def test_faults_that_need_an_edit_are_placed(repo):
    rules = {f"memory/{number:02}.md": hard_rule(f"Rule {number:02}") for number in range(26)}
    repo.commit(rules | {".jarvis/workflows/ship.yaml": "steps: []"})
    repo.push("--no-verify", "origin", "HEAD")
    write_files(repo.root, {".claude/settings.local.json": '{"disableAllHooks": true}'})
    found = faults(repo)
    assert list(found) == ["agents", "files", "startup"]
    assert found["agents"]["detail"].startswith(".claude/settings.local.json switches")
    assert found["files"]["detail"].startswith(".jarvis/workflows/ship.yaml:1: ")
    naming = re.findall("`([^`]*)`", found["startup"]["remedy"])[0]
    assert "memory/25.md" in repo.run("sh", "-c", naming).stdout

    write_files(repo.root, {".claude/settings.local.json": "{"})
    assert list(faults(repo)) == ["agents", "files", "startup"]


def test_faults_of_the_local_spine(laptop):
    repo = laptop.repository()
    repo.commit({"memory/a.md": hard_rule("No deploys on Friday")})
    repo.jarvis("init")
    stray = faults(repo, env={"JARVIS_TOKEN": "a.b.c"})
    assert "`unset JARVIS_TOKEN`" in stray["spine"]["remedy"]

    repo.jarvis("down")
    mend(repo, "spine")

    with psycopg.connect(repo.jarvis("db", "url")["url"]) as owner:
        owner.execute("alter table jarvis.memories drop constraint memories_tier_check")
    mend(repo, "schema")
    assert paths(repo.jarvis("rules")) == ["memory/a.md"]
