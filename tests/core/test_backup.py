"""Users own their data: backup, restore, export and redaction."""

import zipfile

import pytest

from jarvis_core.backup import restore
from jarvis_core.errors import JarvisError
from jarvis_sync.reading import memory_file
from tests.support.populated import MARK
from tests.support.release import RELEASES, VERSION, copy_replacing, fill_own_spine
from tests.support.world import Machine, as_role, paths


def contents(backup):
    with zipfile.ZipFile(backup) as archive:
        return {name: sorted(archive.read(name).splitlines()) for name in archive.namelist()}


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    """A laptop with its own spine full of work, and a backup of that."""
    machine = Machine(tmp_path_factory.mktemp("original") / "home")
    try:
        repo = fill_own_spine(machine)
        machine.jarvis("db", "backup", "spine.backup")
        yield repo, machine.home / "spine.backup"
    finally:
        machine.jarvis("down", "--delete")


def test_a_backup_round_trips_into_an_empty_spine_and_overwrites_nothing(original, laptop):
    repo, backup = original
    assert backup.stat().st_mode & 0o077 == 0
    assert "exists already" in repo.fails("db", "backup", backup)
    (laptop.home / "cut").write_bytes(backup.read_bytes()[:-200])
    assert "not a whole Jarvis backup" in laptop.fails("db", "restore", "cut")

    laptop.jarvis("db", "restore", backup)
    laptop.jarvis("db", "backup", "again")
    assert contents(laptop.home / "again") == contents(backup)
    assert laptop.jarvis("db", "contract", "--check") == []
    for command in (("blame", "redis"), ("search", "rows"), ("stats", "--since", "2020-01-01")):
        assert laptop.jarvis(*command, "--project", "shop") == repo.jarvis(*command)
    assert "never overwrites" in laptop.fails("db", "restore", backup)

    clone = laptop.clone(repo.remote)
    clone.commit({"memory/bad.md": None, "memory/new.md": "New"})
    clone.push()
    assert clone.jarvis("sync")["added"] == 1


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        ({"\tmemory/ttl.md\t": "\n"}, r"nodes, line \d+: missing data"),
        ({'"migrations": [': '"migrations": [3, '}, "cannot unpack"),
    ],
)
def test_an_edited_backup_is_refused_with_the_cause(empty_database, tmp_path, edit, cause):
    copy_replacing(RELEASES / "0.1.0.backup", tmp_path / "edited", edit)
    with pytest.raises(JarvisError, match=f"not a whole Jarvis backup: {cause}"):
        restore(empty_database, tmp_path / "edited")


def test_redact_takes_a_secret_out_of_everything_and_logs_that_it_did(
    original, laptop, empty_database
):
    laptop.env["JARVIS_DATABASE_URL"] = empty_database
    laptop.jarvis("db", "restore", original[1])
    revisions = laptop.jarvis("log", "--project", "shop")
    assert "under 8 characters" in laptop.fails("db", "redact", stdin="Redis\n")
    changed = laptop.jarvis("db", "redact", "--reason", f"Leaked {MARK}", stdin=f"{MARK}\n")[
        "changed"
    ]
    assert changed.keys() >= {
        "memories",
        "revisions",
        "lines",
        "drafts",
        "note_versions",
        "messages",
    }

    laptop.jarvis("db", "backup", "after")
    assert "confidenti" not in str(contents(laptop.home / "after")).lower()
    assert laptop.jarvis("search", MARK, "--project", "shop") == []
    assert len(laptop.jarvis("log", "--project", "shop")) == len(revisions)
    assert laptop.jarvis("blame", "ttl", "--project", "shop")[0]["text"] == "See [[[redacted]]]."
    with as_role(empty_database) as owner:
        log = owner.execute("select redacted_by, reason from jarvis.redactions").fetchall()
    assert log == [("jarvis_owner", "Leaked [redacted]")]
    assert laptop.jarvis("db", "contract", "--check") == []


def test_export_writes_markdown_that_reads_back_the_same(original, tmp_path):
    repo, folder = original[0], tmp_path / "out"
    assert repo.jarvis("export", folder) == {"memories": 3, "notes": 1, "handoffs": 1}
    vocabulary = memory_file.Vocabulary(relations=("rests_on",))
    read = memory_file.read(
        "ttl.md", (folder / "memories/git/memory/ttl.md").read_bytes(), vocabulary
    ).document
    shown = repo.jarvis("show", "ttl")
    assert [read[key] for key in ("title", "tier", "body", "guards")] == [
        shown[key] for key in ("title", "tier", "body", "guards")
    ]
    assert [link["target"] for link in read["links"]] == ["redis", MARK]
    assert "> Fixed" in (folder / "notes.md").read_text()
    assert f"At {MARK}" in (folder / "handoffs/owner.md").read_text()
    assert "is not empty" in repo.fails("export", folder)


@pytest.mark.parametrize("release", sorted({VERSION, *(p.stem for p in RELEASES.glob("*.backup"))}))
def test_what_a_release_stored_opens_whole(laptop, empty_database, release):
    laptop.env["JARVIS_DATABASE_URL"] = empty_database
    laptop.jarvis("db", "restore", RELEASES / f"{release}.backup")

    def ask(*command):
        return laptop.jarvis(*command, "--project", "shop")

    [rule] = ask("rules")
    assert (rule["path"], rule["stale"]) == ("memory/ttl.md", True)
    assert [(line["text"], line["author"]) for line in ask("blame", "redis")] == [
        ("Redis", "Ada"),
        ("Once", "Bo"),
    ]
    assert ask("show", "redis", "--as-of", "2026-01-15")["body"] == f"Redis\n{MARK}\n"
    assert paths(ask("search", "rows")) == ["memory/postgres.md"]
    assert "memory/draft.md" in paths(ask("list", "--branch", "feature"))
    assert [version["text"] for version in ask("note", "show", "login")["history"]] == [
        MARK,
        "Fixed",
    ]
    assert ask("handoff", "show")["now"] == f"At {MARK}"
    assert ask("show", "cache")["kind"] == "risk"
    if release != "0.1.0":  # which counted no use, and scanned no code
        [used] = (m for m in ask("stats", "--since", "2020-01-01")["memories"] if m["delivered"])
        assert (used["path"], used["delivered"]) == ("memory/ttl.md", 1)
        assert ask("impact", "postgres", "--code") == [{"path": f"{MARK}.py", "line": 1}]
    assert laptop.jarvis("db", "contract", "--check") == []
