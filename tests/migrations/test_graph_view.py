from tests.support.world import memory, paths


def test_what_is_not_drawn_comes_with_its_edges_unless_a_part_was_asked_for(team):
    chain = {f"n{n}.md": memory(rests_on=f"n{n + 1}") for n in range(4)}
    team.publish(chain | {"n4.md": memory(), "apart.md": memory()})
    view = team.call("graph_view", project="shop", target="n0")
    assert sorted(paths(view["others"])) == ["apart.md", "n3.md", "n4.md"]
    assert (len(view["edges"]), len(view["other_edges"])) == (2, 2)
    assert view["nodes"][0]["targets"] == {"n1": view["nodes"][1]["id"]}
    for part in ({"depth": 1}, {"direction": "why"}):
        assert team.call("graph_view", project="shop", target="n0", **part)["others"] == []


def test_a_private_memory_is_held_only_for_its_owner_and_not_beside_a_chosen_memory(team):
    team.publish({"shared.md": memory()})
    ada, bo = team.client(person="ada"), team.client(person="bo")
    team.publish({"diary.md": memory()}, client=ada, source="diary", shared=False)

    def held(client, **arguments):
        view = client.call("graph_view", project="shop", **arguments)
        return sorted(paths(view["nodes"] + view["others"]))

    assert held(ada) == ["diary.md", "shared.md"]
    assert held(bo) == held(ada, target="shared") == ["shared.md"]


def test_long_texts_share_the_room_that_short_ones_leave(team):
    sizes = {"a.md": 9, "b.md": 99, "c.md": 199, "d.md": 299}
    team.publish({name: memory("x" * size) for name, size in sizes.items()})
    nodes = team.call("graph_view", project="shop", room=160)["nodes"]
    assert sorted((len(node["body"]), node["body_cut"]) for node in nodes) == [
        (10, False),
        *[(50, True)] * 3,
    ]
