import subprocess

import pytest

from jarvis_core.project import Checkout
from jarvis_sync.git.repository import Repository
from tests.support.world import write_files

FILES = ("gen/a.go", "src/schema.ts", "api.yaml", "package-lock.json")
FILES += ("db/migrations/1.sql", "db/migrations/index.ts")
FILES += ("src/lib/api/a.ts", "src/server/api/a.ts", "src/core.api")


def _repository(folder):
    subprocess.run(["git", "init", "-q", "-b", "main", folder], check=True)
    write_files(folder, {".jarvis.toml": 'project = "p"\n', **dict.fromkeys(FILES, "x\n")})
    repo = Repository(Checkout.around(folder))
    repo.git("add", "-A")
    repo.git("commit", "-qm", "Start")
    repo.git("remote", "add", "origin", str(folder))
    return repo


@pytest.fixture
def project(tmp_path):
    return _repository(tmp_path)


@pytest.fixture(scope="module")
def shared_project(tmp_path_factory):
    return _repository(tmp_path_factory.mktemp("project"))
