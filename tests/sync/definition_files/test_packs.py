import json
import shutil
from pathlib import Path

import pytest

from jarvis_core.errors import NotAllowedError, NotFoundError
from tests.support.world import hard_rule, paths, write_files

EXAMPLE = Path(__file__).parents[3] / "examples/packs/platform"
RULE = "pack/rules/production-is-not-for-agents.md"


@pytest.fixture
def host(repo):
    """Project `shop`, with the example pack pushed in `pack/` and not yet added."""
    shutil.copytree(EXAMPLE, repo.root / "pack")
    repo.land()
    return repo


def as_owner(team):
    return {"env": {"JARVIS_DATABASE_URL": team.spine.database_url("owner")}}


def add(team, host, folder="pack"):
    return host.jarvis("pack", "add", folder, **as_owner(team))


def changes(report):
    return {
        (item["change"], item["sort"], item["name"], item["project"])
        for item in report["items"]
        if item["change"] != "unchanged"
    }


def test_a_pack_holds_in_every_project_even_a_later_one_and_a_second_run_changes_nothing(
    team, host
):
    team.call("set_provider", project="shop", capability="ci", tool="tox")
    preview, report = host.jarvis("pack", "diff", "pack"), add(team, host)
    assert preview == report
    assert (report["created"], report["updated"], report["unchanged"]) == (9, 0, 0)
    assert {each for each in changes(report) if each[0] != "created"} == {
        ("skipped", "provider", "ci", "shop")
    }
    before = team.fingerprint()
    assert add(team, host)["unchanged"] == host.jarvis("pack", "sync")["unchanged"] == 9
    assert team.fingerprint() == before

    team.publish({"a.md": "A"}, project="blog")
    startup = team.call("startup", project="blog")
    assert f"Production changes go through the pipeline (@platform/{RULE})" in startup["text"]
    assert "kubectl delete *" in [guard["glob"] for guard in startup["guards"]]
    assert paths(team.call("search", project="blog", query="error rate")) == [
        "pack/rules/roll-back-first.md"
    ]
    assert team.call("show", project="blog", target="roll-back-first")["kind"] == "runbook"
    assert [skill["origin"] for skill in team.call("skills", project="blog")] == ["pack platform"]
    assert (host.root / ".claude/skills/jarvis-write-migration/SKILL.md").is_file()
    rivals = team.call("skills", project="blog", starters={"write-migration": "A starter"})
    assert [skill["status"] for skill in rivals] == ["active", "overridden"]

    blog, shop = (
        team.call("workflow", project=p, name="release")["steps"] for p in ("blog", "shop")
    )
    assert [step["id"] for step in blog] == ["test", "review", "backport", "deploy"]
    assert [step["id"] for step in shop] == ["test", "review", "backport", "try-checkout", "deploy"]
    assert (blog[0]["provider"]["tool"], shop[0]["provider"]["tool"]) == ("make", "tox")
    assert blog[1]["provider"]["settings"]["repository"] == "example/blog"


def test_only_the_owner_adds_a_pack_and_only_from_the_default_branch(team, host):
    assert "Only the database's owner" in host.fails("pack", "add", "pack")
    with pytest.raises(NotAllowedError):
        team.call("add_pack", project="shop", name="mine", folder="pack", workspace=team.name)
    host.commit({"other/pack.yaml": "name: shop"})
    assert "not on the default branch" in host.fails("pack", "add", "other", **as_owner(team))
    host.push()
    assert "is the name of a project" in host.fails("pack", "add", "other", **as_owner(team))
    assert team.call("packs") == team.call("rules", project="shop") == []


def test_diff_foretells_a_push_and_a_project_overrides_the_packs_steps(team, host):
    add(team, host)
    edits = {
        RULE: None,
        "pack/rules/new.md": hard_rule("New", kind="policy"),
        "pack/vocabulary.yaml": "kinds: {policy: Agreed, runbook: What to do when something breaks}",
        "pack/providers.yaml": (EXAMPLE / "providers.yaml").read_text().replace("make", "just"),
        ".jarvis/workflows/release.yaml": "steps: [{id: deploy, do: Ours}]",
    }
    write_files(host.root, edits)
    before = team.fingerprint()
    assert changes(host.jarvis("pack", "diff")) == {
        ("removed", "rule", "production-is-not-for-agents.md", None),
        ("removed", "relation", "mitigates", None),
        ("created", "rule", "new.md", None),
        ("created", "kind", "policy", None),
        ("updated", "provider", "ci", None),
    }
    assert team.fingerprint() == before
    host.land()
    assert paths(team.call("rules", project="shop")) == ["pack/rules/new.md"]
    deploy = team.call("workflow", project="shop", name="release")["steps"][-1]
    assert (deploy["do"], deploy["gate"], deploy["overrides"]) == (
        "Ours",
        "approve",
        ["pack platform"],
    )


