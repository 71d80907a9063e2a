"""One laptop, several workspaces and people: what is kept for one reaches no other."""

import contextlib
import json
import random
import re
import zlib

import pytest

from jarvis_core.direct import DirectClient
from jarvis_core.errors import NotFoundError
from jarvis_core.postgrest import PostgrestClient
from tests.support.line import Line
from tests.support.world import Clone, Machine, Team, hard_rule, write_files


@pytest.fixture
def transport():
    return "postgrest"


@pytest.fixture
def line(spine, transport):
    line = Line(spine.port if transport == "direct" else spine.postgrest_port)
    yield line
    line.close()


@pytest.fixture
def teams(spine, tmp_path):
    """Two workspaces, each with a project called `api` and a rule that guards its own name."""
    teams = {name: Team(spine, tmp_path / name) for name in ("red", "blue")}
    for name, team in teams.items():
        rule = hard_rule("Ours", f"MARK-{name}-all-rule", deny_commands=f"[{name}]")
        team.publish({"rule.md": rule}, project="api")
    return teams


@pytest.fixture
def sit_down(teams, line, transport, tmp_path):
    """Gives the laptop's one clone as a person uses it, with a new token in that workspace."""
    root = Machine(tmp_path / "laptop").repository("api").root
    write_files(root, {".jarvis.toml": 'project = "api"\n'})

    def as_person(workspace, person):
        team, laptop = teams[workspace], Machine(tmp_path / f"{len(list(tmp_path.iterdir()))}")
        laptop.env["JARVIS_HOME"] = str(tmp_path / "laptop/jarvis")
        if transport == "direct":
            login = team.login(person=person)
            laptop.env["JARVIS_DATABASE_URL"] = login.replace(
                f":{team.spine.port}/", f":{line.port}/"
            )
            laptop.spine = DirectClient(login, 60)
        else:
            token = team.token(person=person)
            laptop.env |= {"JARVIS_URL": f"http://127.0.0.1:{line.port}", "JARVIS_TOKEN": token}
            laptop.spine = PostgrestClient(team.spine.url, token, "", 60)
        return Clone(laptop, root, None)

    return as_person


def notes(team):
    return [note["text"] for note in team.call("notes", project="api")]


@pytest.mark.parametrize(("transport", "seed"), [("postgrest", 1), ("direct", 2)])
def test_no_text_is_found_where_it_does_not_belong(teams, line, sit_down, seed):
    """A mark is MARK-workspace-readers-number, and its readers are one person or "all"."""
    chance, written = random.Random(seed), {}
    seats = {(w, person): sit_down(w, person) for w in teams for person in ("ada", "bo")}

    def check(workspace, person, text):
        marks = set(re.findall(r"MARK-(\w+)-(\w+)-", text))
        assert marks <= {(workspace, person), (workspace, "all")}, text

    actions = ["private", "private", "shared", "note", "start", "start", "guard"] * 4
    chance.shuffle(actions)
    for number, action in enumerate(actions):
        line.is_up = number // 4 % 2 == 0
        (workspace, person), seat = chance.choice(list(seats.items()))
        mark = f"MARK-{workspace}-{person if action == 'private' else 'all'}-{number}"
        if action == "note":
            written[mark] = seat.machine.spine.call("status")["principal"]
            seat.jarvis("note", "add", mark)
        elif action == "start":
            check(workspace, person, seat.context(session_id=str(number)))
        elif action == "guard":
            assert seat.guard("blue" if workspace == "red" else "red") is None
        else:
            seat.jarvis("handoff", "save", "--now", mark, f"--{action}")
        for (workspace, person), seat in seats.items():
            for owner in ("ada", "bo"):
                asked = {"project": "api", "person": owner, "history": True}
                with contextlib.suppress(NotFoundError):  # they have shared none
                    handoff = seat.machine.spine.call("handoff", **asked)
                    check(workspace, person, json.dumps(handoff))

    for line.is_up in (True, False):
        for (workspace, person), seat in seats.items():
            context = seat.context(session_id="last")
            assert (f"MARK-{workspace}-all-rule" in context, seat.guard(workspace)) == (
                True,
                "deny",
            )
            check(workspace, person, context)
    for workspace, team in teams.items():
        arrived = {note["text"]: note["author"] for note in team.call("notes", project="api")}
        assert arrived == {mark: who for mark, who in written.items() if f"-{workspace}-" in mark}


def test_a_kept_write_waits_for_its_own_person_whose_token_may_be_new(teams, line, sit_down):
    old = sit_down("red", "ada")
    old.jarvis("note", "list")
    line.is_up = False
    old.jarvis("note", "add", "Kept")
    line.is_up = True
    for other in (sit_down("blue", "ada"), sit_down("red", "bo")):
        assert other.jarvis("note", "list") == []
    assert "1 write kept under another token" in other.run("jarvis", "doctor", check=False).stdout
    sit_down("red", "ada").jarvis("note", "list")
    assert (notes(teams["red"]), notes(teams["blue"])) == (["Kept"], [])


def test_a_write_for_a_project_that_the_spine_lacks_holds_up_no_other(teams, line, sit_down):
    seat, line.is_up = sit_down("red", "ada"), False
    seat.jarvis("note", "add", "Lost?", "--project", "unknown")
    seat.jarvis("note", "add", "Kept")
    line.is_up = True
    assert "a kept write was refused" in seat.run("jarvis", "note", "list").stderr
    assert notes(teams["red"]) == ["Kept"]


def test_the_files_of_0_1_0_stay_with_the_token_that_was_saved(teams, line, sit_down, tmp_path):
    red, blue = sit_down("red", "ada"), sit_down("blue", "ada")
    saved = {key: red.machine.env.pop(f"JARVIS_{key.upper()}") for key in ("url", "token")}

    def named(text):
        return f"{zlib.crc32((saved['url'] + text).encode()):08x}"

    note = {"function": "save_notes", "arguments": {"project": "api", "notes": [{"text": "Old"}]}}
    guard = {"decision": "deny", "on": "commands", "glob": "old", "title": "Old", "path": "a.md"}
    kept = {
        "config.json": saved,
        f"outbox/{named('')}/1-a.json": note,
        f"guards/{named(' api')}.json": [guard],
        f"snapshots/api-{named(' api None')}.json": {"text": "OLD-RULES", "guards": [guard]},
    }
    write_files(tmp_path / "laptop/jarvis", {path: json.dumps(each) for path, each in kept.items()})
    line.is_up = False
    assert ("OLD-RULES" in blue.context(), blue.guard("old")) == (False, None)
    line.is_up = True
    blue.startup(session_id="first")
    line.is_up = False
    assert ("OLD-RULES" in red.context(), red.guard("old")) == (True, "deny")
    line.is_up = True
    red.jarvis("note", "list")
    assert (notes(teams["red"]), notes(teams["blue"])) == (["Old"], [])
