import shutil
from dataclasses import dataclass, field
from pathlib import Path

import pytest

from tests.mcp_readonly.serving import App, serving
from tests.support.local import state
from tests.support.world import Clone, Machine
from tests.upgrade import misread, reads, work
from tests.upgrade.in_one_process import run_all
from tests.upgrade.installation import RELEASED, ROOT, Installation, extract

# With `--dist loadgroup`, each transport's tests share one process, and so one upgrade.
_TRANSPORTS = [
    pytest.param(name, marks=pytest.mark.xdist_group(name)) for name in ("postgrest", "direct")
]


@dataclass
class Release:
    version: str
    source: Path
    installation: Installation  # which is never upgraded


@pytest.fixture(scope="session", params=RELEASED)
def release(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("release")
    source = extract(request.param, folder / "source")
    return Release(request.param, source, Installation(folder / "venv", source))


@dataclass
class Upgrade:
    """A laptop that a release filled, what that release left behind, and what was read when."""

    repo: Clone
    transport: str
    tokens: dict = field(default_factory=dict)
    reads: dict = field(default_factory=dict)
    mcp_port: str = ""
    mcp_client: App | None = None
    sign_in: dict | None = None
    records: Clone | None = None  # a project whose files the release misread

    @property
    def machine(self):
        return self.repo.machine

    def fill(self):
        work.keep_diary(self.machine)
        self.records = misread.start_project(self.machine)
        self.reads["misread"] = run_all(self.records, misread.READS)
        roles = {"bo": "writer", "gone": "writer", "chat": "mcp"}
        making = {name: f"token create --name {name} --role {role}" for name, role in roles.items()}
        made = run_all(self.repo, [*making.values(), "token revoke gone", "pack add pack"])
        self.tokens = {name: made[command]["answer"]["token"] for name, command in making.items()}
        work.work_in(self.repo)
        with serving(self.machine) as served:
            self.mcp_port = served.listening.rpartition(":")[2]
            self.mcp_client = App(served)
            self.sign_in = self.mcp_client.sign_in(self.tokens["chat"])

    def work_offline(self):
        """Leaves the outbox in `outbox`, and the snapshots of a stopped spine in `offline`."""
        home = self.machine.home
        self.repo.jarvis("down")
        self.repo.jarvis("note", "add", "Written on a train", "--project", "diary")
        self.repo.jarvis("handoff", "save", "--now", "In a tunnel", "--project", "diary")
        (home / "jarvis/outbox").rename(home / "outbox")
        shutil.copytree(
            home / "jarvis", home / "offline", ignore=shutil.ignore_patterns("postgres")
        )
        self.repo.jarvis("up")


@pytest.fixture(scope="session", params=_TRANSPORTS)
def upgrade(request, release, tmp_path_factory):
    """Goes through the upgrade once, and reads everything at each stage before a test writes."""
    folder = tmp_path_factory.mktemp(request.param)
    installation = Installation(folder / "venv", release.source)
    machine = Machine(folder / "home")
    machine.env |= installation.env
    if request.param == "direct":
        machine.env["JARVIS_TRANSPORT"] = "direct"
    try:
        repo = work.start_project(machine, "shop")
        assert bool(state(machine)["postgrest_pid"]) == (request.param == "postgrest")
        made = Upgrade(repo, request.param)
        made.fill()
        made.reads["before"] = reads.everything(repo)
        machine.jarvis("db", "backup", "released.backup")
        made.work_offline()

        installation.install(ROOT)
        made.reads["not yet migrated"] = reads.everything(repo)
        work.sync(repo)
        made.reads["synced before migrating"] = run_all(repo, reads.HISTORY)

        # `db migrate` leaves PostgREST running, as the upgrade of a team's spine does.
        repo.run("jarvis", *(("up",) if request.param == "direct" else ("db", "migrate")))
        made.reads["migrated"] = reads.everything(repo)
        made.reads["by the released client"] = reads.everything(repo, release.installation.env)
        yield made
    finally:
        machine.jarvis("down", "--delete")
