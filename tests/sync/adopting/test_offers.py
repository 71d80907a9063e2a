import pytest

from jarvis_core.errors import JarvisError
from jarvis_sync.adopting import offers, taking
from jarvis_sync.writing.working_memories import WorkingMemories
from tests.support.world import write_files

RULES = """# Working here

The app is written in Go.

- Secrets must stay out of the logs.
- Tests live in `tests/`. They are slow.
  Never run `terraform destroy`; ask the platform team.
"""


def listed(project, files):
    write_files(project.root, files)
    return offers.gather(project).open


def take(project, *ids):
    return taking.take(WorkingMemories(project), offers.gather(project), list(ids))


def test_a_rule_is_offered_once_with_its_line_and_those_with_guards_come_first(project):
    files = {
        "AGENTS.md": RULES,
        "CLAUDE.md": "**IMPORTANT:** secrets MUST stay out of the logs!\n",
        ".cursor/rules/infra.mdc": "---\nalwaysApply: true\n---\nDon't run `terraform destroy`.\n",
        ".cursor/rules/old.mdc": "Never run `make old`.\n",
        ".claude/rules/gone.md": "---\nstatus: superseded\n---\nNever run `make gone`.\n",
        "vendor/lib/AGENTS.md": "Never run `make theirs`.\n",
        "README.md": "Never run `make readme`.\n",
        ".jarvis.toml": 'project = "p"\nexclude = ["old.mdc"]\n',
    }
    found = [(o.path, o.line, bool(o.guards)) for o in listed(project, files)]
    assert found == [("AGENTS.md", 7, True), ("AGENTS.md", 5, False)]


@pytest.mark.parametrize(
    "saved", [RULES.replace("\n", "\r\n").encode("utf-16"), f"\ufeff{RULES}".encode()]
)
def test_how_a_file_was_saved_changes_nothing(project, saved):
    assert listed(project, {"AGENTS.md": saved}) == listed(project, {"AGENTS.md": RULES})


def test_a_file_that_cannot_be_read_is_named(project):
    write_files(project.root, {"AGENTS.md": b"Never\n\0"})
    assert [problem[:2] for problem in offers.gather(project).unread] == [("AGENTS.md", 2)]


def test_a_file_in_a_subfolder_speaks_of_that_folder(project):
    rules = "- Do not edit `gen/`.\n- Never run `make test`.\n- Never run `make deploy`.\n"
    files = {
        "AGENTS.md": "Run `make test`. Do not edit `gen/`.\n",
        "web/AGENTS.md": f"{rules}- Never edit `db/migrations/`.\n",
        "web/gen/a.ts": "x",
    }
    assert [(offer.guards, offer.scope) for offer in listed(project, files)] == [
        ({"deny_paths": ["gen/**"]}, []),
        ({"deny_paths": ["web/gen/**"]}, ["web/**"]),
        ({"ask_commands": ["make deploy", "make deploy *"]}, ["web/**"]),
        ({"deny_paths": ["db/migrations/**"]}, ["web/**"]),
        ({}, ["web/**"]),
    ]


def test_a_ban_on_fewer_branches_is_a_repeat(project):
    rules = "- Never push to main.\n- Never push to main or master.\n- Never push to develop.\n"
    assert [offer.line for offer in listed(project, {"AGENTS.md": rules})] == [2, 3]


def test_a_linked_file_speaks_of_the_folder_of_its_link(project):
    (project.root / "AGENTS.md").symlink_to(".agents/AGENTS.md")
    [offer] = listed(project, {".agents/AGENTS.md": "Never edit `build/**`.\n"})
    assert (offer.guards, offer.scope) == ({"deny_paths": ["build/**"]}, [])


def test_a_taken_line_points_back_and_is_not_offered_again_wherever_it_moves(project):
    guarded, plain = listed(project, {"AGENTS.md": RULES})
    moved = RULES.replace("The app", "New words.\n\nThe app")
    assert [offer.id for offer in listed(project, {"AGENTS.md": moved})] == [guarded.id, plain.id]
    with pytest.raises(JarvisError, match='No rule has the id "nothing"'):
        take(project, guarded.id, "nothing")
    assert not (project.root / "memory").exists()

    paths = take(project, guarded.id, plain.id, plain.id)
    assert paths[guarded.id] == "memory/never-run-terraform-destroy.md"
    document = WorkingMemories(project).document(paths[guarded.id])
    assert (document["tier"], document["guards"]) == ("hard", guarded.guards)
    assert document["extra"]["adopted_from"] == "AGENTS.md:9"
    assert "ask the platform team" in document["body"]
    assert (project.root / "AGENTS.md").read_text() == moved

    reworded = RULES.replace("ask the platform team", "it cannot be undone")
    assert listed(project, {"AGENTS.md": None, "CLAUDE.md": reworded}) == []
    assert take(project, plain.id) == {plain.id: paths[plain.id]}
