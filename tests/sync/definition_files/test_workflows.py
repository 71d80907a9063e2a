import os
import pty
import subprocess

import pytest

from jarvis_sync.definition_files import workflows
from jarvis_sync.reading.problems import RejectedError
from tests.support.world import write_files

PATH = ".jarvis/workflows/release.yaml"
RELEASE = "steps:\n  - id: review\n    uses: forge.open_review\n  - id: deploy\n    gate: approve\n"
BROKEN = RELEASE.replace("gate:", "gait:")


def steps(team):
    return [step["id"] for each in team.call("workflows", project="shop") for step in each["steps"]]


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        (BROKEN, 5, 'Did you mean "gate"'),
        (RELEASE + "    when: branch == 'main'", 6, "never code or prose"),
        (RELEASE + "    when: {branch: 'v[0-9'}", 6, "only * and ?"),
        (RELEASE + "    when:\n      branch:", 7, "has no glob"),
        (RELEASE + "    when: {branch: *fix}", 6, "in quotes"),
        (RELEASE + "    gate: none", 6, "also on line 5"),
        (RELEASE + "  - id: review\n    do: Again", 6, "on line 2 has the id"),
        (RELEASE + "  - do: Nameless", 6, "has no id"),
        (RELEASE + "  - just do it", 6, "must be a mapping"),
        (RELEASE + "\tdo: x", 6, "not valid YAML"),
        (RELEASE + '    do: "\\0"', 6, "no character"),
        (RELEASE + "    do: !!python/name:os.system", 6, "tags are not read"),
        (RELEASE + "---\nsteps: []", 7, "second document"),
        (RELEASE.replace("approve", "true"), 5, "Use approve"),
        (RELEASE.replace("forge.open_review", "gh pr create"), 3, "a capability"),
        ("name: other\n" + RELEASE, 1, "differs from the file"),
        ("steps: " + "[" * 5000, 1, "nested"),
        (RELEASE.replace("gate: ", "gate:\xa0"), 5, "no-break space"),
        ("# nothing\n", 1, "empty"),
    ],
)
def test_a_malformed_workflow_is_refused_with_line_and_cause(text, line, cause):
    with pytest.raises(RejectedError) as refusal:
        workflows.read("release", text.encode())
    assert (refusal.value.line, cause in refusal.value.message) == (line, True), refusal.value


def test_values_stay_text_however_the_file_was_saved():
    text = "Steps:\r\n- ID: Test\r\n  do: no\r\n  when: {version: 1.10, env: “prod”}\r\n"
    [step] = workflows.read("release", text.encode("utf-16"))["steps"]
    when = {"version": ["1.10"], "env": ["prod"]}
    assert step == {"id": "test", "do": "no", "when": when, "line": 2}


def test_a_workflow_follows_the_default_branch_and_outlives_a_bad_version(team, repo):
    repo.git("switch", "-qc", "idea")
    repo.land({PATH: RELEASE})
    assert steps(team) == []
    repo.push("origin", "idea:main")
    assert steps(team) == ["review", "deploy"]
    before = team.fingerprint()
    assert repo.jarvis("sync")["unchanged"] == 1
    assert team.fingerprint() == before

    repo.commit({PATH: BROKEN})
    stopped = repo.push("origin", "idea:main", check=False)
    assert (stopped.returncode, f"{PATH}:5: " in stopped.stderr) == (1, True)
    repo.push("--no-verify", "origin", "idea:main")
    assert steps(team) == ["review", "deploy"]
    [finding] = team.call("check", project="shop")
    assert (finding["check"], finding["subject"], finding["line"]) == ("rejected_file", PATH, 5)
    assert f"{PATH}:5: " in repo.fails("sync")

    repo.commit({".jarvis/workflows/other.yml": "steps: [{id: other, do: Pass}]"})
    repo.push("origin", "idea:main")  # a file that was bad already stops nobody else
    repo.commit({PATH: None})
    repo.push("origin", "idea:main")
    assert (steps(team), team.call("check", project="shop")) == (["other"], [])


def test_neither_a_stale_clone_nor_a_fork_changes_a_workflow(team, repo):
    repo.land({PATH: RELEASE})
    stale = team.machine().clone(repo.remote)
    repo.land({PATH: "steps: [{id: newer, do: It}]"})
    stale.jarvis("sync")
    stale.git("remote", "set-url", "origin", stale.machine.forge("fork"))
    stale.land({PATH: "steps: [{id: forked, do: It}]"})
    assert "not a remote of this clone" in stale.fails("sync")
    assert steps(team) == ["newer"]


def test_someone_alone_walks_a_workflow_and_approves_at_a_terminal(team, repo):
    repo.land({PATH: RELEASE})
    mine = "steps: [{id: review, do: Ask early}]"
    write_files(repo.machine.home, {"jarvis/workflows/release.yaml": mine})
    write_files(repo.root, {".jarvis.toml": 'project = "shop"\nsources = "memory"\nexlude = "a"'})
    assert ".jarvis.toml:3: warning: `exlude` is ignored" in repo.run("jarvis", "sync").stderr
    assert "in quotes" in repo.fails("provider", "set", "forge", "gh", "pr", "--fill", status=2)
    repo.jarvis("provider", "set", "forge", "gh", "base=main")
    shown = repo.run("jarvis", "workflow", "show", "release").stdout
    assert "release.yaml:1), over project" in shown
    assert f"from project ({PATH}:4)" in shown
    started = repo.run("jarvis", "workflow", "start", "release").stdout
    assert "Ask early\n   uses forge.open_review: gh (base=main)" in started
    assert repo.jarvis("workflow", "done")["facts"]["branch"] == "main"
    assert "interactive terminal" in repo.fails("workflow", "approve", stdin="deploy\n")

    def approve_typing(text):
        keyboard, terminal = pty.openpty()
        os.write(keyboard, text)
        where = {"cwd": repo.root, "env": repo.machine.env, "stdin": terminal, "stderr": terminal}
        done = subprocess.run(["jarvis", "workflow", "approve"], timeout=60, **where)
        os.close(keyboard), os.close(terminal)
        return done.returncode

    assert [approve_typing(b"y\n"), approve_typing(b"deploy\n")] == [1, 0]
    assert team.call("finish_step", project="shop")["status"] == "finished"
