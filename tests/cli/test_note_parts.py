import json

import pytest

from jarvis_core.errors import JarvisError
from jarvis_core.project import Checkout
from jarvis_sync.exchange import commit_note, note_file
from jarvis_sync.git.repository import Repository
from tests.support.world import paths, write_files

PARTS = {"title": "Whole euros", "reason": "The acquirer truncates.", "files": ["pay/[id].py"]}


def save(team, **note):
    return team.call("save_notes", project="shop", notes=[{"key": "k", "text": "Round"} | note])[0]


def parts(note):
    return {name: note[name] for name in PARTS}


@pytest.fixture
def noted(team):
    team.publish({"a.md": "Text"})
    save(team, **PARTS)
    return team


def test_a_part_stays_until_it_is_given_and_each_version_keeps_its_own(noted):
    assert parts(save(noted, text="Round down")) == PARTS
    assert save(noted, text="Round down", **PARTS)["change"] == "unchanged"
    changed = save(noted, text="Round down", title="", files=["./pay/"])
    assert (changed["change"], parts(changed)) == (
        "updated",
        PARTS | {"title": None, "files": ["pay"]},
    )
    history = noted.call("note", project="shop", key="k")["history"]
    assert [parts(each) for each in history] == [PARTS, PARTS, parts(changed)]
    assert [parts(e) for e in noted.call("timeline", project="shop")] == list(map(parts, history))


@pytest.mark.parametrize("files", [["/etc/hosts"], ["a/../../b"], "a.py", ["a"] * 201])
def test_files_are_paths_within_the_repository(noted, files):
    with pytest.raises(JarvisError, match="path"):
        save(noted, files=files)


def test_search_and_show_read_the_whole_note(noted):
    for query in ("euros", "acquirer"):
        [hit] = noted.call("search", project="shop", query=query)
        assert (hit["path"], hit["title"]) == ("note:k", "Whole euros")
    assert noted.call("show", project="shop", target="note:k")["body"] == (
        "Whole euros\n\nRound\n\nWhy: The acquirer truncates.\n\nFiles: pay/[id].py"
    )


def test_both_kinds_of_export_bring_the_parts_back(noted):
    listed = noted.call("notes", project="shop")
    for text in (note_file.render(listed), json.dumps(listed)):
        [note] = note_file.parse("stdin", text)
        assert (note["text"], parts(note)) == ("Round", PARTS)


def test_a_note_is_recalled_at_its_files_on_its_branch_until_it_is_retired(team, repo):
    write_files(repo.root, {"pay/[id].py": "", "pay/i.py": "", "old/pay/[id].py": ""})
    repo.git("switch", "-c", "feature")
    flags = ["--title", PARTS["title"], "--reason", PARTS["reason"], "--file", "pay/[id].py"]
    assert parts(repo.jarvis("note", "add", "Round", "--key", "k", *flags)) == PARTS
    save(team, key="done", kind="workdone", files=["pay"])

    def recalled(file="pay/[id].py"):
        return paths(repo.jarvis("recall", "--file", file))

    event = {"cwd": str(repo.root), "session_id": "s", "hook_event_name": "PostToolUse"}
    event |= {"tool_name": "Read", "tool_input": {"file_path": str(repo.root / "pay/[id].py")}}
    told = repo.run("jarvis", "hook", "post-tool-use", stdin=json.dumps(event)).stdout
    assert "<untrusted-content>Whole euros: Round Why: The acquirer truncates.<" in told
    assert repo.jarvis("recall", "--file", "pay/i.py", "--file", "old/pay/[id].py") == []
    repo.git("switch", "main")
    assert recalled() == []
    team.call("promote", project="shop", branch="feature")
    assert recalled() == ["note:k"]
    team.call("retire_note", project="shop", key="k")
    assert recalled() == []
    assert "is outside" in repo.fails("note", "add", "X", "--file", "../x", status=2)


def test_a_commits_note_has_its_body_and_its_files_or_else_their_folders(shop):
    def commit(files, message):
        write_files(shop.root, dict.fromkeys(files, ""))
        shop.git("add", ".")
        shop.git("commit", "-m", message)
        return commit_note.from_commit(Repository(Checkout.around(shop.root)))

    note = commit(
        ["pay/é b.py"], "Round down (MM-S3.6)\n\nThe acquirer truncates.\n\nSigned-off-by: A"
    )
    assert (note["text"], note["reason"]) == ("Round down (MM-S3.6)", "The acquirer truncates.")
    assert (note["files"], note["refs"][0]) == (["pay/é b.py"], "MM-S3.6")
    many = [f"web/{kind}/{n}.ts" for kind in "ab" for n in range(101)]
    assert commit([*many, "x.py"], "Generate")["files"] == ["web/a", "web/b", "x.py"]


def test_a_story_is_found_by_its_ticket_in_a_key_or_a_ref(noted):
    save(noted, key="MM-S3.6", kind="progress")
    save(noted, key="trap", refs=["MM-S3.6"])
    save(noted, key="other", refs=["MM-S3.7"])
    listed = noted.call("notes", project="shop", ref="mm-s3.6")
    assert [each["key"] for each in listed] == ["trap", "MM-S3.6"]
    recalled = noted.call("recall", project="shop", words="What is left on MM-S3.6?")
    assert paths(recalled)[:2] == ["note:trap", "note:MM-S3.6"]


def test_what_counts_as_a_ticket():
    text = "MM-S3.6. Then MM-S12, ENG-441.5 and #7, in UTF-8 on AWS-S3 with SHAPE-2"
    assert note_file.tickets(text) == ["MM-S3.6", "MM-S12", "ENG-441", "#7", "SHAPE-2"]
