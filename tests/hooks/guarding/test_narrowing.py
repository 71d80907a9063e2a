"""Guards that are tied to branches, have exceptions, or cover only what is released."""

import re

import pytest

from jarvis_hooks.guarding.branches import Branches
from jarvis_hooks.guarding.command_line_actions import Actions
from jarvis_hooks.guarding.guards import Guards
from jarvis_hooks.guarding.pushes import Push
from jarvis_hooks.guarding.released import Released
from tests.support.guarded_repository import Sample, rule
from tests.support.world import write_files

MAIN = rule(deny_commands=["git push*", "git commit*"], on_branches=["main", "release/*"])


@pytest.fixture(scope="module")
def pushed(tmp_path_factory):
    """`topic` was started from origin/main. Every branch is a commit ahead of the remote."""
    folder = tmp_path_factory.mktemp("pushes")
    clone = Sample(folder / "shop")
    write_files(clone.root, {"db/1.sql": "", "db/README.md": "", "src/a": ""})
    clone.run(
        "sh",
        "-ec",
        f"""git init -qb main --template=; git init -q --bare --template= {folder}/remote.git
        git remote add origin {folder}/remote.git; git add .; git commit -qm One; git tag v1
        touch db/2.sql; git add .; git commit -qm Two
        git push -qu origin main; git push -q origin main:old main:release/1
        git branch topic origin/main; touch db/3.sql; git add .; git commit -qm Three
        git branch -f --no-track topic; git branch fresh; git tag release/tagged""",
    ).check_returncode()
    return clone


