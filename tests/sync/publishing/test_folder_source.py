import json
import random
import shutil
from pathlib import Path

import pytest

from jarvis_core.errors import JarvisError
from jarvis_sync.publishing import plan
from tests.support.world import hard_rule, memory, paths, write_files

CASES = json.loads((Path(__file__).parents[2] / "support/cases.json").read_text())["files"]


@pytest.fixture
def notes(tmp_path):
    return write_files(tmp_path / "memory", {"a.md": hard_rule("A"), "deep/b.md": "B"})


def sync(machine, folder, *options):
    return machine.jarvis("sync", "--dir", folder, "--project", "shop", *options)


def test_files_as_people_save_them_give_their_stated_results(team, machine, tmp_path):
    files = {case["path"]: case["text"].encode(case.get("encoding", "utf-8")) for case in CASES}
    folder = write_files(tmp_path / "cases", files)
    done = machine.run(
        "jarvis", "sync", "--dir", folder, "--project", "shop", "--json", check=False
    )
    assert done.returncode == 1
    rejected = {row["path"]: row["message"] for row in json.loads(done.stdout)["rejected"]}
    stored = {row["path"]: row for row in team.call("list", project="shop")}
    for case in CASES:
        if "rejected" in case:
            assert case["rejected"] in rejected.pop(case["path"])
        else:
            assert stored.pop(case["path"]).items() >= case["expect"].items()
    assert (rejected, stored) == ({}, {})
    assert {path.name: path.read_bytes() for path in folder.iterdir()} == files


def test_changes_are_counted_and_a_second_sync_leaves_no_trace(team):
    assert team.publish({"a.md": "A", "b.md": "B", "c.md": "C", "d.md": "D"}).added == 4
    report = team.publish({"a.md": "A2", "b.md": None, "b2.md": "B", "c.md": None, "e.md": "E"})
    counts = (report.added, report.updated, report.renamed, report.deleted, report.unchanged)
    assert counts == (1, 1, 1, 1, 1)
    team.publish({"bad.md": memory(tier="hrad")})
    before = team.fingerprint()
    assert len(team.publish({}).rejected) == 1
    assert team.fingerprint() == before


def test_a_missing_or_empty_folder_never_wipes_a_source(team, machine, notes):
    sync(machine, notes)
    shutil.rmtree(notes)
    assert "is not a folder" in machine.fails("sync", "--dir", notes, "--project", "shop")
    notes.mkdir()
    assert "--allow-empty" in machine.fails("sync", "--dir", notes, "--project", "shop")
    assert len(team.call("list", project="shop")) == 2
    notes.rmdir()
    assert sync(machine, notes, "--allow-empty")["deleted"] == 2


def test_a_project_is_not_made_twice_under_another_case(machine, notes):
    sync(machine, notes)
    assert 'project "shop" already' in machine.fails("sync", "--dir", notes, "--project", "Shop")


def test_a_folder_is_private_to_its_person_until_it_is_shared(team, machine, notes):
    sync(machine, notes)
    colleague, own_desktop = team.client("reader"), team.client("reader", person="ada")
    assert paths(own_desktop.call("rules", project="shop")) == ["a.md"]
    for function in ("list", "rules", "log"):
        assert colleague.call(function, project="shop") == []
    assert colleague.call("search", project="shop", query="b") == []
    assert colleague.call("startup", project="shop")["rules"] == 0

    sync(machine, notes, "--shared")
    sync(machine, notes)
    assert len(colleague.call("list", project="shop")) == 2
    sync(machine, notes, "--private")
    assert colleague.call("list", project="shop") == []


def test_two_machines_and_two_folders_never_delete_each_others_files(
    team, machine, notes, tmp_path
):
    sync(machine, notes, "--source", "auto")
    namesake = write_files(tmp_path / "other/memory", {"c.md": "C"})
    assert sync(team.machine(person="ada"), namesake, "--source", "auto")["deleted"] == 0
    assert sync(machine, namesake)["deleted"] == 0
    assert paths(team.call("list", project="shop")) == ["a.md", "c.md", "c.md", "deep/b.md"]


def test_symbolic_links_are_not_followed(team, machine, notes, tmp_path):
    (notes / "loop").symlink_to(notes)
    (notes / "link.md").symlink_to(write_files(tmp_path, {"outside.md": "Secret"}) / "outside.md")
    assert sync(machine, notes)["added"] == 2


def test_a_name_that_is_not_text_is_rejected_and_stops_nothing(team):
    report = team.publish({"good.md": "A", "bad\udcff.md": "B", "two\nlines.md": "C"})
    assert (report.added, len(report.rejected)) == (1, 2)
    before = team.fingerprint()
    assert len(team.publish({}).rejected) == 2
    assert team.fingerprint() == before


def test_the_largest_file_allowed_is_stored_whole(team):
    words = " ".join(f"w{number:x}" for number in range(200_000))[: 1024 * 1024]
    report = team.publish({"words.md": words, "over.md": words + "x"})
    assert [(problem.path, "1 MiB" in problem.message) for problem in report.rejected] == [
        ("over.md", True)
    ]
    assert team.call("show", project="shop", target="words")["body"] == words


def test_too_many_files_are_refused_before_any_is_sent(team, monkeypatch):
    monkeypatch.setattr(plan, "MAX_FILES", 2)
    with pytest.raises(JarvisError, match="more than the 2 memory files"):
        team.publish({"a.md": "A", "b.md": "B", "c.md": "C"})
    assert team.call("projects") == []


def test_no_long_value_keeps_the_other_files_from_being_stored(team):
    # Random, so that it cannot be compressed into an index entry.
    long = "".join(map(chr, random.Random(0).choices(range(0x20000, 0x2A000), k=4000)))
    keys = ("title", "name", "description", "topic", "module", "refs", "url", "rests_on", "other")
    files = {f"{key}.md": memory(**{key: long}) for key in keys}
    files["body.md"] = f"# {long * 9}\n[[{long[:500]}]] [a]({long[:990]}.md) [[@{long[:490]}/a]]"
    files["project.md"] = memory(rests_on=f'"@{long[:990]}/a"')
    files["9" * 14 + "-adr.md"] = "Status: Superseded by " + "8" * 14
    assert team.publish(files).added == len(files)
    assert len(team.call("check", project="shop", name="dangling_link")) >= 3
