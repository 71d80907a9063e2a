import subprocess

import pytest

from jarvis_core.project import Checkout, ProjectFile
from jarvis_sync.git.repository import Repository
from jarvis_sync.onboarding import project_text, survey
from jarvis_sync.onboarding.proposal import Proposal
from jarvis_sync.reading.pointers import stand_ins
from tests.support.world import write_files

RECORD = "# Use Redis\n\n## Status\n\nAccepted\n\n## Decision\n\nRedis.\n"
PROPOSAL = "---\nstatus: implementable\n---\n# Cache\n"
RFC = "# Summary\n\nSlots.\n\n# Motivation\n\nLayouts.\n\n# Drawbacks\n\nNone.\n"


def git(repo, *arguments):
    subprocess.run(["git", *arguments], cwd=repo.root, check=True, capture_output=True)


def repository(root, files, links=()):
    write_files(root, files)
    for name, target in dict(links).items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).symlink_to(target)
    subprocess.run(["git", "init", "-q", root], check=True)
    return Repository(Checkout.around(root))


def found(result):
    return [each.path for each in result.found]


@pytest.mark.parametrize(
    ("files", "sources"),
    [
        ({"docs/adr/SHOP-ADR-0001-a.md": "A"}, ["docs/adr"]),
        ({"doc/Decisions/use-mongo.md": "## Status\n\nRejected"}, ["doc/Decisions"]),
        ({"architecture-decision-records/web/1-a.md": "A"}, ["architecture-decision-records"]),
        ({"docs/why/redis.md": RECORD, "docs/why/README.md": "Index"}, ["docs/why"]),
        ({"docs/why/redis.md": RECORD.encode("utf-16")}, ["docs/why"]),
        ({"teps/0001-a.md": PROPOSAL, "teps/tools/README.md": "Run it"}, ["teps"]),
        ({"text/0004-slots.md": RFC}, ["text"]),
        ({"keps/0753-sidecar/README.md": RFC}, ["keps"]),
        ({"choix/1-a.md": "## Statut\n\nAccepté\n\n## Décision\n\nOui"}, ["choix"]),
        ({"arch/1-utc.rst": "UTC\n===\n\nStatus\n------\n\nAccepted\n"}, ["arch"]),
        ({"docs/adr-1-a.md": "A", "docs/faq.md": "F", "docs/use.md": "U"}, ["docs/adr-1-a.md"]),
        ({"0001-a.md": RECORD, "DECISIONS.md": "- Redis"}, ["0001-a.md", "DECISIONS.md"]),
        ({"guide/01-start.md": "# Start", "guide/02-more.md": "# More"}, []),
        ({"plans/2026-02-08-cart.md": PROPOSAL, "changes/20260208_fix_adr_4.md": "Fixed"}, []),
        ({"docs/writing.md": f"Like this:\n\n```\n{RECORD}```\n", "docs/adr.md": "How to"}, []),
        ({"src/decisions/README.md": "Code", "docs/agents.md": "A page"}, []),
        (
            {"web/.cursor/rules/a.mdc": "A", ".clinerules": "C"},
            ["web/.cursor/rules", ".clinerules"],
        ),
        ({"examples/CLAUDE.md": "How", "examples/a/CLAUDE.md": "A"}, ["examples/CLAUDE.md"]),
        ({"src/first.md": f"Date: DATE\n\n{RECORD}"}, []),
        ({".kiro/steering/templates/a.md": "A"}, [".kiro/steering"]),
        ({"tests/unit/AGENTS.md": "T", "AGENTS.md": "A"}, ["AGENTS.md", "tests/unit/AGENTS.md"]),
        ({"test/e2e/v2/AGENTS.md": "T", "test/e2e/a/b/AGENTS.md": "F"}, ["test/e2e/v2/AGENTS.md"]),
    ],
)
def test_sources_are_found_by_name_and_by_content(tmp_path, files, sources):
    proposal = Proposal(repository(tmp_path, files), None)
    assert [each.path for each in proposal.found] == sources


def test_what_is_left_out_is_named_with_the_reason(tmp_path):
    foreign = ["vendor/x/AGENTS.md", "tests/fixtures/adr/1-a.md", "tests/a/b/CLAUDE.md"]
    foreign += ["examples/a/.cursor/rules/a.mdc", "lib/AGENTS.md", "s/SKILL.md", "s/AGENTS.md"]
    files = dict.fromkeys([*foreign, "adr/0000-template.md", "adr/samples/1-a.md"], RECORD) | {
        "adr/0007-use-a-template.md": RECORD,
        ".gitattributes": "lib/** linguist-vendored",
        ".gitignore": "/GEMINI.md",
        "GEMINI.md": "Mine",
        "AGENTS.md": "Ours",
        "CLAUDE.md": "@AGENTS.md\n",
        "ai/rules/a.md": "A",
        "adr/0008-utc.rst": "UTC",
        "help/decisions/tables.md": "How the product decides.",
    }
    links = {".cursorrules": "AGENTS.md", ".claude": "ai", ".windsurfrules": "../elsewhere"}
    result = survey.of(repository(tmp_path, files, links))
    assert found(result) == ["AGENTS.md", "adr", "ai/rules"]
    assert result.exclude == ["adr/0000-template.md", "adr/samples/"]
    assert result.left_out == {
        "vendor": "vendored",
        "lib/AGENTS.md": "vendored, says .gitattributes",
        "tests/fixtures": "a test fixture",
        "tests/a": "a test fixture",
        "examples": "an example",
        "adr/samples": "an example",
        "adr/0000-template.md": "a template",
        "adr/0008-utc.rst": "reStructuredText, and only .md and .mdc files are read",
        "s": "part of a skill",
        "GEMINI.md": "git ignores it",
        "CLAUDE.md": "one memory with AGENTS.md",
        ".cursorrules": "one memory with AGENTS.md",
        ".claude/rules": "a symbolic link; its target, ai/rules, is read instead",
        ".windsurfrules": "a symbolic link to something that git does not have",
        "help/decisions": "no file in it has a record's number, status or sections",
    }