@pytest.fixture
def clone(pushed, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    return pushed.copy(tmp_path)


def answers(clone, guards, expected):
    assert {line: clone.decision(line, guards=guards) for line in expected} == expected


PUSHES = [
    *("", "origin", "origin HEAD", "origin @", "-u origin topic", "origin +main", "origin :old"),
    *("origin topic:main", "origin main:topic", "origin refs/heads/main", "origin heads/main"),
    *("origin HEAD:refs/heads/new", "origin HEAD:refs/for/main", "origin --delete old main"),
    *("-d origin old", "--all", "--mirror", "--tags", "origin --tags topic", "--follow-tags"),
    *("origin v1", "origin tag v1", "origin release/tagged", "origin :", "-o main origin fresh"),
    *("origin refs/heads/*:refs/heads/mine/*", "--prune origin refs/heads/*", "--repo=origin"),
]


@pytest.mark.parametrize(
    ("branch", "setting"),
    [
        ("main", "push.autoSetupRemote true"),
        ("topic", "push.default current"),
        ("topic", "push.default upstream"),
        ("topic", "push.default matching"),
        ("topic", "remote.origin.push refs/heads/topic:refs/heads/main"),
        ("fresh", "remote.origin.mirror true"),
        ("--detach", "push.default simple"),
    ],
)
def test_the_branches_of_a_push_are_those_that_git_would_update(clone, branch, setting):
    clone.git("switch", "-q", branch)
    clone.git("config", *setting.split())
    worktree = Branches(Actions()).worktree(str(clone.root))
    ours, gits = {}, {}
    for push in PUSHES:
        done = clone.run("git", "push", "--dry-run", "--porcelain", *push.split())
        if not done.returncode:
            gits[push] = set(re.findall(r"(?m)^.\t\S*:refs/heads/(\S+)\t", done.stdout))
            ours[push] = set(Push(push.split(), worktree, worktree.branch_at(0), []).branches())
    assert ours == gits
    assert len(gits) >= 3


def test_on_main(clone):
    stopped = [
        *("git push", "git commit -m x", "sudo git -C src push -fu origin HEAD"),
        *("cd src && git push", "git push origin topic && git push", "cd $X && git push"),
        'git push origin "$(git branch --show-current)"',
        "git commit -m x && git switch -c new",
        *("git switch nowhere; git push", "git checkout -b topic; git commit"),
        *("git checkout src && git commit", "git checkout topic -- src && git commit"),
        "git switch topic && git push && git switch - && git push",
        "for b in topic main; do git push origin $b; done",
        "git push origin topic:release/2",
    ]
    passed = [
        *("git push origin topic", "git push origin main:topic", "git push --tags"),
        "git push --help",
        *(
            "git checkout -b x && git commit -m x && git push -u origin x",
            "git checkout v1; git commit",
        ),
        *("git switch -c x; git commit", "git switch old\ngit push", "git branch -m x && git push"),
        *("git fetch && git switch theirs && git push", "B=topic; git push origin $B"),
        "git checkout -b topic || git checkout topic; git commit",
        "git switch -c x && git push origin $(git rev-parse --abbrev-ref HEAD)",
        "git worktree add .trees/x -b x && cd .trees/x && git commit",
        *("git push origin fix/$TICKET", "git tag release/9 && git push origin release/9"),
    ]
    unknown = {"git push origin $BRANCH": "ask", "git push origin $X main": "deny"}
    answers(clone, MAIN, dict.fromkeys(stopped, "deny") | dict.fromkeys(passed) | unknown)


def test_on_another_branch(clone):
    clone.git("switch", "-q", "topic")
    stopped = [
        *("git switch main && git push", "git checkout main; git merge topic; git push"),
        *("git switch - && git commit", "git branch -M main && git push -u origin HEAD"),
        *("git -c push.default=upstream push", "git config push.default upstream && git push"),
        "git checkout -b x origin/main && git -c push.default=upstream push",
        *("git checkout -t origin/release/1 && git commit", "git rebase topic main && git push"),
        *("bash -c 'git switch main' && git push", "git push --mirr"),
    ]
    passed = ["git push", "git commit -m main", "git push main", "git checkout main src; git push"]
    answers(clone, MAIN, dict.fromkeys(stopped, "deny") | dict.fromkeys(passed))
    assert clone.decision("git switch main; git push", Actions.add_powershell, MAIN) == "deny"
    write_files(clone.root.parent, {".gitconfig": "[push]\n\tdefault = upstream\n"})
    assert clone.decision("git push", guards=MAIN) == "deny"


def test_each_worktree_has_its_own_branch_and_a_detached_head_has_none(clone):
    clone.git("switch", "-q", "--detach")
    clone.git("worktree", "add", "-q", "../second", "main")
    expected = {
        "git commit; git push": None,
        "git push origin HEAD:main": "deny",
        "git -C ../second push": "deny",
        "git --git-dir=../second/.git push": "deny",
        "cd ../second && git commit": "deny",
        "git -C ../second switch topic && git switch main && git -C ../second push": None,
    }
    answers(clone, MAIN, expected)


def test_a_path_guard_holds_on_the_branch_that_is_checked_out_by_then(clone):
    expected = {
        "echo x > src/a": "deny",
        "git switch topic && echo x > src/a && touch src/b": None,
        "git switch topic && touch src/a && git switch main && touch src/a": "deny",
    }
    answers(clone, rule(deny_paths=["src"], on_branches=["main"]), expected)


def test_an_exception_lets_one_command_pass_and_only_for_its_own_rule(clone):
    excepted = ["*--dry-run*", "STAGE=dev deploy*", "deploy docs"]
    guards = rule(deny_commands=["deploy*", "git commit*"], except_commands=excepted)
    passed = ["sudo deploy --dry-run", "STAGE=dev deploy", "a=docs; deploy $a"]
    stopped = [
        *("deploy --dry-run && deploy", "bash -c 'deploy --dry-run; deploy'"),
        *("deploy --dry-run $(deploy)", "sudo git commit -m --dry-run"),
        "sh -c 'deploy # --dry-run'",
    ]
    answers(clone, guards, dict.fromkeys(passed) | dict.fromkeys(stopped, "deny"))
    other = rule("other.md", ask_commands=["deploy*"])
    assert clone.decision("deploy --dry-run", guards=guards + other) == "ask"


def test_exceptions_to_a_path_guard(clone):
    (clone.root / "db/link.md").symlink_to("1.sql")
    guards = rule(
        deny_paths=["db/**"], except_paths=["*.md", "db/drafts"], except_commands=["git restore *"]
    )
    passed = ["touch db/README.md", "rm -r db/drafts", "git restore db/1.sql"]
    stopped = [
        *(
            "touch db/README.md db/1.sql",
            "rm -r db",
            "touch db/drafts/../1.sql",
            "touch db/link.md",
        ),
        *("git restore src > db/1.sql", "git restore db/1.sql; touch db/1.sql"),
    ]
    answers(clone, guards, dict.fromkeys(passed) | dict.fromkeys(stopped, "deny"))


def test_except_paths_lets_a_command_pass_that_changes_nothing_else(clone):
    guards = rule(deny_commands=["rm -rf *"], except_paths=["build"])
    stopped = ["rm -rf build src", "rm -rf build/..", "rm -rf ../build", "rm -rf build; rm -rf $X"]
    answers(clone, guards, {"rm -rf build src/build": None} | dict.fromkeys(stopped, "deny"))


def test_of_many_releases_the_five_newest_count(clone, monkeypatch):
    for year, tag in enumerate("gfedcba", 2020):
        monkeypatch.setenv("GIT_COMMITTER_DATE", f"{year}-01-01T00:00:00")
        clone.git("tag", "-m", "Release", f"r/{tag}")
    assert Released(str(clone.root)).refs("r/*") == [f"refs/tags/r/{tag}" for tag in "abcde"]


@pytest.mark.parametrize("is_packed", [False, True])
def test_only_released_files_are_guarded(clone, is_packed):
    if is_packed:
        clone.git("pack-refs", "--all")
    lines = [f"touch db/{number}.sql" for number in (1, 2, 3, 4)] + ["rm -r db"]
    for ref, released in {"main": 2, "v*": 1, "fresh": 3, "nothing": 0}.items():
        expected = ["deny"] * released + [None] * (4 - released) + ["deny" if released else None]
        guards = rule(deny_paths=["db/*.sql"], released_in=[ref])
        assert [clone.decision(line, guards=guards) for line in lines] == expected, ref


def test_case_is_ignored_only_where_the_file_system_ignores_it(clone):
    guards = rule(deny_paths=["db/**", "Café"], except_paths=["db/README.md"])
    released = rule(deny_paths=["db/**"], released_in=["main"])
    lines = ["touch DB/1.SQL", "touch cafe\u0301"]
    answers(clone, guards, dict.fromkeys(lines) | {"touch db/readme.md": "deny"})
    clone.git("config", "core.ignoreCase", "true")
    answers(clone, guards, dict.fromkeys(lines, "deny") | {"touch db/readme.md": None})
    answers(clone, released, {"touch DB/1.SQL": "deny", "touch DB/9.SQL": None})


def test_the_rows_of_a_spine_that_does_not_know_the_keys_are_put_together_again(clone):
    [push] = rule(deny_commands=["git push*"])
    rows = [
        push,
        push | {"decision": "except", "glob": "*--dry-run"},
        push | {"decision": "on", "on": "branches", "glob": "main"},
    ]
    passed = dict.fromkeys(["git push origin topic", "git push --dry-run"])
    answers(clone, rows, passed | {"git push": "deny"})


def test_a_denial_names_the_branch(clone):
    actions, root = Actions(), str(clone.root)
    actions.add_line("git push origin topic topic:release/2", root)
    assert "on branch release/2." in Guards(root, MAIN).objection(actions, [root]).reason
