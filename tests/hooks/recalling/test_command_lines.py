"""What a shell line has read, and whether it has failed."""

import pytest

from jarvis_hooks.dialects.dialect import Run
from jarvis_hooks.guarding.tool_call import actions_of
from jarvis_hooks.recalling import failing, touches
from tests.support.world import write_files

ERROR = "ModuleNotFoundError: No module named 'pkg_resources'"


def has_failed(line, status, output=ERROR):
    return failing.has_failed(
        line, actions_of("shell", {"command": line}, "/"), Run(output, status)
    )


@pytest.mark.parametrize(
    ("line", "status"),
    [
        ("python a.py | head", 0),
        ("python a.py 2>&1|tail -5", 0),
        ("python a.py |& tee log", 0),
        ('python a.py; echo "exit $?"', 0),
        ("python a.py || echo no", 0),
        ("python a.py > log 2>&1; tail log", 0),
        ("python a.py\necho done", 0),
        ("python a.py && grep x out", 1),
        ("python a.py | grep x", 1),
        ("python a.py", None),
    ],
)
def test_the_output_decides_where_the_status_may_be_another_commands(line, status):
    assert has_failed(line, status)
    assert not has_failed(line, status, "3 passed")


@pytest.mark.parametrize(
    ("line", "status"),
    [
        ("python a.py && echo done", 0),
        ("python -c 'a; b'", 0),
        ("cat log; python a.py", 0),
        ("git -C sub log | tail", 0),
        ("git diff --exit-code", 1),
        ("find . -name '*.py' | xargs grep Error | sort | uniq", 0),
    ],
)
def test_an_error_that_a_line_only_shows_is_no_failure(line, status):
    assert not has_failed(line, status)


@pytest.mark.parametrize(
    "output",
    [
        "src/a.ts(3,7): error TS2345: Argument of type",
        "make: *** [Makefile:3: render] Error 2",
        " ERR_PNPM_OUTDATED_LOCKFILE  Cannot install",
        "thread 'main' panicked at src/main.rs:2:5",
        "--- FAIL: TestCart (0.00s)",
    ],
)
def test_common_tools_errors_are_seen_behind_a_pipe(output):
    assert has_failed("make | tail", 0, output)


@pytest.mark.parametrize(
    "line",
    [
        "cat < a.py",
        "while read x; do echo $x; done < a.py",
        "git show main:src/a.py",
        "git --no-pager show HEAD~1:./a.py | head",
        "git -C .. blame -L 1,9 src/a.py",
    ],
)
def test_a_redirection_and_git_read_a_file(line, tmp_path):
    write_files(tmp_path, {".git/HEAD": "", "src/a.py": "x\n"})
    actions = actions_of("shell", {"command": line}, str(tmp_path / "src"))
    assert touches.of(actions) == [str(tmp_path.resolve() / "src/a.py")]