@pytest.mark.parametrize(
    ("text", "is_one"),
    [
        (b"@AGENTS.md", True),
        ("@./AGENTS.md\r\n".encode("utf-16"), True),
        (b"# CLAUDE.md\n\nSee [AGENTS.md](./AGENTS.md) for how to build.\n", True),
        (b"Use pnpm.\n", True),
        (b"@AGENTS.md\n\nUse plan mode.\n", False),
        (b"Never edit AGENTS.md.\n", False),
        (b"---\ntier: hard\n---\n@AGENTS.md\n", False),
        (b"@docs/AGENTS.md\n", False),
    ],
)
def test_a_pointer_or_a_copy_stands_in_but_own_words_are_kept(text, is_one):
    files = {"CLAUDE.md": text, "AGENTS.md": b"Use pnpm.\n", "web/AGENTS.md": b"Use pnpm.\n"}
    assert stand_ins(files, files.get) == ({"CLAUDE.md": "AGENTS.md"} if is_one else {})


def test_of_files_that_point_at_each_other_one_stays():
    files = {"AGENTS.md": b"@CLAUDE.md", "CLAUDE.md": b"@AGENTS.md", "GEMINI.md": b"@AGENTS.md"}
    assert stand_ins(files, files.get) == {"AGENTS.md": "CLAUDE.md", "GEMINI.md": "CLAUDE.md"}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('sources = ["a"]  # ours [1]\n', 'sources = ["a", "b"]  # ours [1]\n'),
        ("Sources = 'a'", "Sources = ['a', \"b\"]"),
        ("# why\n[accept]\nx = 'y'\n", 'sources = ["memory", "b"]\n# why\n[accept]\nx = \'y\'\n'),
        (
            'sources = [\r\n  "a"  # one, "two"\r\n  # "old",\r\n]\r\n',
            'sources = [\r\n  "a",  # one, "two"\r\n  # "old",\r\n  "b",\r\n]\r\n',
        ),
        ("sources = [\n]", 'sources = [\n    "b",\n]'),
    ],
)
def test_a_source_is_added_and_the_rest_of_the_file_stays(before, after):
    head = '# The shop\nproject = "shop"\n'
    assert project_text.with_more(head + before, "here", ["b"], []) == head + after


def test_a_source_that_was_taken_out_is_not_offered_again_in_any_clone(tmp_path):
    def offered(text):
        write_files(repo.root, {".jarvis.toml": text})
        return [each.path for each in Proposal(repo, ProjectFile.parse(text.encode())).new]

    repo = repository(tmp_path, {"AGENTS.md": "A", "adr/1-a.md": "A"})
    plain = 'project = "shop"\nsources = ["memory"]\n'
    written = Proposal(repo, None).text(plain)
    assert offered(plain) == ["AGENTS.md", "adr"]
    assert offered(plain + 'exclude = ["AGENTS.md"]') == ["adr"]
    assert offered(written.replace('"AGENTS.md", ', "")) == []

    offered(plain.replace("memory", "adr"))  # as release 0.1.0 wrote it, with no checksums
    git(repo, "add", "-A")
    git(repo, "commit", "-m", "Add Jarvis")
    assert offered(plain) == ["AGENTS.md"]


def test_a_file_in_a_source_folder_is_not_listed_beside_it(tmp_path):
    files = dict.fromkeys(["adr/1-a.md", "adr/AGENTS.md", "memory/AGENTS.md", "web/AGENTS.md"], "A")
    text = Proposal(repository(tmp_path, files), None).text('project = "shop"\n')
    assert ProjectFile.parse(text.encode()).sources == ["memory", "web/AGENTS.md", "adr"]


def test_what_a_project_reads_already_is_not_called_left_out(tmp_path):
    files = {"adr/1-a.md": "A", "adr/template.md": "T", "vendor/AGENTS.md": "V", "a.mdx": RECORD}
    files[".claude/agent-memory/reviewer/a.md"] = RECORD
    repo = repository(tmp_path, files, {"adr/2-b.md": "1-a.md"})
    proposal = Proposal(repo, ProjectFile("shop", ["adr"]))
    assert proposal.new == []
    assert sorted(proposal.left_out) == [".claude/agent-memory", "a.mdx", "adr/2-b.md", "vendor"]
