import json

import pytest

from jarvis_core.errors import JarvisError
from jarvis_core.project import Checkout
from jarvis_hooks.installing import mcp_registration
from jarvis_hooks.installing.hook_entries import program


@pytest.fixture
def checkout(tmp_path):
    return Checkout(tmp_path, tmp_path / ".git")


@pytest.fixture
def file(checkout):
    return checkout.root / ".mcp.json"


def test_a_file_that_we_made_goes_again(checkout, file):
    assert mcp_registration.prepare(checkout).save()
    assert not mcp_registration.prepare(checkout).save()
    assert mcp_registration.uninstall(checkout) == [file]
    assert not file.exists()
    assert mcp_registration.uninstall(checkout) == []


def test_other_servers_are_kept_and_the_file_comes_back_byte_for_byte(checkout, file):
    file.write_text(original := '{ "mcpServers": {"db": {"command": "db"}} }')
    mcp_registration.prepare(checkout).save()
    assert list(json.loads(file.read_text())["mcpServers"]) == ["db", "jarvis"]
    mcp_registration.uninstall(checkout)
    assert file.read_text() == original


def test_a_jarvis_server_of_the_users_own_is_left_alone(checkout, file):
    file.write_text(
        '{"mcpServers": {"jarvis": {"type": "http", "url": "https://example.com/mcp"}}}'
    )
    assert not mcp_registration.prepare(checkout).save()
    assert mcp_registration.uninstall(checkout) == []


def test_a_program_that_has_moved_is_found_again(checkout, file):
    file.write_text('{"mcpServers": {"jarvis": {"command": "/gone/jarvis", "args": ["mcp"]}}}')
    assert (
        mcp_registration.prepare(checkout).content["mcpServers"]["jarvis"]["command"] == program()
    )


@pytest.mark.parametrize("content", ["{,}", '{"mcpServers": []}'])
def test_a_broken_file_is_refused_by_name(checkout, file, content):
    file.write_text(content)
    with pytest.raises(JarvisError, match=r"\.mcp\.json.*not changed"):
        mcp_registration.prepare(checkout)
