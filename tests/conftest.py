import os
import socket
from pathlib import Path

import psutil
import pytest
from hypothesis import HealthCheck, is_hypothesis_test
from hypothesis import settings as hypothesis_settings

from ci.programs import required_postgrest
from jarvis_cli.commands import setup
from jarvis_cli.publishing import sync_hooks
from jarvis_core import settings, tie
from jarvis_core.local import programs
from jarvis_core.local import spine as local_spine
from jarvis_core.relay import process as relays
from tests.support.relays import eventually, has_ended
from tests.support.world import Machine, Team, as_role, hard_rule

pytest_plugins = ["tests.support.databases"]

hypothesis_settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
hypothesis_settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if _is_fast(item):
            item.add_marker("fast")


def _is_fast(test):
    """Time goes into running `jarvis` on a Machine, into new databases and into property tests."""
    slow_fixtures = {"machine", "laptop", "empty_database", "migrated_database"}
    if hasattr(test.module, "Machine") or slow_fixtures & set(test.fixturenames):
        return False
    if is_hypothesis_test(test.function) or "seed" in test.fixturenames:
        return False
    if test.path.is_relative_to(test.config.rootpath / "tests/ci"):  # they start other tools
        return False
    # Of the tests that need the spine, only those of the SQL itself fit in the minute.
    return "spine" not in test.fixturenames or test.path.parent.name == "migrations"


@pytest.fixture(scope="session", autouse=True)
def scratch_environment(tmp_path_factory):
    """Nothing of the developer's own settings is read or written, but for the download cache."""
    found = {
        "JARVIS_CACHE": settings.cache(),
        "JARVIS_POSTGREST": required_postgrest(),
        "JARVIS_POSTGRES": programs.postgres_bin(),
    }
    home = tmp_path_factory.mktemp("home")
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith(
                ("JARVIS_", "GIT_", "XDG_", "CLAUDE_", "GITHUB_", "PG", "PYTHONDONT")
            ):
                patch.delenv(name)
        identity = {"NAME": "Ada", "EMAIL": "ada@example.com"}
        found |= {
            f"GIT_{who}_{k}": v for who in ("AUTHOR", "COMMITTER") for k, v in identity.items()
        }
        found |= {
            "HOME": home,
            "JARVIS_HOME": home / "jarvis",
            "GIT_CONFIG_NOSYSTEM": 1,
            "TZ": "UTC",
            "no_proxy": "localhost,127.0.0.1",
        }
        for name, value in found.items():
            patch.setenv(name, str(value))
        yield


@pytest.fixture(autouse=True)
def _in_the_working_folder():
    """A hook that ran in this process has chosen its folder's spine for good."""
    yield
    tie.enter(".")


@pytest.fixture(scope="session")
def spine(scratch_environment, tmp_path_factory):
    """One real Postgres and PostgREST for each test process."""
    with local_spine.throwaway() as state:
        _do_without_safeguards(state)
        yield state
    # A relay ends with its database, so none may outlive the tests.
    started_here = (
        each
        for each in psutil.process_iter(["cmdline"])
        if (words := each.info["cmdline"] or [])[3:4] == ["jarvis_core.relay.server"]
        and Path(words[-1]).is_relative_to(tmp_path_factory.getbasetemp())
    )
    for relay in started_here:
        eventually(lambda relay=relay: has_ended(relay))


def _do_without_safeguards(spine):
    """Its data need not outlast a power cut, and its passwords need not be slow to guess."""
    with as_role(spine.database_url("admin")) as admin:
        admin.execute("alter system set fsync = off")
        admin.execute("alter system set full_page_writes = off")
        if admin.execute("select from pg_settings where name = 'scram_iterations'").rowcount:
            admin.execute("alter system set scram_iterations = 1")
            admin.execute("set scram_iterations = 1")
            for login, password in spine.passwords.items():
                admin.execute(f"alter role jarvis_{login} password '{password}'")
        admin.execute("select pg_reload_conf()")


@pytest.fixture
def team(spine, tmp_path):
    yield Team(spine, tmp_path)
    for folder in tmp_path.glob("*/jarvis/relay"):
        relays.stop_all(folder)


@pytest.fixture
def machine(team):
    return team.machine(name="ada-laptop", person="ada")


@pytest.fixture
def repo(machine):
    """Project `shop`: a clone of a bare remote, set up with `jarvis init` and pushed."""
    clone = machine.repository("shop", machine.forge())
    # `init` and the hook that publishes run in this process, which saves half of their time.
    with clone.inside():
        setup.init(as_json=True)
    commit = clone.commit()
    clone.git("-c", f"core.hooksPath={os.devnull}", "push", "origin", "HEAD")
    with clone.inside():
        sync_hooks.run(["hook", "reference-transaction", commit])
    return clone


@pytest.fixture
def shop(team, machine):
    """Quicker than `repo`: a checkout of project `shop`, whose one rule came by `team.publish`."""
    clone = machine.repository()
    clone.commit({".jarvis.toml": 'project = "shop"\n'})
    team.publish({"freeze.md": hard_rule("No deploys on Friday", "Wait for Monday. Always.")})
    return clone


@pytest.fixture
def laptop(tmp_path):
    """A machine with no spine configured. One that it starts is deleted afterwards."""
    alone = Machine(tmp_path / "laptop")
    yield alone
    if Path(alone.env["JARVIS_HOME"], "local.json").exists():
        alone.run("jarvis", "down", "--delete")


@pytest.fixture
def silent_url():
    """A server that accepts connections and never answers."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        yield f"http://127.0.0.1:{server.getsockname()[1]}"


@pytest.fixture
def closed_url():
    """A port of ours on which nothing listens."""
    with socket.socket() as bound:
        bound.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{bound.getsockname()[1]}"
