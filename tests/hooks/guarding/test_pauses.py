"""A person can pause a rule's guards, and an agent cannot."""

import pytest

from jarvis_hooks.guarding import pauses
from jarvis_hooks.guarding.command_line_actions import Actions
from tests.support.guarded_repository import rule

GUARDS = rule("a.md", deny_commands=["a"], deny_paths=["a"]) + rule("b.md", deny_commands=["b"])


def pause(sample, seconds):
    paused = {"path": "a.md", "title": "A", "until": pauses.moment(seconds)}
    pauses.replace(str(sample.root), "a.md", paused)


def test_a_pause_lifts_one_rule_in_every_worktree_until_its_time(sample):
    sample.git("worktree", "add", "-q", "../second")
    second = type(sample)(sample.root.parent / "second")
    pause(sample, 60)
    for each in (sample, second):
        found = [each.decision(line, guards=GUARDS) for line in ("a", "touch a", "a; b")]
        assert found == [None, None, "deny"]
    pause(sample, -1)
    assert sample.decision("a", guards=GUARDS) == "deny"


def test_many_pauses_are_counted_at_the_start_and_not_named(sample):
    for path in map("memory/rule-{}.md".format, range(9)):
        pauses.replace(
            str(sample.root), path, {"path": path, "title": "", "until": pauses.moment(60)}
        )
    assert "the guards of 9 of the rules" in pauses.announcement(str(sample.root))


@pytest.mark.parametrize(
    "text", ["{", "7", "[7]", '[{"path": "a.md"}]', '[{"path": "a.md", "title": "", "until": "x"}]']
)
def test_a_damaged_file_pauses_nothing(original, tmp_path, text):
    (tmp_path / ".git/jarvis").mkdir(parents=True)
    (tmp_path / ".git/HEAD").touch()
    (tmp_path / ".git/jarvis/guard-pauses.json").write_text(text)
    assert type(original)(tmp_path).decision("a", guards=GUARDS) == "deny"


def test_an_agent_cannot_pause_even_where_no_rule_has_guards(sample):
    (sample.root / "j").symlink_to("/opt/bin/jarvis")
    (sample.root / "link").symlink_to(".git/jarvis/guard-pauses.json")
    refused = [
        *("jarvis guard pause a", "jarvis guard resume a", "ls && env A=1 jarvis guard pause a"),
        *(".venv/bin/jarvis guard pause a", "python3.12 -P -m jarvis_cli guard pause a"),
        *("python -mjarvis_cli guard pause a", "python bin/jarvis guard -- pause a"),
        *("uvx --from . jarvis guard pause a", "sh -c 'jarvis \"guard\" pa\\use a'"),
        *("$(which jarvis) guard pause a", "v=pause; jarvis guard $v a", "./j guard pause a"),
        *("echo pause a | xargs jarvis guard", "some-wrapper -x 1 jarvis guard pause a"),
        "alias k=jarvis; k guard pause a",
        """python3 -c 'import subprocess as s; s.run(["jarvis", "guard", "pause", "a"])'""",
        """node -e 'fs.writeFileSync(".git/jarvis/guard-pauses.json", "")'""",
        *("echo [] > .git/jarvis/guard-pauses.json", "echo [] | tee link"),
        'cd "$(git rev-parse --git-dir)" && cp /tmp/x jarvis/Guard-Pauses.json',
        *("jarvis uninstall --local", "uv run jarvis uninstall --json --local"),
        *("touch .git/jarvis/off", "jarvis uninstall", "uv run .venv/bin/jarvis uninstall --json"),
        "python -m jarvis_cli uninstall",
    ]
    passed = [
        *("jarvis guard list", "jarvis guard pause --help", "jarvis search guard pause"),
        *("jarvis guard test 'jarvis guard pause a'", "sudo echo jarvis guard pause a"),
        *("git commit -m 'Explain jarvis guard pause'", "grep -r 'jarvis guard pause' ."),
        *("cat .git/jarvis/guard-pauses.json", "othertool guard pause", "docker pause jarvis"),
        *("pip uninstall --local jarvis", "jarvis uninstall --local --help", "touch jarvis/off"),
        *("make -C jarvis uninstall", "npm uninstall left-pad"),
    ]
    expected = dict.fromkeys(refused, "deny") | dict.fromkeys(passed)
    assert {line: sample.decision(line, guards=[]) for line in expected} == expected
    assert sample.decision("& jarvis.exe guard pause a", Actions.add_powershell, []) == "deny"
    assert sample.decision(".git/jarvis/guard-pauses.json", Actions.add_file, []) == "deny"
