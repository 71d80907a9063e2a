"""An imported story is kept beside a note of its key, and a promoted note follows its memory."""

import json

import pytest

from jarvis_core import migrator
from jarvis_core.direct import DirectClient, database
from jarvis_core.errors import NotAllowedError, NotFoundError
from jarvis_mcp.tools import Tools
from jarvis_sync.exchange import note_file
from jarvis_sync.reading import memory_file
from tests.support.world import memory, paths

VOCABULARY = memory_file.Vocabulary(relations=("reverses",))


def import_story(client, title):
    notes = note_file.parse("stories.json", json.dumps([{"id": "ENG-1", "title": title}]))
    return client.call("save_notes", project="shop", notes=notes)[0]["change"]


def add(client, text, key="ENG-1"):
    client.call("save_notes", project="shop", notes=[{"key": key, "text": text, "branch": "main"}])


def texts(client, **filters):
    return {note["key"]: note["text"] for note in client.call("notes", project="shop", **filters)}


def publish(client, files):
    """Changes the repository's files. None deletes one."""
    changes = [
        {"path": path}
        if text is None
        else {
            "path": path,
            "blob": str(hash(text)),
            "document": memory_file.read(path, text.encode(), VOCABULARY).document,
        }
        for path, text in files.items()
    ]
    generation = client.call("source", project="shop")["generation"]
    client.call("publish", project="shop", generation=generation, steps=[{"changes": changes}])


@pytest.mark.parametrize("story_first", [True, False])
def test_a_story_and_a_note_of_one_key_are_both_kept(team, shop, story_first):
    if story_first:
        import_story(team.writer, "Cart")
    add(team.writer, "Started")
    import_story(team.writer, "Cart")
    assert import_story(team.writer, "Cart and tax") == "updated"
    add(team.writer, "In review")
    assert import_story(team.writer, "Cart and tax") == "unchanged"
    assert texts(team.writer) == {"ENG-1": "In review", "ENG-1/story": "Cart and tax"}
    shown = shop.run("jarvis", "note", "show", "ENG-1").stdout
    assert shown.index("Cart and tax") < shown.index("Started") < shown.index("In review")

    notes = team.call("notes", project="shop")
    for exported in (note_file.render(notes), json.dumps(notes)):
        again = team.call("save_notes", project="shop", notes=note_file.parse("stdin", exported))
        assert [(n["key"], n["text"]) for n in again] == [(n["key"], n["text"]) for n in notes]


def test_a_story_takes_no_key_that_a_written_note_has(team, shop):
    add(team.writer, "Mine", key="ENG-1/story")
    import_story(team.writer, "Cart")
    add(team.writer, "Started")
    assert texts(team.writer) == {
        "ENG-1": "Started",
        "ENG-1/story": "Mine",
        "ENG-1/story-2": "Cart",
    }


def test_a_promoted_note_is_no_longer_advice_once_its_memory_is_reversed(team, repo):
    add(team.writer, "Keep sessions in Redis", key="441")
    path = repo.jarvis("note", "promote", "441")["path"]
    reviewed = (repo.root / path).read_text().replace("Keep sessions", "Sessions are")
    publish(team.writer, {path: reviewed})
    team.publish({"mine.md": memory(from_note=441, status="reversed")}, shared=False)

    def found():
        return "note:441" in paths(team.call("search", project="shop", query="sessions redis"))

    assert found()
    publish(team.writer, {"rows.md": memory("Rows", reverses=path)})
    assert not found()
    assert texts(team.writer) == {}
    why = f"No longer advice: this note became {path}, which was reversed by rows.md."
    assert why in str(Tools(team.writer.reading, None).fetch("@shop/note:441").structured_content)
    assert "No longer advice" in repo.run("jarvis", "note", "show", "441").stdout
    assert repo.jarvis("export", team.folder / "out")["notes"] == 1

    publish(team.writer, {"rows.md": None})
    assert found()
    publish(team.writer, {path: None})
    assert not found()
    add(team.writer, "Sessions left Redis", key="441")
    assert found()


def test_an_upgrade_recognises_stored_stories_and_promoted_notes(empty_database):
    with database(empty_database) as owner, owner.transaction():
        migrator.advance(owner, up_to=55)  # release 0.1.0
    client = DirectClient(empty_database, 60)
    client.call("register_repository", names=["shop"], branch="main", checkout="here")
    import_story(client, "Cart")
    add(client, "Use Redis", key="redis")
    publish(client, {"redis.md": memory("Use Redis", status="reversed")})
    migrator.migrate(empty_database)
    unmarked = {"key": "ENG-1", "text": "Cart and tax", "refs": ["ENG-1"]}  # as 0.1.0 imports
    assert client.call("save_notes", project="shop", notes=[unmarked])[0]["change"] == "updated"
    add(client, "Started")
    assert texts(client) == {"ENG-1": "Started", "ENG-1/story": "Cart and tax"}


def test_a_retired_note_is_found_only_by_its_key_until_it_has_a_new_text(team):
    team.publish({"other.md": memory()})
    agent = team.client("agent", name="bo-agent")
    add(team.writer, "The sandbox rounds to euros")
    with pytest.raises(NotAllowedError):
        team.client("reader").call("retire_note", project="shop", key="ENG-1")
    with pytest.raises(NotFoundError, match='Did you mean "ENG-1"'):
        agent.call("retire_note", project="shop", key="ENG-2")
    retired = agent.call("retire_note", project="shop", key="ENG-1")["retired"]
    assert team.call("retire_note", project="shop", key="ENG-1")["retired"] == retired

    add(team.writer, "The sandbox rounds to euros")
    late = {"key": "ENG-1", "text": "The sandbox, from the outbox", "at": retired["at"]}
    team.call("save_notes", project="shop", notes=[late])
    assert texts(team.writer) == {}
    assert team.call("search", project="shop", query="sandbox") == []
    assert list(texts(team.writer, withdrawn=True)) == ["ENG-1"]
    assert len(team.call("note", project="shop", key="ENG-1")["history"]) == 2
    shown = team.call("show", project="shop", target="note:ENG-1")
    assert shown["warning"] == "No longer advice: bo-agent retired this note."

    add(team.writer, "The sandbox rounds to cents")
    assert paths(team.call("search", project="shop", query="sandbox")) == ["note:ENG-1"]
