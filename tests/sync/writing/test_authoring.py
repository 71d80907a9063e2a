import subprocess
from datetime import datetime

import pytest

from jarvis_core.errors import JarvisError
from jarvis_sync.git.repository import Repository
from jarvis_sync.reading.memory_file import Vocabulary, read
from jarvis_sync.writing import authoring
from jarvis_sync.writing.working_memories import WorkingMemories
from tests.support.world import write_files

TODAY = datetime.now().astimezone().date()


@pytest.fixture
def project(tmp_path, monkeypatch):
    def having(files, sources='["memory", "docs/adr"]'):
        subprocess.run(["git", "init", "-q", "-b", "main", tmp_path], check=True)
        write_files(tmp_path, {".jarvis.toml": f'project = "p"\nsources = {sources}\n', **files})
        monkeypatch.chdir(tmp_path)
        return Repository.here()

    return having


def new(repo, title, **keys):
    path, _ = authoring.create(repo, {"title": title, "tier": "soft", **keys}, "Why.", Vocabulary())
    text = (repo.root / path).read_text()
    return path, text, read(path, text.encode(), Vocabulary((), ("supersedes",))).document


HOUSES = {
    "a section": (
        "0007-use-redis.md",
        "# 7. Use Redis\n\nDate: 2020-01-02\n\n## Status\n\n✅ Accepted\n\n## Context\n\nText.\n",
        "0008-use-kafka.md",
        f"# 8. Use Kafka\n\nDate: {TODAY}\n\n## Status\n\n✅ Accepted\n\nWhy.\n",
    ),
    "a bold line": (
        "ADR-009_Use_Redis.md",
        "# ADR-009: Use Redis\r\n\r\n**Status:** Approved (by all)\r\n**Deciders:** Bo\r\n",
        "ADR-010_Use_Kafka.md",
        "# ADR-010: Use Kafka\n\n**Status:** Approved\n\nWhy.\n",
    ),
    "a bullet, numbered by day": (
        "20200926-use-redis.md",
        "# Use Redis\n\n- Status: accepted\n- Date: 2020-09-26\n",
        f"{TODAY:%Y%m%d}-use-kafka.md",
        f"# Use Kafka\n\n- Status: accepted\n- Date: {TODAY}\n\nWhy.\n",
    ),
    "frontmatter": (
        "9-use-redis.md",
        "---\nstatus: accepted\ndate: 2020-01-02\ndeciders: Bo\n---\n\n# Use Redis\n",
        "10-use-kafka.md",
        f"---\nstatus: accepted\ndate: {TODAY}\n---\n\n# Use Kafka\n\nWhy.\n",
    ),
    "a table's row": (
        "012-use-redis.md",
        "# 012 - Use Redis\n\n| | |\n|--|--|\n| Owner | Bo |\n| **Status** | Accepted |\n",
        "013-use-kafka.md",
        "# 013 - Use Kafka\n\n| | |\n|--|--|\n| **Status** | Accepted |\n\nWhy.\n",
    ),
    "a table's column": (
        "0001-use-redis.md",
        "# Use Redis\n\n| Status | Date | By |\n|--|--|--|\n| Accepted | 2020-01-02 | Bo |\n",
        "0002-use-kafka.md",
        f"# Use Kafka\n\n| Status | Date | By |\n|--|--|--|\n| Accepted | {TODAY} |  |\n\nWhy.\n",
    ),
    "a folder each": (
        "0002-use-redis/README.md",
        "# Use Redis\n\nStatus: accepted\n",
        "0003-use-kafka/README.md",
        "# Use Kafka\n\nStatus: accepted\n\nWhy.\n",
    ),
    "no numbers": (
        "use-oauth2.md",
        "---\nstatus: accepted\n---\n\n# Use OAuth2\n",
        "use-kafka.md",
        "---\nstatus: accepted\n---\n\n# Use Kafka\n\nWhy.\n",
    ),
    "another language": (
        "0001-redis.md",
        "# 1. Redis\n\n## Status\n\nAkzeptiert\n",
        "0002-use-kafka.md",
        "# 2. Use Kafka\n\n## Status\n\nAkzeptiert\n\nWhy.\n",
    ),
    "an ending in capitals": (
        "1 - Use Redis.MD",
        "# Use Redis\n\nStatus: Accepted\n",
        "2 - Use Kafka.md",
        "# Use Kafka\n\nStatus: Accepted\n\nWhy.\n",
    ),
    "no status": (
        "0003-use-redis.md",
        "# Use Redis\n",
        "0004-use-kafka.md",
        "# Use Kafka\n\nWhy.\n",
    ),
}


