import pytest

from ci import interop
from tests.mcp_readonly.conftest import served, shop, token  # noqa: F401
from tests.support.world import Machine

# At import, before the tests' scratch HOME hides npm's own settings.
NODE = interop.environment()


@pytest.fixture
def node(tmp_path):
    """A machine with Node and the npm packages."""
    machine = Machine(tmp_path / "node")
    machine.env |= NODE
    return machine
