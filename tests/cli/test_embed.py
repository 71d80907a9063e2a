"""Search by meaning, with the real model."""

import sys

import pytest

from jarvis_core import semantic, settings
from jarvis_core.direct import DirectClient
from jarvis_core.errors import JarvisError, NotAllowedError
from jarvis_core.local import spine as local_spine
from jarvis_core.semantic import model
from jarvis_core.semantic.passages import MOST_PASSAGES, passages
from jarvis_sync.publishing.folder_source import sync_folder
from tests.support.world import as_role, memory, paths, write_files

FILES = {
    "a.md": "Credentials must be kept in the vault.",
    "b.md": "Lunch is served at noon.",
    "c.md": "Buttons have rounded corners.\n",
}
PARAPHRASE = "where do passwords go"


def embed(client, **options):
    return semantic.embed(client, "shop", lambda done, total: None, **options)


def search(client, query=PARAPHRASE, **arguments):
    meaning = semantic.query_arguments(client, query)
    return client.call("search", project="shop", query=query, **meaning, **arguments)


@pytest.fixture
def embedded(team):
    team.publish(FILES)
    assert embed(team.writer) == 3
    return team


def test_the_commands_find_a_paraphrase_with_no_word_in_common(team, machine):
    team.publish(FILES)
    asking = ("search", PARAPHRASE, "--project", "shop")
    assert machine.jarvis(*asking) == []
    assert "Run `jarvis embed`" in machine.fails(*asking, "--semantic")
    assert machine.jarvis("embed", "--project", "shop")["embedded"] == 3
    team.publish({"d.md": "New."})
    done = machine.run("jarvis", *asking, "--semantic", "--limit", "1")
    assert FILES["a.md"] in done.stdout
    assert "1 memory can be found by words only" in done.stderr


def test_only_what_changed_is_embedded_again(embedded):
    before = embedded.fingerprint()
    assert embed(embedded.writer) == 0
    assert embedded.fingerprint() == before
    embedded.publish({"b.md": "Dinner.", "c.md": memory(FILES["c.md"].strip(), tier="medium")})
    assert embed(embedded.writer) == 1


def test_a_run_that_is_cut_short_goes_on_where_it_stopped(team):
    def interrupt(done, total):
        raise KeyboardInterrupt(done, total)

    team.publish({f"{n}.md": f"Note {n}." for n in range(20)})
    with pytest.raises(KeyboardInterrupt, match="16, 20"):
        semantic.embed(team.writer, "shop", interrupt)
    assert embed(team.writer) == 4


def test_an_edited_or_deleted_memory_is_not_found_by_its_old_meaning(embedded):
    embedded.publish({"a.md": "Bicycles park outside.", "b.md": None})
    assert paths(search(embedded.writer)) == ["c.md"]
    assert paths(search(embedded.writer, "bicycles"))[0] == "a.md"


def test_vectors_of_a_text_that_changed_meanwhile_are_not_saved(team):
    team.publish({"a.md": "Old."})
    [read] = team.call("unembedded", model="m", project="shop")["memories"]
    team.publish({"a.md": "New."})
    late = [read | {"passages": [{"vector": [1, 0]}]}]
    assert team.call("save_embeddings", model="m", memories=late) == {"saved": 0}


def test_filters_and_privacy_hold_for_meaning_too(embedded):
    private = {"p.md": memory("My passphrase is under the mat.", tier="medium")}
    embedded.publish(private, source="diary", shared=False)
    embed(embedded.writer)
    assert paths(search(embedded.writer, tier="medium")) == ["p.md"]
    assert sorted(paths(search(embedded.client("reader")))) == sorted(FILES)
    with pytest.raises(NotAllowedError):
        embed(embedded.client("reader"))


def test_many_memories_are_searched_through_the_hnsw_index(team):
    team.publish({f"{n}.md": "Same." for n in range(1001)})
    pending = team.call("unembedded", model="m", project="shop", max_results=2000)["memories"]
    vectors = [each | {"passages": [{"vector": [n, 500, 1]}]} for n, each in enumerate(pending)]
    team.call("save_embeddings", model="m", memories=vectors)
    asking = (
        """select api.search('?', 'shop', meaning => '{"model": "m", "vector": [0, 500, 1]}')"""
    )
    scans = "select pg_stat_get_xact_numscans('jarvis.embeddings_hnsw_3'::regclass)"
    with as_role(team.login("reader")) as reader, reader.transaction():
        assert reader.execute(asking).fetchone()[0][0]["id"] == pending[0]["id"]
        assert reader.execute(scans).fetchone()[0] > 0


