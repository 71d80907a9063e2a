import pytest

from tests.mcp_readonly.conftest import served_directly, shop, token  # noqa: F401
from tests.mcp_readonly.serving import server_machine, serving
from tests.signin.publishing import client_site


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    with client_site(tmp_path_factory.mktemp("site")) as started:
        yield started


@pytest.fixture(scope="session")
def served(shop, site):  # noqa: F811
    machine = server_machine(shop)
    machine.env["SSL_CERT_FILE"] = str(site.certificate)
    with serving(machine) as server:
        yield server
