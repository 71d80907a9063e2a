"""blame, log and --as-of, with git as the judge."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from jarvis_core.errors import UnreachableError
from jarvis_core.project import Checkout
from jarvis_sync.git.repository import Repository
from jarvis_sync.publishing import publish, registration
from jarvis_sync.publishing.git_source import sync_repository
from tests.support.world import Team, hard_rule, memory, paths


def git_blame(repo, path):
    porcelain = repo.run("git", "blame", "--line-porcelain", "--", path).stdout
    rows = re.findall(r"(?ms)^(\w{40}) \d+ (\d+).*?^author (.*?)$.*?^\t(.*?)$", porcelain)
    return [(int(line), text, author, commit) for commit, line, author, text in rows]


def our_blame(team, path):
    rows = team.call("blame", project="shop", target=path)
    return [(row["line"], row["text"], row["author"], row["commit"]) for row in rows]


def lines(*numbers):
    return "".join(f"This is line number {number} of the file.\n" for number in numbers)


def unhooked(team):
    """A repository with no remote and no hooks, and a function that syncs it in this process."""
    clone = team.machine().repository()
    clone.commit({".jarvis.toml": 'project = "shop"\n'})
    repo = Repository(Checkout.around(clone.root))
    registration.register(repo, team.writer, "shop")
    return clone, lambda client=team.writer: sync_repository(repo, client)


def test_blame_agrees_with_git_back_to_before_init_and_before_a_move(team, machine):
    repo = machine.repository("shop", machine.forge())
    repo.commit({"docs/old/a.md": lines(1, 2, 3, 4)}, author="Ada")
    repo.commit({"docs/old/a.md": None, "notes/a.md": lines(1, 2, 3, 4, 5)}, author="Bo")
    repo.commit({"notes/a.md": None, "memory/a.md": lines(1, 2, 3, 4, 5)}, author="Cy")
    repo.land({"memory/a.md": "---\ntier: hard\n---\n" + lines(0, 1, 3, 4, 5)}, author="Zoë")
    repo.jarvis("init")
    repo.land({"memory/a.md": "---\ntier: soft\n---\n" + lines(0, 1, 3, 6, 4, 5)}, author="Di")
    assert our_blame(team, "memory/a.md") == git_blame(repo, "memory/a.md")[3:]
    assert [row[2] for row in our_blame(team, "a")] == ["Zoë", "Ada", "Ada", "Di", "Ada", "Bo"]
    assert paths(team.call("list", project="shop")) == ["memory/a.md"]


def test_a_folder_added_to_the_sources_brings_its_history(team):
    repo, sync = unhooked(team)
    repo.commit({"adr/1.md": lines(1)}, author="Bo")
    repo.commit({"adr/1.md": lines(1, 2)}, author="Cy")
    sync()
    repo.commit(
        {".jarvis.toml": 'project = "shop"\nsources = ["adr"]\n', "adr/1.md": lines(1, 2, 3)}
    )
    assert sync().added == 1
    assert our_blame(team, "adr/1.md") == git_blame(repo, "adr/1.md")


def test_a_moved_line_keeps_its_author(team):
    repo, sync = unhooked(team)
    repo.commit({"memory/a.md": lines(1, 2, 3)}, author="Ada")
    repo.commit({"memory/a.md": lines(3, 1, 2)}, author="Bo")
    sync()
    assert {row[2] for row in our_blame(team, "a")} == {"Ada"}


def test_a_line_that_a_force_push_brings_back_has_its_first_author(team):
    repo, sync = unhooked(team)
    repo.commit({"memory/a.md": lines(1)}, author="Ada")
    repo.commit({"memory/a.md": lines(1, 2)}, author="Bo")
    repo.commit({"memory/a.md": lines(3)}, author="Cy")
    sync()
    repo.git("reset", "--hard", "HEAD~")
    sync()
    assert our_blame(team, "a") == git_blame(repo, "memory/a.md")


def test_pulling_with_a_merge_takes_no_line_from_a_colleague(team):
    repo, sync = unhooked(team)
    base = repo.commit({"memory/a.md": lines(1, 2, 3, 4)})
    theirs = repo.commit({"memory/a.md": lines(0, 1, 2, 3, 4)}, author="Bo")
    sync()
    repo.git("reset", "--hard", base)
    repo.commit({"memory/a.md": lines(1, 2, 3, 4, 5)})
    repo.git("merge", "--no-edit", theirs)
    sync()
    assert [row[2] for row in our_blame(team, "a")] == ["Bo", *["Ada"] * 5]


def test_very_long_and_repeated_lines_have_history(team):
    long = "".join(f"{number:x}" for number in range(4000))
    team.publish({"a.md": f"{long}\nsame\nsame\n"})
    team.publish({"a.md": f"same\nsame\nsame\n{long}\n"}, client=team.writer)
    assert [row[1] for row in our_blame(team, "a")] == ["same", "same", "same", long]


def test_log_since_and_as_of_go_by_commit_time(repo):
    repo.commit({"memory/a.md": hard_rule("First")}, date="2020-01-10T12:00:00Z")
    repo.commit({"memory/a.md": hard_rule("Second")}, date="2020-02-10T12:00:00Z")
    repo.commit({"memory/a.md": None, "memory/b.md": memory("Other words entirely.")}, author="Bo")
    repo.push()
    recent = repo.jarvis("log", "--since", "7d")
    assert sorted((r["change"], r["author"], r["publisher"]) for r in recent) == [
        ("added", "Bo", "ada-laptop"),
        ("deleted", "Bo", "ada-laptop"),
    ]
    assert repo.jarvis("rules", "--as-of", "2020-01-09") == []
    assert repo.jarvis("rules", "--as-of", "2020-01-10")[0]["title"] == "First"
    assert repo.jarvis("show", "a", "--as-of", "2020-03-01")["body"] == "Second.\n"
    assert "did not exist" in repo.fails("show", "a", "--as-of", "2019-01-01")
    assert "is not a date" in repo.fails("log", "--since", "01/02/2020", status=2)


class Dying:
    """A spine that goes away after some publishes."""

    def __init__(self, client, publishes):
        self.client, self.publishes = client, publishes

    def within(self, seconds):
        return self

    def call(self, function, **arguments):
        self.publishes -= function == "publish"
        if self.publishes < 0:
            raise UnreachableError("Gone.")
        return self.client.call(function, **arguments)


@pytest.mark.parametrize("publishes", [1, 2, 3])
def test_a_sync_cut_short_resumes_without_a_duplicate_revision(team, monkeypatch, publishes):
    monkeypatch.setattr(publish, "BATCH_FILES", 2)
    repo, sync = unhooked(team)
    repo.commit({f"memory/{name}.md": name * 40 for name in "abc"})
    repo.commit({"memory/a.md": None, "memory/b.md": "changed"})
    repo.commit({"memory/b.md": "b" * 40, "memory/d.md": "d", "memory/e.md": "e"})
    with pytest.raises(UnreachableError):
        sync(Dying(team.writer, publishes))
    assert team.call("status", project="shop")["commit"] is None
    sync()
    assert len(team.call("log", project="shop")) == 8
    assert len(team.call("list", project="shop")) == 4


NAMES = st.sampled_from(["memory/a.md", "memory/b.md", "memory/sub/c.md", "outside/d.md"])
ACTIONS = st.one_of(
    st.tuples(st.just("edit"), NAMES, st.integers(0, 9)),
    st.tuples(st.just("edit"), NAMES, st.integers(0, 9)),
    st.tuples(st.just("move"), NAMES, NAMES),
    st.tuples(st.just("delete"), NAMES, st.none()),
    st.tuples(st.just("sync"), st.none(), st.none()),
)
REWRITES = st.tuples(st.sampled_from(["reset", "merge"]), st.none(), st.integers(1, 3))


def play(team, actions):
    repo, sync = unhooked(team)
    root = repo.git("rev-parse", "HEAD")
    for number, (action, name, other) in enumerate(actions):
        path = repo.root / (name or "none")
        if action == "edit":
            start = lines(*range(number * 100 + 1000, number * 100 + 1004))
            text = (path.read_text() if path.exists() else start).splitlines(keepends=True)
            place = other % len(text)
            text[place : place + other % 2] = [lines(number)]
            repo.commit({name: "".join(text)}, author=f"Author {number}")
        elif action == "move" and path.exists() and not (repo.root / other).exists():
            repo.commit({other: path.read_text(), name: None})
        elif action == "delete" and path.exists():
            repo.commit({name: None})
        elif action in ("reset", "merge"):
            sync()
            was = repo.git("rev-parse", "HEAD")
            back = repo.git("rev-list", "--first-parent", f"--skip={other}", "-1", "HEAD")
            repo.git("reset", "--hard", back or root)
            if action == "merge":
                repo.git("merge", "--no-ff", "--no-edit", was)
        elif action == "sync":
            sync()
    sync()
    return repo, sync


@settings(max_examples=25)
@given(st.lists(st.one_of(ACTIONS, ACTIONS, REWRITES), min_size=4, max_size=14))
def test_any_sequence_of_commits_ends_with_rows_equal_to_the_branch(spine, tmp_path, actions):
    team = Team(spine, tmp_path)
    repo, sync = play(team, actions)
    files = {str(p.relative_to(repo.root)): p.read_text() for p in repo.root.glob("memory/**/*.md")}
    live = "select path, body from jarvis.memories where workspace_id = %s and not deleted"
    assert dict(team.sql(live, team.id)) == files
    for path, text in files.items():
        assert [row[1] for row in our_blame(team, path)] == text.splitlines()
    before = team.fingerprint()
    assert sync().changed == 0
    assert team.fingerprint() == before


@settings(max_examples=25)
@given(st.lists(ACTIONS, min_size=5, max_size=14))
def test_on_any_linear_history_blame_agrees_with_git(spine, tmp_path, actions):
    team = Team(spine, tmp_path)
    repo, _ = play(team, actions)
    for path in paths(team.call("list", project="shop")):
        assert our_blame(team, path) == git_blame(repo, path)
