from tests.support.world import paths


def test_flags_can_be_searched_for_as_they_are_typed(team, machine):
    files = {"rm.md": "Never rm -rf.", "push.md": "No --force.", "out.md": "Add --json."}
    team.publish(files)
    assert paths(machine.jarvis("search", "rm", "-rf", "--project", "shop")) == ["rm.md"]
    assert paths(machine.jarvis("search", "--force", "--project", "shop")) == ["push.md"]
    done = machine.run("jarvis", "search", "--project", "shop", "--", "--json")
    assert ("out.md" in done.stdout, done.stderr) == (True, "")


def test_a_misspelt_option_is_not_taken_for_a_word_in_silence(team, machine):
    team.publish({"a.md": "Deploy."})
    done = machine.run("jarvis", "search", "deploy", "--limt", "3", "--project", "shop")
    assert "Did you mean --limit?" in done.stderr
