"""What the guards read from the disk, and the bounds on that work."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from jarvis_hooks.guarding import disk
from jarvis_hooks.guarding.command_line_actions import Actions
from tests.support.guarded_repository import GUARDS, Sample
from tests.support.world import write_files


def changed(sample, line):
    actions = Actions()
    actions.add_line(line, str(sample.root))
    return {path.removeprefix(f"{sample.root}/") for path, _ in actions.files}


@pytest.mark.parametrize("hashing", ["sha1", "sha256"])
@pytest.mark.parametrize("version", ["2", "3", "4"])
def test_the_files_that_git_would_list_are_known_without_it(tmp_path, hashing, version):
    sample = Sample(tmp_path / "shop")
    names = ["a", "b é/c", "b é/d", "e" * 200 + "/f", "g", "same", "x.log", "keep.log", "b é/y"]
    write_files(sample.root, dict.fromkeys(names, "1"))
    write_files(sample.root, {".gitignore": "*.log\n!keep.log\n", "b é/.gitignore": "/y\n"})
    sample.git("init", "-q", f"--object-format={hashing}")
    sample.git("add", *names[:6])
    if version == "3":  # which git writes only for an entry with more flags
        sample.git("update-index", "--skip-worktree", "b é/c")
    sample.git("update-index", "--index-version", version)
    write_files(sample.root, {"a": "2", "same": "1", "y": ""})
    (sample.root / "g").unlink()
    for options in ("", "-m", "-o", "-o --exclude-standard", "-o -i --exclude-standard", "b*"):
        listed = sample.git("ls-files", "-z", *options.split()).split("\0")[:-1]
        assert changed(sample, f"git ls-files -z {options} | xargs -0 touch") == set(listed), (
            options
        )


@pytest.mark.parametrize("line", ["git checkout .", "git restore .", "git reset --hard"])
def test_discarding_every_edit_is_denied_only_if_a_guarded_file_has_one(sample, tmp_path, line):
    sample.git("worktree", "add", "-q", tmp_path / "second")
    for each in (sample, Sample(tmp_path / "second")):
        assert each.decision(line) is None
        write_files(each.root, {"migrations/001.sql": "edited"})
        assert each.decision(line) == "deny"


def test_a_search_too_large_to_follow_asks_only_if_it_could_change_a_guarded_file(
    sample, monkeypatch
):
    monkeypatch.setattr(disk, "_MOST_FILES", 20)
    write_files(sample.root, {f"build/{number}": "" for number in range(30)})
    anchored = [guard for guard in GUARDS if guard["glob"] != ".env"]
    assert sample.decision("find build -type f -delete") == "ask"
    assert sample.decision("find build -type f -delete", guards=anchored) is None
    assert sample.decision("find build -type f | xargs wc -l") is None


def test_an_objection_does_not_quote_a_file_or_the_environment(original, monkeypatch):
    monkeypatch.setenv("TOKEN", "A=1")
    actions = Actions()
    actions.add_line('git push -f "$(cat .env)" $TOKEN', str(original.root))
    assert not any("A=1" in word for words, *_ in actions.commands for word in words)


@pytest.mark.parametrize(
    ("read", "tangle"),
    [
        (Actions.add_line, "a=x;" + "a=$a$a;" * 100),
        (Actions.add_line, "a=(x);" + 'a+=("${a[@]}");' * 100),
        (Actions.add_line, "rm " + "{a,b}" * 100),
        (Actions.add_line, "rm " + "{1..200}" * 5000),
        (Actions.add_line, "for a in 1 2; do " * 40 + "ls;" + "done;" * 40),
        (Actions.add_line, "".join(f"f{n + 1}() {{ f{n}; f{n}; }};" for n in range(40))),
        (Actions.add_line, "{ " * 100_000),
        (Actions.add_line, "find . " + "'(' " * 5000),
        (Actions.add_powershell, "(" * 100_000),
        (Actions.add_powershell, "$a = 'x';" + '$a = "$a$a";' * 100),
        (Actions.add_powershell, "$a = 'x';" + "$a = $a, $a;" * 100),
        (Actions.add_powershell, "$a = 'iex $a; iex $a'; iex $a"),
    ],
    ids=range(12),
)
def test_a_line_whose_work_multiplies_is_put_to_the_person(original, read, tangle):
    assert original.decision(tangle, read) == "ask"


PIECES = [
    *" \n;&|(){}[]<>'\"\\$`#@=-,.*:/%\0é²",
    "$(",
    "${",
    "@'",
    "::",
    "$_",
    "${_1}",
    "-- ",
    " a",
]
PIECES += ["cd ", "rm ", "cp ", "ls ", "find ", "-delete ", "git ", "checkout ", "grep -l ", "for "]
PIECES += ["xargs ", "read ", "pwsh ", "foreach ", "gci ", "where ", "iex ", "printf ", "tar "]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_no_wreckage_in_either_language_hides_the_command_before_it(wreckage):
    for read in (Actions.add_line, Actions.add_powershell):
        read(actions := Actions(), f"git push -f\n{wreckage}", "/repo")
        assert actions.commands[0][0] == ["git", "push", "-f"]