def test_a_model_in_a_folder_takes_over_only_when_asked_to(embedded, monkeypatch):
    [folder] = (settings.cache() / "models").glob("*Xenova--all-MiniLM-L6-v2/snapshots/*")
    monkeypatch.setenv("JARVIS_MODEL", str(folder))
    for attempt in (embed, search):
        with pytest.raises(JarvisError, match=r'embedded with "Xenova/.*--replace'):
            attempt(embedded.writer)
    assert embed(embedded.writer, replace=True) == 3
    assert paths(search(embedded.writer))[0] == "a.md"


def test_a_folder_without_a_working_model_is_refused(team, monkeypatch, tmp_path):
    team.publish(FILES)
    monkeypatch.setenv("JARVIS_MODEL", str(tmp_path))
    with pytest.raises(JarvisError, match=r"has no onnx/model\.onnx"):
        embed(team.writer)
    write_files(tmp_path, {"model.onnx": "Not a model."})
    with pytest.raises(JarvisError, match="cannot be loaded"):
        embed(team.writer)


@pytest.mark.parametrize(
    ("cached", "used"),
    [
        (["model.onnx"], "model.onnx"),
        (["model.onnx", "model_quantized.onnx"], "model_quantized.onnx"),
    ],
)
def test_the_full_weights_of_an_earlier_download_need_no_other(tmp_path, cached, used):
    commit, files = "0" * 40, ["tokenizer.json", *(f"onnx/{name}" for name in cached)]
    snapshot = {f"snapshots/{commit}/{file}": "" for file in files}
    home = write_files(
        tmp_path / "models--Xenova--all-MiniLM-L6-v2", snapshot | {"refs/main": commit}
    )
    found = model._download(settings.get("model"), str(tmp_path))
    assert found == (home / "snapshots" / commit, f"onnx/{used}")


def test_without_the_extra_the_message_says_what_to_install(team, monkeypatch):
    monkeypatch.setitem(sys.modules, "fastembed", None)
    with pytest.raises(JarvisError, match=r"install --force .\.\[semantic\]"):
        search(team.writer)


def test_pgvector_can_arrive_later_and_in_a_schema_of_its_own(spine, migrated_database, tmp_path):
    client = DirectClient(migrated_database, 60)
    sync_folder(client, write_files(tmp_path, FILES), "shop", name="notes")
    with pytest.raises(JarvisError, match="create extension vector"):
        embed(client)
    with as_role(spine.database_url("admin", migrated_database.rpartition("/")[2])) as admin:
        admin.execute("create schema extensions authorization jarvis_owner")
        admin.execute("create extension vector schema extensions")
    assert embed(client) == 3
    assert paths(search(client))[0] == "a.md"


def test_up_creates_the_extension_in_a_spine_that_lacks_it(spine, team):
    with as_role(spine.database_url("admin")) as admin:
        admin.execute("drop table if exists jarvis.embeddings; drop extension vector")
    local_spine.up()
    assert team.call("embedded_models") == []


def test_passages_overlap_in_a_short_memory_name_their_lines_and_are_bounded():
    def lines_of(count):
        body = "\n\n".join(["word " * 30] * count)
        return [part[1:] for part in passages("T", "", body)]

    assert lines_of(1) == [(None, None), (1, 1)]
    assert lines_of(3) == [(None, None), (1, 2), (2, 3)]
    assert lines_of(41)[-3:] == [(37, 38), (39, 40), (41, 41)]
    assert len(passages("T", "", "word " * 200_000)) == 1 + MOST_PASSAGES


def test_passages_leave_out_markup():
    body = "See **[the plan](../docs/0004-plan.md)**.\n|---|:--:|\n| `a`   | b |"
    assert passages("T", "", body)[1].text == "See [the plan] .\n| a | b |"