def test_a_bad_file_stops_the_push_and_otherwise_its_last_good_version_holds(team, host):
    add(team, host)
    team.publish({"a.md": "A"}, project="blog")
    bad = {
        RULE: ("---\ntier: hrad\n---\n", 2),
        "pack/providers.yaml": ("ci: make\nforge: {tool: gh, settings: {token: hunter2}}", 2),
        "pack/vocabulary.yaml": ("relations:\n  fine: Yes\n  supersedes: Mine now", 3),
        "pack/workflow/typo.yaml": ("steps: []", 1),
        "pack/skills/write-migration/SKILL.md": ("No frontmatter.", 1),
    }
    host.commit({path: text for path, (text, _) in bad.items()})
    stopped = host.push(check=False)
    assert stopped.returncode == 1
    assert all(f"{path}:{line}: " in stopped.stderr for path, (_, line) in bad.items())
    host.push("--no-verify", "origin", "HEAD")
    findings = team.call("check", project="shop", name="rejected_file")
    assert {(f["subject"], f["line"]) for f in findings} == {(p, n) for p, (_, n) in bad.items()}
    assert team.call("check", project="blog") == []
    assert paths(team.call("rules", project="blog")) == [RULE]
    assert len(team.call("providers", project="blog")) == 2
    assert len(team.call("skills", project="blog")) == 1
    assert "hunter2" not in str(team.fingerprint())
    assert "fine" not in [term["name"] for term in team.call("vocabulary")["relations"]]
    done = host.run("jarvis", "pack", "sync", "--json", check=False)
    assert (done.returncode, json.loads(done.stdout)["skipped"]) == (1, 5)


def test_a_pack_that_moves_stays_in_force_until_it_is_added_again_or_removed(team, host):
    add(team, host)
    host.git("mv", "pack", "moved")
    host.commit()
    assert "pack/pack.yaml:1: the pack's manifest is missing" in host.push(check=False).stderr
    host.push("--no-verify", "origin", "HEAD")
    assert paths(team.call("rules", project="shop")) == [RULE]
    assert len(team.call("workflows", project="shop")) == 1
    add(team, host, "moved")
    assert paths(team.call("rules", project="shop")) == [RULE.replace("pack", "moved", 1)]
    assert team.call("check", project="shop") == []

    team.publish({"a.md": "A"}, project="blog")
    host.jarvis("pack", "remove", "platform", "--yes", "--workspace", team.name, **as_owner(team))
    assert team.call("rules", project="blog") == team.call("workflows", project="blog") == []
    add(team, host, "moved")
    team.owner.call("remove_project", project="shop", workspace=team.name)
    assert [project["name"] for project in team.call("projects")] == ["blog"]


def reach(team, project):
    """What a project has of the example pack."""
    startup = team.call("startup", project=project)
    return [
        "Production changes" in startup["text"],
        "kubectl delete *" in [guard["glob"] for guard in startup["guards"]],
        bool(team.call("rules", project=project)),
        bool(team.call("search", project=project, query="error rate")),
        bool(team.call("skills", project=project)),
        bool(team.call("workflows", project=project)),
        bool(team.call("providers", project=project)),
    ]


def test_a_limited_pack_binds_only_the_projects_named(team, host):
    for project in ("api", "mobile"):
        team.publish({"a.md": "A"}, project=project)
    adding = ("pack", "add", "pack", "--only")
    assert 'no project "apy"' in host.fails(*adding, "apy", **as_owner(team))
    assert team.call("packs") == []

    report = host.jarvis(*adding, "api", "--only", "api", **as_owner(team))
    assert report["projects"] == team.call("packs")[0]["only"] == ["api"]
    assert ("skipped", "workflow", "release", "shop") in changes(report)
    assert all(reach(team, "api"))
    assert not any(reach(team, "mobile") + reach(team, "shop"))
    assert not (host.root / ".claude/skills/jarvis-write-migration").exists()
    with pytest.raises(NotFoundError):
        team.call("show", project="mobile", target="roll-back-first")

    # Its host is not bound, but is still the one to hear of its findings.
    host.land({"pack/rules/linked.md": "See [[nothing-here]]."})
    found = [(f["check"], f["subject"]) for f in team.call("check", project="shop")]
    assert ("dangling_link", "pack/rules/linked.md") in found

    widened = host.run("jarvis", "pack", "add", "pack", **as_owner(team))
    assert "was for api, and is now for every project" in widened.stderr
    assert all(reach(team, "mobile"))
