"""A push looks only at what its drafts can affect, and must find what a whole check would."""

import random

import pytest

from jarvis_sync.reading.memory_file import Vocabulary, read
from tests.support.world import as_role, memory

NAMES = [f"n{number}" for number in range(12)]
VOCABULARY = Vocabulary(relations=("rests_on", "supersedes"))


def random_file(chance, other):
    targets = NAMES + [f"@{other}/{name}" for name in NAMES[:3]]
    keys = {"rests_on": str(chance.sample(targets, chance.choice([0, 1, 1, 2])))}
    if chance.random() < 0.25:
        keys[chance.choice(["supersedes", "supersedes", "superseded_by"])] = chance.choice(NAMES)
    if chance.random() < 0.15:
        keys["status"] = chance.choice(["proposed", "superseded"])
    return memory(**keys)


def change(name, text):
    path = f"{name}.md"
    if text is None:
        return {"path": path}
    document = read(path, text.encode(), VOCABULARY).document
    return {"path": path, "blob": str(hash(text)), "document": document}


def publish(team, files, **finish):
    team.call("register_repository", names=["shop"], branch="main", checkout="here")
    steps = [{"changes": [change(*file) for file in files.items()]}]
    generation = team.call("source", project="shop")["generation"]
    team.call("publish", project="shop", generation=generation, steps=steps, finish=finish)


def preview(team, changes):
    keep = [each["path"] for each in changes]
    team.call("save_drafts", project="shop", branch="feature", files=changes, keep=keep)
    return team.call("preview_drafts", project="shop", branch="feature")


@pytest.mark.parametrize("seed", range(3))
def test_it_finds_what_a_check_of_every_project_finds(team, seed):
    chance = random.Random(seed)
    publish(team, {name: random_file(chance, "bank") for name in NAMES[:-2]})
    team.publish({f"{name}.md": random_file(chance, "shop") for name in NAMES}, project="bank")
    found = []
    for _ in range(12):
        changes = [
            change(name, random_file(chance, "bank") if chance.random() < 0.8 else None)
            for name in chance.sample(NAMES, chance.randint(1, 2))
        ]
        whole = team.call(
            "preview", project="shop", steps=[{"changes": changes}], name="stale_premise"
        )
        drafted = {each["path"] for each in changes}
        found += (expected := [f for f in whole if f["new"] or f["subject"] in drafted])
        assert preview(team, changes) == expected
    assert any(finding["new"] for finding in found)

    with as_role(team.login("reader")) as reader:
        everywhere = reader.execute("select * from jarvis.stale_nodes() order by 1").fetchall()
        one_by_one = "select s.* from jarvis.nodes, jarvis.stale_among(array[id]) as s order by 1"
        assert reader.execute(one_by_one).fetchall() == everywhere


def test_accepting_a_proposed_successor_warns_of_what_rests_on_the_end_of_its_chain(team):
    files = {"a": memory(), "b": memory(supersedes="a"), "uses": memory(rests_on="a")}
    publish(team, files | {"c": memory(supersedes="b", status="proposed")})
    [finding] = preview(team, [change("c", memory(supersedes="b"))])
    assert finding["subject"] == "uses.md"
    assert finding["detail"] == "rests on a.md, which was superseded by b.md (now c.md)"


def test_an_accepted_finding_is_left_out(team):
    files = {"a": memory(), "known": memory(rests_on="a"), "other": memory(rests_on="a")}
    publish(team, files, accept={"stale_premise": ["known.md"]})
    findings = preview(team, [change("b", memory(supersedes="a"))])
    assert [finding["subject"] for finding in findings] == ["other.md"]
