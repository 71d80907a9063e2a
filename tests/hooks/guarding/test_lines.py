"""The guards' answer to the lines that agents write."""

from pathlib import Path

import pytest

from jarvis_hooks.guarding.command_line_actions import Actions
from tests.support.guarded_repository import STATED


def lines(language, *sections):
    found, section = [], None
    for line in Path(__file__).with_name(f"{language}_lines.txt").read_text().splitlines():
        if line in ("[changes]", "[keeps]", "[denied]", "[allowed]"):
            section = line.strip("[]")
        elif line and section in sections:
            found.append(line.replace("⏎", "\n"))
    assert found
    return found


@pytest.mark.parametrize("line", STATED["deny"] + lines("bash", "changes", "denied"))
def test_a_line_that_breaks_a_rule_is_denied(original, line):
    assert original.decision(line) == "deny"


@pytest.mark.parametrize("line", STATED["pass"] + lines("bash", "keeps", "allowed"))
def test_a_line_that_only_comes_near_a_rule_passes(original, line):
    assert original.decision(line) is None


@pytest.mark.parametrize("line", lines("bash", "changes", "keeps"))
def test_a_line_is_denied_exactly_if_bash_changes_a_guarded_file(sample, line):
    before, decision = sample.guarded_files(), sample.decision(line)
    done = sample.run("bash", "-c", line)
    assert "command not found" not in done.stderr
    assert (sample.guarded_files() != before) == (decision == "deny"), done.stderr


@pytest.mark.parametrize("line", lines("powershell", "changes", "denied"))
def test_a_powershell_line_that_breaks_a_rule_is_denied(original, line):
    assert original.decision(line, Actions.add_powershell) == "deny"


@pytest.mark.parametrize("line", lines("powershell", "keeps", "allowed"))
def test_a_powershell_line_that_only_comes_near_a_rule_passes(original, line):
    assert original.decision(line, Actions.add_powershell) is None
