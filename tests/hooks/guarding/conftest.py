import pytest

from tests.support.guarded_repository import COMMITTED, Sample
from tests.support.world import write_files


@pytest.fixture(scope="session")
def original(tmp_path_factory):
    """Two commits that differ in a migration. Since then, only `src/a.py` has been edited."""
    sample = Sample(tmp_path_factory.mktemp("lines") / "shop")
    write_files(sample.root, COMMITTED | {"migrations/001.sql": "old\n"})
    sample.git("init", "-q", "--template=")
    for _ in range(2):
        sample.git("add", ".")
        sample.git("commit", "-qm", "Work")
        write_files(sample.root, COMMITTED)
    sample.git("branch", "migrations/old")
    edits = {".env": "A=1\n", "src/a.py": "import os, users, re\n", "src/__pycache__/a.pyc": ""}
    write_files(sample.root, edits | {"scratch.txt": ""})
    return sample


@pytest.fixture
def sample(original, tmp_path):
    return original.copy(tmp_path)


@pytest.fixture(autouse=True)
def no_agent_names_the_root(monkeypatch):
    for name in ("CLAUDE_PROJECT_DIR", "GEMINI_PROJECT_DIR"):
        monkeypatch.delenv(name, raising=False)
