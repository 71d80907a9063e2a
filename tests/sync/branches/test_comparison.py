"""Both sides of a branch, gathered from git and compared in this process."""

from jarvis_sync.branches import comparison
from jarvis_sync.git import merging
from jarvis_sync.publishing import publish
from tests.support.world import hard_rule, memory

CODE = "def a():\n    return {}\n\n\ndef b():\n    return {}\n"


def last_commit(project, compare=comparison.on_the_spine):
    repo = project.repo
    merge = merging.merge(repo, repo.commit("HEAD^"), repo.commit("HEAD"))
    return compare(repo, project.team.writer, "shop", merge)


def test_an_anchor_governs_only_what_lies_under_its_symbol_or_glob(project):
    anchors = {"a": "c.py#a", "b": "c.py#b", "yaml": "ops/*.yaml", "sh": "ops/*.sh", "ini": "*.ini"}
    files = {f"memory/{name}.md": memory(anchors=f'"{each}"') for name, each in anchors.items()}
    project.land(files | {"c.py": CODE.format(1, 1), "ops/a.yaml": "", "ops/a.sh": "", "a.ini": ""})
    project.clone.commit({"c.py": CODE.format(1, 2), "ops/a.sh": "A", "a.ini": "A"})
    assert [(each["path"], each["files"]) for each in last_commit(project).governing] == [
        ("memory/b.md", ["c.py"]),
        ("memory/ini.md", ["a.ini"]),
        ("memory/sh.md", ["ops/a.sh"]),
    ]


def test_a_new_name_and_a_link_that_no_longer_widens_a_scope_are_changes(project):
    settings = 'project = "{}"\nsources = ["web/ai/AGENTS.md"]\n'
    link = project.clone.root / "web/AGENTS.md"
    link.parent.mkdir()
    link.symlink_to("ai/AGENTS.md")
    project.land({".jarvis.toml": settings.format("shop"), "web/ai/AGENTS.md": "Use pnpm."})
    link.unlink()
    project.clone.commit({".jarvis.toml": settings.format("store")})
    found = last_commit(project)
    assert found.settings == [
        {"key": "project", "added": ["store"], "removed": ["shop"], "loosens": False}
    ]
    [change] = found.changes
    assert change["reasons"] == ['no longer arrives at "web/**"', 'arrives at "web/ai/**"']


def test_an_empty_spine_gets_the_base_in_batches(project, monkeypatch):
    monkeypatch.setattr(publish, "BATCH_FILES", 2)
    project.clone.commit({f"memory/{name}.md": hard_rule(name) for name in "abcde"})
    project.clone.commit({"memory/a.md": None})
    [change] = last_commit(project, comparison.from_scratch).changes
    assert (change["path"], change["change"]) == ("memory/a.md", "deleted")
    assert len(project.team.call("rules", project="shop")) == 5
