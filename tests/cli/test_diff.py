"""`diff` and `check --base`, on real branches."""

import json
from pathlib import Path

import yaml
from markdown_it import MarkdownIt

from jarvis_cli.formats import markdown_text
from tests.support.world import hard_rule, memory, write_files

WORKFLOW = Path(__file__).parents[2] / "examples/github/jarvis-check.yml"
OLD_FAULT = {
    "memory/dropped.md": memory(status="reversed"),
    "memory/stale.md": memory(rests_on="dropped"),
}


def test_the_branch_is_judged_as_merged_and_only_for_what_it_adds(repo):
    repo.commit(OLD_FAULT | {"memory/redis.md": "Redis", "memory/rule.md": hard_rule("Rule")})
    repo.git("branch", "feature")
    repo.land({"memory/redis.md": memory(status="reversed"), "memory/later.md": "Later"})
    repo.git("switch", "feature")
    write_files(repo.root, {"memory/ttl.md": "Not committed", "memory/picture.png": ""})
    said = repo.run("jarvis", "diff")
    assert said.stdout == "Nothing changes for agents.\n"
    assert said.stderr == "jarvis: warning: uncommitted changes to memory/ttl.md are left out.\n"

    excluding = 'project = "shop"\nexclude = ["memory/rule.md"]\n'
    repo.commit({"memory/ttl.md": memory(rests_on="redis"), ".jarvis.toml": excluding})
    found = repo.jarvis("diff")
    assert [(each["path"], each["change"], each["reasons"]) for each in found["changes"]] == [
        ("memory/rule.md", "deleted", ["is now under `exclude` in .jarvis.toml"]),
        ("memory/ttl.md", "added", []),
    ]
    assert found["settings"] == [
        {"key": "exclude", "added": ["memory/rule.md"], "removed": [], "loosens": True}
    ]
    gate = repo.run("jarvis", "check", "--ref", "HEAD", "--base", "main", "--json", check=False)
    assert (gate.returncode, json.loads(gate.stdout)) == (1, found["findings"])
    assert [each["subject"] for each in found["findings"]] == ["memory/ttl.md"]

    repo.commit({"memory/ttl.md": None, "memory/redis.md": "Redis, as edited here"})
    conflicting = repo.run("jarvis", "check", "--base", "main")
    assert "conflicts with its base" in conflicting.stderr
    assert conflicting.stdout == "0 new errors, 0 new warnings.\n"


def test_a_change_to_code_names_what_governs_it_and_what_it_outdates(repo):
    hub = "# ADR-1\n" + "\n" * 30 + "# ADR-2\n# ADR-3\nlimit = 1\n"
    records = {f"memory/adr/000{n}-x.md": f"# Record {n}\n\nStatus: Accepted\n" for n in (1, 2, 3)}
    repo.land(
        records
        | dict.fromkeys(("src/tax.py", "db/1.sql", "web/a.js"), "")
        | {"src/hub.py": hub, "src/old.py": "old", "memory/layout.md": "It is in `src/old.py`."}
        | {"memory/anchored.md": memory(anchors="src/tax.py")}
        | {"memory/scoped.md": memory(paths="src/**"), "memory/web.md": memory(paths="web/**")}
        | {"memory/guard.md": hard_rule("Leave migrations", deny_paths="db/**")}
    )
    repo.git("switch", "-c", "feature")
    edited = {"src/hub.py": hub.replace("= 1", "= 2"), "src/tax.py": "a", "db/1.sql": "b"}
    repo.commit(edited | {"src/old.py": None})
    found = repo.jarvis("diff")
    assert [(each["path"], each["because"]) for each in found["governing"]] == [
        ("memory/guard.md", "guarded"),
        ("memory/anchored.md", "anchor"),
        ("memory/adr/0002-x.md", "cited"),
        ("memory/adr/0003-x.md", "cited"),
        ("memory/scoped.md", "path"),
        ("memory/layout.md", "named"),
    ]
    assert found["changes"] == []
    assert [(each["check"], each["subject"]) for each in found["findings"]] == [
        ("code_changed", "memory/anchored.md"),
        ("missing_code", "memory/layout.md"),
    ]


def test_a_branch_is_told_what_it_breaks_in_another_project(team, repo):
    repo.land({"memory/redis.md": "Redis"})
    team.publish({"c.md": memory(rests_on="@shop/redis")}, project="blog")
    repo.git("switch", "-c", "feature")
    repo.commit({"memory/redis.md": memory(status="reversed")})
    [finding] = repo.jarvis("check", "--base", "main")
    assert (finding["project"], finding["severity"]) == ("blog", "warning")


def test_the_workflow_runs_with_no_spine_and_no_secret(repo, tmp_path):
    assert "${{" not in WORKFLOW.read_text()
    repo.commit(OLD_FAULT | {"memory/a.md": hard_rule("<b>A</b> @ada", deny_commands="rm *")})
    repo.git("switch", "-c", "feature")
    repo.commit({"memory/a.md": hard_rule("<b>A</b> @ada", ask_commands="rm *")})
    repo.git("switch", "--detach", "main")
    repo.git("merge", "--no-ff", "--no-edit", "feature")

    env = {"JARVIS_URL": "", "JARVIS_TOKEN": "", "GITHUB_STEP_SUMMARY": str(tmp_path / "summary")}
    summary, gate = yaml.safe_load(WORKFLOW.read_text())["jobs"]["check"]["steps"][-2:]
    assert "throw-away" in repo.run("bash", "-ec", summary["run"], env=env).stderr
    assert (tmp_path / "summary").read_text() == (
        "## What this changes for agents\n\n### Loosened\n\n"
        "- `memory/a.md` · \\<b\\>A\\</b\\> `@ada` (hard rule)\n"
        '  - asks about "rm \\*", which it denied\n'
    )
    assert "0 new errors" in repo.run("bash", "-ec", gate["run"]).stdout


def test_text_in_markdown_renders_as_itself():
    parser = MarkdownIt().enable(["table", "strikethrough"])
    for text in (
        "![x](y) [a](b) <img src=x> <!-- &amp; **b** _c_ ~~d~~ snake_case \\ |",
        "1. one",
        "- [ ] # > two",
        "a`b @c``d",
        "see https://example.com, www.example.com, a@example.com, #12, :tada: and $x$",
    ):
        *_, inline = (t for t in parser.parse(f"- {markdown_text.prose(text)}") if t.children)
        assert {each.type for each in inline.children} <= {"text", "code_inline"}
        shown = "".join(each.content for each in inline.children)
        assert shown.replace("`", "") == text.replace("`", "")
        outside = "".join(each.content for each in inline.children if each.type == "text")
        assert not any(sign in outside for sign in ("@", "://", "www.", "#12", ":tada:", "$"))
    [code] = parser.parseInline(markdown_text.code("`a``\nb"))[0].children
    assert (code.type, code.content) == ("code_inline", "`a`` b")
