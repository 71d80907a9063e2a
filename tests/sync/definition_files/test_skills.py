import pytest
import yaml

from jarvis_core.errors import JarvisError, NotAllowedError
from jarvis_core.project import Checkout
from jarvis_sync.definition_files import skills, skills_folder, starter_skills
from tests.support.world import memory, write_files


def skill(name, text="One", **more):
    files = {"SKILL.md": text, **more}
    return {"name": name, "files": {file: {"text": text} for file, text in files.items()}}


def tree(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and ".git" not in str(path))
    return {path.relative_to(folder).as_posix(): path.read_text() for path in files}


@pytest.fixture
def checkout(tmp_path):
    write_files(tmp_path, {"repo/.git/HEAD": "", "outside/keep": "Kept"})
    return Checkout.around(tmp_path / "repo")


def test_only_the_module_in_use_has_its_skills_written(repo, tmp_path):
    def written():
        names = {path.name for path in (repo.root / ".claude/skills").iterdir()}
        return sorted(names - {f"jarvis-{name}" for name in starter_skills.texts()})

    def text(name):
        return (repo.root / f".claude/skills/jarvis-{name}/SKILL.md").read_text()

    files = {
        "Ship_It/SKILL.md": memory("For all.", name="whatever", description="Ships"),
        "Ship_It/bin/go.sh": "true",
        "refund.md": memory("For billing.", description="Refunds"),
    }
    write_files(tmp_path, files)
    (tmp_path / "Ship_It/bin/go.sh").chmod(0o755)
    repo.jarvis("module", "add", "billing")
    assert repo.jarvis("skill", "add", tmp_path / "Ship_It")["change"] == "created"
    repo.jarvis("skill", "add", tmp_path / "refund.md", "--module", "billing")
    repo.jarvis("skill", "add", tmp_path / "refund.md", "--module", "billing", "--name", "ship-it")
    assert written() == ["jarvis", "jarvis-ship-it"]
    assert "name: jarvis-ship-it\n" in text("ship-it")
    assert (repo.root / ".claude/skills/jarvis-ship-it/bin/go.sh").stat().st_mode & 0o100
    assert repo.git("status", "--porcelain") == ""

    repo.jarvis("module", "use", "billing")
    assert written() == ["jarvis", "jarvis-refund", "jarvis-ship-it"]
    assert "For billing." in text("ship-it")
    assert "\nname: jarvis-refund\n---\n" in text("refund")
    repo.jarvis("skill", "disable", "refund")
    added = [each for each in repo.jarvis("skill", "list") if each["origin"] != "starter"]
    assert [(each["origin"], each["status"]) for each in added] == [
        ("module billing", "disabled"),
        ("module billing", "active"),
        ("project", "overridden"),
    ]
    assert written() == ["jarvis", "jarvis-ship-it"]
    repo.jarvis("module", "unset")
    assert "For all." in text("ship-it")
    repo.jarvis("uninstall")
    assert not list(repo.root.glob(".claude/skills/jarvis-*"))


def test_the_spine_keeps_names_and_paths_plain_and_lets_only_writers_add(team):
    team.publish({"a.md": "A"})
    for bad in (
        skill("../up"),
        skill("A b"),
        skill("ok", **{"../x": ""}),
        skill("ok", **{"/x": ""}),
    ):
        with pytest.raises(JarvisError, match="cannot be added"):
            team.call("add_skill", project="shop", **bad)
    with pytest.raises(NotAllowedError):
        team.client("agent").call("add_skill", project="shop", **skill("ok"))
    added = [team.call("add_skill", project="shop", **skill("ok", text)) for text in "aab"]
    assert [each["change"] for each in added] == ["created", "unchanged", "updated"]
    for enabled, status in ((False, "disabled"), (True, "active")):
        team.call("switch_skill", project="shop", name="ok", enabled=enabled)
        assert team.call("skills", project="shop")[0]["status"] == status
    team.call("remove_skill", project="shop", name="ok")
    assert team.call("skills", project="shop") == []


def test_a_skill_that_a_person_wrote_or_edited_is_never_touched(checkout):
    base = checkout.root / skills_folder.FOLDER
    skills_folder.write(checkout, [skill(name) for name in ("edited", "extended", "plain")])
    theirs = {
        "own/SKILL.md": "Mine",
        "jarvis-taken/SKILL.md": "Mine",
        "jarvis-edited/SKILL.md": "Mine",
        "jarvis-extended/notes.md": "Mine",
    }
    write_files(base, theirs)
    theirs["jarvis-extended/SKILL.md"] = "One"
    newer = [skill(name, "Two") for name in ("edited", "extended", "plain", "taken")]
    assert len(skills_folder.write(checkout, newer)) == 3
    assert tree(base) == theirs | {"jarvis-plain/SKILL.md": "Two"}
    written_at = (base / "jarvis-plain/SKILL.md").stat().st_mtime_ns
    skills_folder.write(checkout, newer)
    assert (base / "jarvis-plain/SKILL.md").stat().st_mtime_ns == written_at
    skills_folder.write(checkout, [])
    assert tree(base) == theirs


def test_no_name_or_link_leads_a_write_out_of_the_folder(checkout, tmp_path):
    base = checkout.root / skills_folder.FOLDER
    base.mkdir(parents=True)
    (base / "jarvis-linked").symlink_to(tmp_path / "outside")
    hostile = [skill("linked"), skill("x/../../../up"), skill("a", **{"../../b": ""})]
    hostile.append(skill("c", **{str(tmp_path / "outside/d"): ""}))
    assert len(skills_folder.write(checkout, hostile)) == 4
    (base / "jarvis-linked").unlink()
    base.rmdir()
    base.symlink_to(tmp_path / "outside")
    assert "leads out" in skills_folder.write(checkout, [skill("plain")])[0]
    assert tree(tmp_path) == {"outside/keep": "Kept"}


def test_a_path_that_is_not_there_is_told_from_a_folder_that_is_no_skill(tmp_path):
    for name, cause in (("nope", "nope does not exist"), (".", "has no SKILL.md")):
        with pytest.raises(JarvisError, match=cause):
            skills.read_folder(tmp_path / name, None)


@pytest.mark.parametrize(
    "head",
    [
        "\n---\nname: a\ndescription: 'Use: always'\nuser-invocable: false\n---",
        "--- \nName: a\nDescription: Use: always\nuser-invocable: false\n--- ",
        "---\nname:\xa0a\ndescription: 'Use: always'\nuser-invocable: false\n---",
    ],
)
def test_an_agent_gets_valid_yaml_however_the_frontmatter_was_typed(checkout, head):
    file = skills.read("a", "SKILL.md", f"{head}\nBody".encode(), executable=False)
    skills_folder.write(checkout, [skill("a", file["text"])])
    above, keys, body = tree(checkout.root / skills_folder.FOLDER)["jarvis-a/SKILL.md"].split(
        "---\n"
    )
    expected = {"name": "jarvis-a", "description": "Use: always", "user-invocable": False}
    assert (above, yaml.safe_load(keys), body) == ("", expected, "Body")
