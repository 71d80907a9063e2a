"""The rules as of now are the rules, whatever history led to them."""

import random
from datetime import UTC, datetime, timedelta

import pytest

from jarvis_sync.reading import memory_file
from tests.support.world import hard_rule, memory

NAMES = ["a", "b", "c", "d", "e"]
LINKS = ["supersedes", "reverses", "superseded_by", "reversed_by", "rests_on", "rests_on"]
STATUSES = ["active"] * 6 + ["proposed", "rejected", "superseded"]
VOCABULARY = memory_file.Vocabulary(relations=("supersedes", "reverses", "rests_on"))


class History:
    """Makes random changes to the folders of two people and to the imported graph."""

    def __init__(self, team, seed):
        self.chance = random.Random(seed)
        self.people = [team.writer, team.client("writer", person="bo")]
        self.sources = [
            (0, "shop", "one"),
            (0, "shop", "two"),
            (1, "shop", "one"),
            (1, "all", "one"),
        ]
        for source in self.sources:
            self.publish(source)
        team.owner.call("set_project", project="all", is_global=True, workspace=team.name)

    def step(self):
        if self.chance.random() < 0.25:
            self.import_graph()
        else:
            self.publish(self.chance.choice(self.sources))

    def publish(self, source):
        person, project, folder = source
        call, chance = self.people[person].call, self.chance
        address = {"project": project, "folder": folder, "machine": "laptop"}
        held = set(call("manifest", **address)["files"])
        steps = [self.commit(held, f"{person}{folder}") for _ in range(chance.randint(1, 2))]
        generation = call("source", **address)["generation"]
        finish = {"shared": chance.choice([True, True, False, None])}
        call("publish", **address, generation=generation, steps=steps, finish=finish)

    def commit(self, held, folder):
        """Commits are dated in any order, and some in the future."""
        chance, changes = self.chance, []
        first, second, other = (f"{folder}/{name}.md" for name in chance.sample(NAMES, 3))
        for path in (first, second):
            if path in held and chance.random() < 0.4:
                held.remove(path)
                changes.append({"path": path})
                continue
            change = {"path": path, "blob": str(chance.random()), "document": self.document(path)}
            if path == first and path not in held and other in held and chance.random() < 0.5:
                held.remove(other)
                change["old_path"] = other
            held.add(path)
            changes.append(change)
        date = datetime.now(UTC) + timedelta(days=chance.randint(-30, 5))
        rewritten = chance.random() < 0.2
        return {"changes": changes, "committed_at": date.isoformat(), "rewritten": rewritten}

    def document(self, path):
        chance = self.chance
        keys = {key: f'"{self.target()}"' for key in chance.sample(LINKS, chance.randint(0, 2))}
        keys["status"] = chance.choice(STATUSES)
        text = hard_rule("Rule", **keys) if chance.random() < 0.8 else memory(**keys)
        return memory_file.read(path, text.encode(), VOCABULARY).document

    def target(self):
        person, project, folder = self.chance.choice(self.sources)
        name = self.chance.choice(NAMES)
        path = f"{person}{folder}/{name}.md"
        return self.chance.choice([name, "Node", path, path, path, f"@{project}/{path}"])

    def import_graph(self):
        chance = self.chance
        node = {"name": "Node", "kind": "decision", "status": chance.choice(STATUSES)}
        edges = [
            {
                "from": self.target(),
                "to": self.target(),
                "relation": chance.choice(["supersedes", "rests_on"]),
                "removed": chance.random() < 0.2,
            }
            for _ in range(6)
        ]
        nodes = [node | {"removed": chance.random() < 0.3}]
        chance.choice(self.people).call(
            "import_graph", project="shop", origin="graph", nodes=nodes, edges=edges
        )


@pytest.mark.parametrize("seed", range(3))
def test_the_rules_as_of_now_or_later_are_the_rules(team, seed):
    history, rules_seen = History(team, seed), 0
    for step in range(25):
        history.step()
        # This moment has passed when it is asked for, so the answer is rebuilt from the history.
        moment = datetime.now(UTC).isoformat()
        for person in history.people:
            now, rebuilt, later = (
                person.call("rules", project="shop", as_of=at)
                for at in (None, moment, "2999-01-01")
            )
            assert later == now, step
            assert [rule["id"] for rule in rebuilt] == [rule["id"] for rule in now], step
            assert all(a.items() <= b.items() for a, b in zip(rebuilt, now, strict=True)), step
            rules_seen += len(now)
    assert rules_seen > 25
