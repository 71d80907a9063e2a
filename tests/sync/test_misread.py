"""The inputs that release 0.1.0 read wrongly. Each row of RIGHT says what one of them must give."""

import json
import subprocess
from pathlib import Path

import pytest

from jarvis_core.project import Checkout
from jarvis_sync.git.repository import Repository
from jarvis_sync.onboarding import survey
from tests.support.world import write_files

CASES = json.loads((Path(__file__).parents[1] / "support/misread.json").read_text())["cases"]
HARD_RULE = {"tier": "hard", "type": "rule"}

# By the case's first file: fields of its memories, where `links` is the paths that they lead to,
# and then the subjects of each check's findings.
RIGHT = {
    "adr/SHOP-ADR-0002-redis.md": (
        {
            "adr/SHOP-ADR-0002-redis.md": {
                "status": "superseded",
                "kind": "decision",
                "links": ["adr/SHOP-ADR-0003-pg.md"],
            },
            "adr/SHOP-ADR-0003-pg.md": {"status": "proposed"},
            "ttl.md": {"stale": True},
        },
        {"stale_premise": ["ttl.md"]},
    ),
    "decisions/use-mongo.md": ({"decisions/use-mongo.md": {"status": "rejected"}}, {}),
    "adr/0008-shard.md": (
        {"adr/0008-shard.md": {"status": "proposed"}, "adr/0009-cache.md": {"status": "active"}},
        {},
    ),
    "adr/0002-mongo.md": ({"adr/0002-mongo.md": {"status": "rejected"}}, {}),
    "refunds.md": ({"refunds.md": {"title": "Refund window"}}, {}),
    "0004-drop-mixins.md": (
        {
            "0004-drop-mixins.md": {"title": "0004-drop-mixins"},
            "0005-add-slots.md": {"title": "0005-add-slots"},
        },
        {},
    ),
    "adr/0007-queue.md": (
        {"adr/0007-queue.md": {"description": "Jobs were lost between two queues."}},
        {},
    ),
    "x.md": ({"x.md": {"tier": "hard", "body": "Keep money in whole cents.\n"}}, {}),
    ".windsurf/rules/a.md": (
        {
            ".windsurf/rules/a.md": HARD_RULE,
            ".kiro/steering/b.md": HARD_RULE,
            ".github/instructions/c.instructions.md": HARD_RULE | {"paths": []},
            ".clinerules/d.md": {"tier": "medium", "type": "rule"},
        },
        {},
    ),
    "r.md": ({"r.md": {"tier": "hard"}}, {}),
    "api/Cart/total.md": ({"guide.md": {"links": ["api/Cart/total.md"]}}, {}),
    "teps/0009-old.md": (
        {"teps/0009-old.md": {"links": ["teps/0010-new.md"], "warning": "This was superseded by teps/0010-new.md."}},
        {},
    ),
    "a.md": ({"a.md": {"links": []}}, {}),
    "Book.md": ({"Book.md": {"links": ["Writer.md"]}}, {}),
    "keys.md": ({"keys.md": {"status": "active"}}, {}),
    "apps/web/.cursor/rules/styles.mdc": (
        {"apps/web/.cursor/rules/styles.mdc": HARD_RULE | {"paths": ["apps/web/**"]}},
        {},
    ),
}  # fmt: skip


# The sources that init finds, by the case's first file.
FOUND = {
    ".windsurf/rules/a.md": [
        ".github/instructions",
        ".kiro/steering",
        ".windsurf/rules",
        "docs/adr",
    ],
    "apps/web/.cursor/rules/styles.mdc": ["apps/web/.cursor/rules"],
}


def test_every_case_of_reading_has_its_row():
    """Other tests hold the cases of links and formats left out, of imports and of search."""
    elsewhere = ("discovery", "silent-skip", "graph-import", "search")
    firsts = {next(iter(case["files"])) for case in CASES if case["kind"] not in elsewhere}
    assert firsts - {"seed.md"} <= RIGHT.keys()


@pytest.mark.parametrize("files", [case["files"] for case in CASES if case["kind"] == "discovery"])
def test_the_sources_are_found(tmp_path, files):
    subprocess.run(["git", "init", "-q", write_files(tmp_path, files)], check=True)
    found = survey.of(Repository(Checkout.around(tmp_path))).found
    assert sorted(each.path for each in found) == FOUND[next(iter(files))]


@pytest.mark.parametrize("first_file", RIGHT)
def test_what_was_misread_is_read_rightly(team, first_file):
    files = next(case["files"] for case in CASES if next(iter(case["files"])) == first_file)
    memories, findings = RIGHT[first_file]
    report = team.publish(files)
    assert (report.rejected, report.warnings) == ([], [])
    for path, fields in memories.items():
        shown = team.call("show", project="shop", target=path)
        shown["links"] = [link["path"] for link in shown["links"]]
        assert {key: shown[key] for key in fields} == fields
    found = {}
    for finding in team.call("check", project="shop"):
        found.setdefault(finding["check"], []).append(finding["subject"])
    assert found == findings
