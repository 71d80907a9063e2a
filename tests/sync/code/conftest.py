import pytest

from jarvis_core.project import Checkout
from jarvis_sync.branches import preview
from jarvis_sync.git.repository import Repository
from jarvis_sync.publishing.git_source import publish_commit


class Project:
    """A repository with no hooks, which is published in this process."""

    def __init__(self, team, clone):
        self.team, self.clone = team, clone

    @property
    def repo(self):
        return Repository(Checkout.around(self.clone.root))

    def copy(self, name, *options):
        root = self.clone.machine.home / name
        self.clone.git("config", "uploadpack.allowFilter", "true")
        self.clone.git("clone", "-q", *options, f"file://{self.clone.root}", root)
        return Project(self.team, type(self.clone)(self.clone.machine, root, None))

    def sync(self, client=None):
        client = client or self.team.writer
        source = client.call("source", project="shop")
        return publish_commit(self.repo, client, "shop", source, self.repo.commit("HEAD"))

    def land(self, files=None, **options):
        self.clone.commit(files, **options)
        self.sync()
        return self.findings()

    def move(self, old, new):
        (self.clone.root / new).parent.mkdir(parents=True, exist_ok=True)
        self.clone.git("mv", old, new)

    def findings(self):
        return _of_code(self.team.call("check", project="shop"))

    def preview(self, **options):
        head = self.repo.commit("HEAD")
        return _of_code(preview.on_the_spine(self.repo, self.team.writer, "shop", head, **options))

    def forget(self):
        """As after an upgrade from a release that scanned no code."""
        for table in ("code_citations", "code_mentions"):
            self.team.sql(f"delete from jarvis.{table} where workspace_id = %s", self.team.id)
        self.team.sql("update jarvis.sources set scan = null where workspace_id = %s", self.team.id)

    def rescanned(self):
        self.forget()
        self.sync()
        return self.findings()

    def citing(self, target):
        lines = self.team.call("citing_code", project="shop", target=target)
        return [f"{each['path']}:{each['line']}" for each in lines]


def _of_code(findings):
    """Without the day and the commit, which end a detail."""
    return [
        f"{each['subject']}:{each['line']} {each['detail'].partition(' on 20')[0]}"
        for each in findings
        if "code" in each["check"]
    ]


@pytest.fixture
def project(team, machine):
    clone = machine.repository()
    (clone.root / ".jarvis.toml").write_text('project = "shop"\nsources = ["memory"]\n')
    team.call("register_repository", names=["shop"], branch="main", checkout="here")
    return Project(team, clone)
