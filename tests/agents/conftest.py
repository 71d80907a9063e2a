import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from tests.agents.drivers import DRIVERS
from tests.agents.world import World, bare_environment


@pytest.fixture(scope="session")
def root(request):
    """Holds one local spine and every world. After a failure it stays, with the requests."""
    folder = Path(tempfile.mkdtemp(prefix="jarvis-agents-")).resolve()
    folder.chmod(0o755)  # for root, Postgres runs as another user
    yield folder
    subprocess.run("jarvis down --delete", shell=True, env=bare_environment(folder), cwd=folder)
    if not request.session.testsfailed:
        shutil.rmtree(folder)


@pytest.fixture
def start(root):
    """Makes a driver in a new world, which `init` has set up for it or for the agents given."""

    def make(name, *set_up_for):
        agent = DRIVERS[name](World(root, *(set_up_for or [name])))
        print(f"The model's requests are in {agent.world.folder}")
        return agent

    return make


@pytest.fixture(params=DRIVERS)
def agent_name(request):
    return request.param


@pytest.fixture
def agent(start, agent_name):
    return start(agent_name)
