"""`exclude`, stand-ins, and what sync names as left out."""

from jarvis_hooks.offline import rule_files
from jarvis_sync.branches import preview
from jarvis_sync.branches.pre_push import Push, Update
from jarvis_sync.git.repository import Repository
from jarvis_sync.publishing import registration
from jarvis_sync.publishing.git_source import sync_repository
from tests.support.world import hard_rule, paths, write_files

PROJECT = 'project = "shop"\nsources = ["memory", "AGENTS.md", "CLAUDE.md", ".cursorrules"]\n'
EXCLUDING = PROJECT + 'exclude = ["memory/old*"]\n'
BROKEN = "---\ntier: hrad\n---\nText"


def opened(clone):
    with clone.inside():
        return Repository.here()


def sync(team, clone):
    repo = opened(clone)
    registration.ensure_registered(repo, team.writer, "shop")
    return sync_repository(repo, team.writer)


def left_out(team):
    findings = team.call("check", project="shop", name="left_out_file")
    return {each["subject"]: f"{each['detail']} {each['remedy']}" for each in findings}


def test_excluding_a_rule_takes_it_out_of_force_until_the_entry_goes(team, machine):
    def in_force(commit):
        sync(team, clone)
        published = paths(team.call("rules", project="shop"))
        assert [
            rule.path for rule in rule_files.hard_rules(str(clone.root), commit)[0]
        ] == published
        return published

    clone = machine.repository()
    first = clone.commit({".jarvis.toml": PROJECT, "memory/old.md": hard_rule("Old")})
    write_files(clone.root, {".jarvis.toml": EXCLUDING})
    assert in_force(first) == ["memory/old.md"]
    assert in_force(clone.commit({"memory/older.md": BROKEN}, author="Bo")) == []
    assert team.call("log", project="shop")[0]["author"] == "Bo"
    assert team.call("check", project="shop") == []
    back = clone.commit({".jarvis.toml": PROJECT, "memory/older.md": None})
    assert in_force(back) == ["memory/old.md"]


def test_a_branch_from_before_an_exclusion_is_judged_with_it(team, machine):
    clone = machine.repository("shop", machine.forge())
    clone.land({".jarvis.toml": PROJECT, "memory/old.md": "Old"})
    clone.git("branch", "early")
    clone.land({".jarvis.toml": EXCLUDING})
    sync(team, clone)
    clone.git("switch", "early")
    tip = clone.commit({"memory/old.md": BROKEN, "memory/new.md": "New", "memory/1-a.rst": "A"})

    push = Push(opened(clone), team.writer, "origin", str(clone.remote))
    push.examine(Update("early", tip, None))
    assert (push.verdict.rejected, [w.path for w in push.verdict.warnings]) == (
        [],
        ["memory/1-a.rst"],
    )
    assert list(team.call("drafts", project="shop", branch="early")) == ["memory/new.md"]
    findings = preview.on_the_spine(opened(clone), team.writer, "shop", tip)
    assert [each["check"] for each in findings] == ["left_out_file"]


def test_what_an_older_client_published_is_put_right_at_the_same_commit(team, machine):
    clone = machine.repository()
    tip = clone.commit({".jarvis.toml": PROJECT, ".cursorrules": "Use tabs."})
    sync(team, clone)
    source = team.call("source", project="shop")
    steps = [{"changes": [{"path": ".cursorrules"}]}]
    finish = {"head": tip, "folders": source["folders"], "rejected": []}
    team.call(
        "publish", project="shop", generation=source["generation"], steps=steps, finish=finish
    )
    assert sync(team, clone).added == 1


