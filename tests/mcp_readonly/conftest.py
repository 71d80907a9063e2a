import pytest

from tests.mcp_readonly.serving import SHOP, issue, server_machine, serving
from tests.support.world import Team


@pytest.fixture(scope="session")
def shop(spine, tmp_path_factory):
    """A workspace that the tests share, and leave as it is."""
    team = Team(spine, tmp_path_factory.mktemp("shop"))
    team.publish(SHOP)
    for person in ("ada", "operator", "ada@example.com"):
        diary = {f"{person}.md": f"The diary of {person}."}
        team.publish(diary, client=team.client(person=person), source=person, shared=False)
    return team


@pytest.fixture(scope="session")
def served(shop):
    with serving(server_machine(shop)) as server:
        yield server


@pytest.fixture(scope="session")
def served_directly(shop):
    """A second instance, on the other transport, at another address."""
    with serving(server_machine(shop, "direct")) as server:
        yield server


@pytest.fixture
def token(shop):
    return issue(shop)
