"""Each guard that a rule implies is tried on the code that enforces guards."""

import random
import re
from pathlib import Path

import pytest

from jarvis_hooks.guarding.command_line_actions import Actions
from jarvis_hooks.guarding.guards import Guards
from jarvis_hooks.offline import rule_guards
from jarvis_sync.adopting import offers
from jarvis_sync.adopting.implied import Surroundings
from jarvis_sync.adopting.path_globs import Tree
from jarvis_sync.reading.markdown import Page
from jarvis_sync.reading.memory_file import Vocabulary, read
from jarvis_sync.writing.authoring import file_text
from tests.sync.adopting.conftest import FILES

CASES = re.findall(r"(?m)^(\S.*)\n  (.+)", Path(__file__).with_name("rules.txt").read_text())
TREE = Tree(FILES, {str(folder) for path in FILES for folder in Path(path).parents[:-1]})


def offered(text):
    return list(
        offers.in_pages(
            {"AGENTS.md": Page(text)}, {}, {}, Surroundings(TREE, branches=["published-docs"])
        )
    )


@pytest.mark.parametrize(("text", "expected"), CASES, ids=[text[:50] for text, _ in CASES])
def test_a_rule_stops_what_it_forbids_and_nothing_else(shared_project, text, expected):
    found = offered(text.replace("\\n", "\n"))
    if expected in ("fact", "none"):
        assert [offer.guards for offer in found] == ([] if expected == "fact" else [{}])
        return
    root = str(shared_project.root)
    rules = ({"guards": o.guards, "title": "", "body": "", "description": ""} for o in found)
    guards = [guard for rule in rules for guard in rule_guards.of("rule.md", rule)]
    for step in ("on main", *expected.split("; ")):
        wanted, _, action = step.partition(" ")
        if wanted == "on":
            Path(root, ".git/HEAD").write_text(f"ref: refs/heads/{action}\n")
            continue
        actions = Actions()
        if action.startswith("edit "):
            actions.add_file(action.removeprefix("edit "), root)
        else:
            actions.add_line(action, root)
        objection = Guards(root, guards, alone=True).objection(actions, [root])
        assert (objection.decision if objection else "pass") == wanted, (action, found)


def test_a_lead_in_is_offered_with_its_list():
    [offer] = offered("Never commit:\n\n- secrets,\n- `dist/`\n\nThanks.")
    assert offer.text == "Never commit: secrets; `dist/`"


@pytest.mark.parametrize(
    "text", ["never " * 20_000, "`a`, " * 20_000, "Never run " + "the " * 20_000, "- " * 500 + "("]
)
def test_a_strange_file_implies_no_guard(text):
    assert not any(offer.guards for offer in offered(text))


def test_any_jumble_of_rules_gives_guards_that_a_file_may_hold():
    chance = random.Random(1)
    texts = [text.replace("\\n", "\n") for text, _ in CASES]
    guards = []
    for _ in range(1500):
        first, second = chance.sample(texts, 2)
        jumble = first[: chance.randrange(len(first) + 1)] + second[chance.randrange(len(second)) :]
        guards += [offer.guards for offer in offered(jumble) if offer.guards]
    assert len(guards) > 100
    for each in guards:
        assert read("a.md", file_text(each, "").encode(), Vocabulary()).document["guards"] == each