def test_instruction_files_have_history_and_a_pointer_is_no_second_memory(team, machine):
    clone = machine.repository()
    clone.commit({".cursorrules": "One\n", "AGENTS.md": "Use pnpm.", "CLAUDE.md": "@AGENTS.md"})
    clone.commit({".jarvis.toml": PROJECT, ".cursorrules": "One\nTwo\n"}, author="Bo")
    sync(team, clone)
    assert sorted(paths(team.call("list", project="shop"))) == [".cursorrules", "AGENTS.md"]
    blame = team.call("blame", project="shop", target=".cursorrules")
    assert [line["author"] for line in blame] == ["Ada", "Bo"]
    clone.commit({"CLAUDE.md": "@AGENTS.md\n\nUse plan mode."})
    assert sync(team, clone).added == 1


def test_git_names_links_and_other_formats_until_they_are_dealt_with(team, machine):
    clone = machine.repository()
    files = {f"memory/adr/{number}.rst": "R" for number in range(9)} | {"memory/10.adoc": "A"}
    quiet = ["memory/index.adoc", "memory/plan.png", "memory/a.md", "shared/cents.md"]
    write_files(clone.root, files | dict.fromkeys(quiet, "Text") | {".jarvis.toml": PROJECT})
    for name, target in {"cents.md": "../shared/cents.md", "b.md": "a.md", "x": "/opt/x"}.items():
        (clone.root / "memory" / name).symlink_to(target)
    clone.commit()
    warned = [each.path for each in sync(team, clone).warnings]
    found = left_out(team)
    assert warned == list(found) == ["memory", "memory/10.adoc", "memory/cents.md", "memory/x"]
    assert found["memory"].startswith("9 files are left out, such as memory/adr/0.rst")
    assert 'Add its target, "shared/cents.md", to `sources`' in found["memory/cents.md"]
    assert len(sync(team, clone).warnings) == 4
    mended = 'project = "shop"\nsources = ["memory", "shared"]\nexclude = ["*.{rst,adoc}", "x"]'
    clone.commit({".jarvis.toml": mended})
    assert (sync(team, clone).warnings, left_out(team)) == ([], {})


def test_a_broken_link_is_not_advised_to_add_its_target(team, machine, tmp_path):
    clone = machine.repository()
    write_files(clone.root, {"memory/a.md": "A", ".jarvis.toml": PROJECT})
    (clone.root / "memory/gone.md").symlink_to("../gone.md")
    for number in range(4):
        (clone.root / f"memory/far{number}.md").symlink_to("/opt/far.md")
    clone.commit()
    sync(team, clone)
    folder = write_files(tmp_path / "folders/shop/notes", {"b.md": "B"})
    (folder / "lost.md").symlink_to("nowhere.md")
    team.publish({}, shared=False)
    found = left_out(team)
    assert 'Git has no "gone.md"' in found["memory/gone.md"]
    assert "Commit a copy" in found["memory"]
    assert "target is missing" in found["lost.md"]
    assert not any("to `sources`" in each for each in found.values())


def test_a_plain_folder_names_them_too_and_only_to_those_who_may_read_it(team, tmp_path):
    folder = write_files(tmp_path / "folders/shop/notes", {"a.md": "A", "adr/2-utc.rst": "R"})
    (folder / "same.md").symlink_to("a.md")
    (folder / "far.md").symlink_to(write_files(tmp_path, {"far.md": "Far"}) / "far.md")
    warned = [each.path for each in team.publish({}, shared=False).warnings]
    assert warned == list(left_out(team)) == ["adr/2-utc.rst", "far.md"]
    assert team.client("reader", person="bo").call("check", all_projects=True) == []
    team.publish({"adr/2-utc.rst": None, "far.md": None}, shared=False)
    assert left_out(team) == {}


def test_a_link_to_an_excluded_file_does_not_dangle(team, machine):
    clone = machine.repository()
    files = {"memory/a.md": "[Form](form.md), [gone](gone.md)", "memory/form.md": "Fill in."}
    clone.commit(files | {".jarvis.toml": 'project = "shop"\nexclude = ["memory/form.md"]'})
    sync(team, clone)
    [finding] = team.call("check", project="shop")
    assert "gone.md" in finding["detail"]
