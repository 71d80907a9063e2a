"""What the guards see in a command line. No line here is ever run."""

import random
import shlex

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from jarvis_hooks.guarding.bash.command_line import parse, parse_script
from jarvis_hooks.guarding.bash.syntax import plain_command
from jarvis_hooks.guarding.command_line_actions import Actions

PUSH = "git push --force"


def actions(line, folder="/repo"):
    found = Actions()
    found.add_line(line, folder)
    return found


def commands(line):
    return [" ".join(words) for words, *_ in actions(line).commands]


RUNS_IT = r"""
make && PUSH
make || PUSH; ls
ls | PUSH |& cat
sleep 1 & PUSH
make⏎PUSH
(cd sub && (PUSH))
((cd sub); PUSH)
{ PUSH; } 2>&1
PUSH >/dev/null 2>&1
2>log PUSH # now
git   "push"  '--for'ce
\git push \⏎  --force
git push $'--force'
A=1 B="x y" PUSH
A=(1 2) PUSH
sudo PUSH
sudo -Eu deploy -- PUSH
sudo -uroot env -u X A=1 nice -n 5 nohup PUSH
env -S 'PUSH'
time -p PUSH
time { PUSH; }
timeout -s KILL 30 PUSH
command PUSH
uv run --with x PUSH
direnv exec . PUSH
mise exec node@22 -- PUSH
git submodule foreach --recursive 'PUSH'
git -C dir rebase -x make --exec 'PUSH' main
git rebase '--exec=PUSH' main
git bisect run PUSH
/usr/bin/PUSH
git -C dir push --force
git -c x=y --no-pager --git-dir=.git -C a -C b push --force
ls | xargs -n 1 -I{} PUSH
echo --force | xargs git push
find . -name .git -execdir PUSH \;
bash -c 'PUSH'
/bin/sh -euc "cd x; PUSH"
bash -o pipefail -lc 'sudo sh -c "PUSH"'
su deploy -c 'PUSH'
eval "PUSH"
watch -n 5 'PUSH'
echo 'PUSH' | sh
bash <<< 'PUSH'
bash <<'EOF'⏎PUSH⏎EOF
cat <<EOF | sudo bash⏎PUSH⏎EOF
cat <<EOF⏎it's $(PUSH)⏎EOF
cat <<-A <<B⏎	x⏎	A⏎y⏎B⏎PUSH
git commit -m "$(cat <<'EOF'⏎Don't (ever⏎EOF⏎)" && PUSH
echo $(PUSH)
echo "a $(echo "$(PUSH)") b"
echo `PUSH`
echo ${x:-$(PUSH)}
diff <(PUSH) a
echo $((1 << 2))⏎PUSH
(( n << 1 ))⏎PUSH
if ! PUSH; then ls; fi
for r in a b; do PUSH; done
for ((i=0; i<2; i++)); do PUSH; done
while read r; do PUSH; done < list
[[ a > b && -f c ]] && PUSH
case $x in a|b) ls;; (*) PUSH;; esac
echo $(case x in a) ls;; esac; PUSH)
ship() { PUSH; }
function ship { PUSH; }
echo a#b; PUSH
"""
ONLY_MENTIONS_IT = r"""
echo "PUSH"
echo PUSH
echo 'a; PUSH'
echo a \; PUSH
echo '$(PUSH)'
echo "\$(PUSH) \`PUSH\`"
echo $(date) PUSH
ls # ; PUSH
git commit -m "Never && PUSH"
git commit -m "$(cat <<'EOF'⏎It's done.⏎PUSH⏎EOF⏎)"
cat <<EOF > notes.md⏎PUSH⏎EOF
cat <<'EOF'⏎$(PUSH)⏎EOF
python - <<EOF⏎PUSH⏎EOF
bash script.sh <<EOF⏎PUSH⏎EOF
bash -c 'echo "PUSH"'
grep -r "PUSH" . | cat
command -v PUSH
words=(PUSH)
for word in PUSH; do ls; done
echo "never closed; PUSH
"""


def lines(table):
    return [line.replace("PUSH", PUSH).replace("⏎", "\n") for line in table.strip().split("\n")]


@pytest.mark.parametrize("line", lines(RUNS_IT))
def test_a_command_is_found_wherever_the_shell_would_run_it(line):
    assert PUSH in commands(line)


@pytest.mark.parametrize("line", lines(ONLY_MENTIONS_IT))
def test_text_is_not_taken_for_a_command(line):
    assert PUSH not in commands(line)


@pytest.mark.parametrize(
    ("line", "written"),
    [
        ("echo x > a 2>> b &> c 2>&1 < d", ["a", "b", "c"]),
        ("cd db && echo x | sudo tee -a y", ["db/y"]),
        ("(cd db; touch x); touch y", ["db/x", "y"]),
        ("sed -i.bak -e s/a/b/ x y; sed -n 1p z", ["x", "y"]),
        ("cp a b; cp c d e/", ["b", "e/c", "e/d"]),
        ("mv a b", ["b", "a"]),
        ("git -C db rm -r old", ["db/old"]),
        ("dd if=a of=b; cat c; grep x d", ["b"]),
        ("apply_patch <<'EOF'\n*** Begin Patch\n*** Update File: a\n*** End Patch\nEOF", ["a"]),
    ],
)
def test_the_files_that_a_line_writes_are_found(line, written):
    assert [path for path, _ in actions(line).files] == [f"/repo/{name}" for name in written]


