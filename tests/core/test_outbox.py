import json


def test_a_write_during_an_outage_is_kept_and_delivered_once(laptop):
    repo = laptop.repository()
    repo.jarvis("init")
    repo.jarvis("down")
    assert "This is kept" in repo.run("jarvis", "note", "add", "One", "--key", "k").stderr
    for command in (
        ("note", "add", "Two", "--key", "k"),
        ("note", "add", "Bad", "--module", "nonsense"),
    ):
        assert repo.jarvis(*command) == {"queued": True}
    repo.jarvis("handoff", "save", "--now", "Offline")
    kept = {path: path.read_bytes() for path in laptop.home.glob("jarvis/outbox/*/*")}

    repo.jarvis("up")
    said = repo.run("jarvis", "note", "list").stderr
    assert "Delivered 3 writes" in said
    assert "a kept write was refused" in said
    assert "Bad" in next(laptop.home.glob("jarvis/outbox/*/*.refused")).read_text()

    for path, content in kept.items():  # as if the answers had been lost
        path.write_bytes(content)
    assert [v["text"] for v in repo.jarvis("note", "show", "k")["history"]] == ["One", "Two"]
    assert repo.jarvis("handoff", "show")["now"] == "Offline"


def test_a_late_write_replaces_nothing_newer(team, shop):
    for text, moment in (("New", None), ("Old", "2020-01-01T00:00:00Z")):
        team.call(
            "save_notes", project="shop", notes=[{"key": "k", "text": text}], written_at=moment
        )
        team.call("save_handoff", project="shop", sections={"now": text}, written_at=moment)
    note, handoff = (
        team.call("note", project="shop", key="k"),
        team.call("handoff", project="shop", history=True),
    )
    assert (note["text"], note["history"][0]["text"]) == ("New", "Old")
    assert (handoff["now"], handoff["history"][0]["text"]) == ("New", "Old")


def test_every_part_of_a_large_import_waits_out_an_outage(team, shop, closed_url):
    text = "".join(f"- Fact {n}\n" for n in range(501))
    kept = shop.jarvis("note", "import", "-", stdin=text, env={"JARVIS_URL": closed_url})
    assert kept == {"queued": True}
    parts = [json.loads(path.read_bytes()) for path in shop.machine.home.glob("jarvis/outbox/*/*")]
    assert sum(len(part["arguments"]["notes"]) for part in parts) == 501