@pytest.mark.parametrize(("name", "text", "next_name", "next_text"), HOUSES.values(), ids=HOUSES)
def test_a_decision_looks_like_its_neighbours_and_reads_back(
    project, name, text, next_name, next_text
):
    old = f"docs/adr/{name}"
    repo = project({old: text, "docs/adr/9999-template.md": "# T\n", "docs/adr/README.md": "# R\n"})
    assert new(repo, "Use Kafka", type="decision")[:2] == (f"docs/adr/{next_name}", next_text)

    title = "Use {it} | not *that*: #1"
    asked = {"status": "proposed", "supersedes": [old], "refs": ["ENG-1"], "module": "billing"}
    got = new(repo, title, type="decision", **asked)[2]
    assert got["title"].endswith(title)
    assert (got["kind"], got["status"], got["refs"]) == ("decision", "proposed", ["ENG-1"])
    retiring = [link for link in got["links"] if link["relation"] == "supersedes"]
    assert [old in (link["path"], link["target"]) for link in retiring] == [True]
    with pytest.raises(JarvisError, match="exists already"):
        new(repo, "Use Kafka", type="decision")
    with pytest.raises(JarvisError, match='Did you mean "proposed"'):
        new(repo, "Other", type="decision", status="propsed")


def test_adr_is_another_word_for_decision(project):
    repo = project({"docs/adr/0001-a.md": "# A\n\nStatus: accepted\n"})
    assert new(repo, "B", type="adr")[0] == "docs/adr/0002-b.md"


def test_a_number_is_not_used_again_wherever_its_record_went(project):
    record = "# Old\n\nStatus: accepted\n"
    repo = project({"docs/adr/0001-a.md": record, "docs/adr/0005-on-main.md": record})
    repo.git("add", "-A")
    repo.git("commit", "-qm", "Records")
    repo.git("switch", "-qc", "behind")
    repo.git("rm", "-q", "docs/adr/0005-on-main.md")
    assert new(repo, "B", type="decision")[0] == "docs/adr/0006-b.md"
    write_files(repo.root, {"docs/adr/archive/0011-gone.rst": "Gone\n====\n"})
    assert new(repo, "C", type="decision")[0] == "docs/adr/0012-c.md"


def test_the_folder_is_that_of_the_replaced_record_or_the_nearest(project, monkeypatch):
    record = "# Old\n\nStatus: accepted\n"
    files = dict.fromkeys(["docs/adr/01-a.md", "docs/adr/02-b.md", "api/adr/07-c.md"], record)
    repo = project(files | {"AGENTS.md": "Hi."}, '["AGENTS.md", "docs/adr", "api/adr", "memory"]')
    assert new(repo, "D", type="decision")[0] == "docs/adr/03-d.md"
    assert new(repo, "E", type="decision", reverses=["ADR-7"])[0] == "api/adr/08-e.md"
    assert new(repo, "A rule", type="rule")[0] == "memory/a-rule.md"
    monkeypatch.chdir(repo.root / "api")
    assert new(repo, "F", type="decision")[0] == "api/adr/09-f.md"


def test_the_first_record_starts_the_numbers_only_in_a_folder_for_records(project):
    assert new(project({}), "A", type="decision")[0] == "docs/adr/0001-a.md"
    assert new(project({}, '["memory"]'), "A", type="decision")[0] == "memory/a.md"


def test_titles_that_differ_get_files_that_differ(project):
    repo = project({})
    titles = ["Use C", "Use C++", "Use C#", "Use C!", "use c", "काम", "कम", "कीमा"]
    titles += ["x" * 70 + "1", "x" * 70 + "2", "𠮷" * 70]
    made = [new(repo, title) for title in titles]
    assert [document["title"] for _, _, document in made] == titles
    assert [path.removeprefix("memory/") for path, _, _ in made[:6]] == [
        *("use-c.md", "use-c-plus-plus.md", "use-c-sharp.md", "use-c-2.md", "use-c-3.md"),
        "काम.md",
    ]
    assert new(repo, "Aux")[0] == "memory/aux-memory.md"
    with pytest.raises(JarvisError, match=r"use-c-2\.md exists already"):
        new(repo, "Use C!")


def test_a_target_is_found_by_each_of_its_names(project):
    record = "---\nname: cache\n---\n# Use Redis\n"
    files = {"docs/adr/0007-redis.md": record, "memory/a.md": "# Twin", "memory/b.md": "# Twin"}
    memories = WorkingMemories(project(files))
    for name in ("docs/adr/0007-redis.md", "0007_Redis", "7", "ADR-007", "cache", "@p/cache"):
        assert memories.named(name) == "docs/adr/0007-redis.md"
    assert memories.named("8") is None
    with pytest.raises(JarvisError, match=r"could mean any of memory/a\.md, memory/b\.md"):
        memories.named("twin")