@pytest.mark.parametrize(
    ("line", "apart"),
    [
        ("git -C x push -fu origin main", "git push -f -u origin main"),
        ("git clean -fdx -- -abc", "git clean -f -d -x -- -abc"),
        ("git commit -anmfix", "git commit -a -n -mfix"),
        ("git commit -am -fix", "git commit -a -m -fix"),
        ("git log -Sfoo -n10", "git log -Sfoo -n10"),
    ],
)
def test_gits_joined_flags_are_also_seen_one_by_one(line, apart):
    assert (commands(line)[0], commands(line)[-1]) == (line, apart)


QUOTINGS = (
    shlex.quote,
    lambda word: '"' + "".join("\\" * (c in '"$`\\') + c for c in word) + '"',
    lambda word: "".join("'\n'" if c == "\n" else "\\" + c for c in word) or "''",
)
SETTINGS = (
    "( {} )",
    "{{ {}\n}}",
    ': "$( {} )"',
    ": <( {} )",
    "if {}; then :; fi",
    "case x in y) {};; esac",
    ": <<'END'\n$(no) 'no\nEND\n{}",
    ": # no; no\n{}",
)
words = st.text(" \t\n;&|()<>'\"\\$`#{}*=!-é7a", max_size=8)


@st.composite
def scripts(draw, depth=3):
    """A line, and the words of each `run` command in it."""
    if depth == 0 or draw(st.booleans()):
        arguments = draw(st.lists(words, max_size=3))
        quoted = [draw(st.sampled_from(QUOTINGS))(word) for word in arguments]
        prefix = draw(st.sampled_from(["", "A=1 ", "sudo -u x ", "env B='c d' time "]))
        return " ".join([f"{prefix}run", *quoted]), [["run", *arguments]]
    line, expected = draw(scripts(depth - 1))
    shape = draw(st.sampled_from([*SETTINGS, "bash -c", " && ", " || ", " | ", "; ", "\n"]))
    if shape == "bash -c":
        return f"bash -c {draw(st.sampled_from(QUOTINGS))(line)}", expected
    if shape in SETTINGS:
        return shape.format(line), expected
    other, more = draw(scripts(depth - 1))
    return line + shape + other, expected + more


@settings(max_examples=500)
@given(scripts())
def test_however_commands_are_quoted_and_nested_exactly_they_come_back(script):
    line, expected = script
    found = [words for words, *_ in actions(line).commands]
    assert sorted(words for words in found if words[0] == "run") == sorted(expected)
    assert "no" not in [words[0] for words in found]


PIECES = [*" \n;&|()<>'\"\\$`#{}=-\0", "<<", "$(", "((", "[[", "case ", "in ", "esac", ";;", "for "]
PIECES += ["sh -c ", "sudo ", "git -C ", "cd ", "mv -t ", "xargs ", "find -exec ", "a"]


@settings(max_examples=500)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_no_wreckage_hides_the_command_before_it(wreckage):
    assert PUSH in commands(f"{PUSH}\n{wreckage}")
    assert parse(f"echo {shlex.quote(wreckage)}")[0].words == ["echo", wreckage]


@pytest.mark.parametrize(
    "tangle",
    [
        "xargs " * 60 + "a",
        "eval ${x:-$(" * 60 + "a" + ")}" * 60,
        "sudo " * 200 + "a" * 100_000,
        "cd a;" * 20_000,
        "((" * 100_000,
    ],
    ids=lambda line: line[:12],
)
def test_a_line_whose_work_multiplies_is_given_up_and_says_so(tangle):
    assert not actions(tangle).is_whole


@pytest.mark.parametrize(
    "start",
    [
        "rm " + " ".join(map(str, range(30_000))),
        "rm " + "[" * 100_000,
        "ls;" * 5000 + "ls",
        "A=1 " * 40 + "sudo bash -c 'git commit -m " + "word" * 5000 + "'",
        "rm a\0/* \ud800/* ~\ud800",
    ],
    ids=range(5),
)
def test_a_long_line_or_a_name_that_no_file_can_have_hides_nothing(start):
    found = actions(f"{start}; {PUSH}")
    assert found.is_whole
    assert found.commands[-1][0] == PUSH.split()


def test_a_glob_that_finds_no_end_of_files_is_given_up_and_says_so(tmp_path):
    for number in range(20):
        (tmp_path / str(number)).symlink_to(".")
    assert len(actions("rm */*", str(tmp_path)).files) == 400
    assert not actions("rm */*/*/*/*/*/*/*", str(tmp_path)).is_whole


def test_a_plain_line_is_read_as_the_parser_reads_it():
    def shape(command):
        parts = [[vars(part) for part in word] for word in command.arguments]
        return vars(command) | {"arguments": parts}

    chance = random.Random(0)
    words = ["git", "A=1", "A=", "-x=a,b", "2", "é", "time", "if", "do", "case", "a:b@c%", "", "#"]
    lines = [" ".join(chance.choices(words, k=chance.randrange(5))) for _ in range(1000)]
    plain = {line: command for line in lines if (command := plain_command(line))}
    assert len(plain) > 100
    for line, command in plain.items():
        assert [shape(command)] == list(map(shape, parse_script(line))), line
