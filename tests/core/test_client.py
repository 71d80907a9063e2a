"""Both transports give the same answers and the same errors."""

import pytest

from jarvis_core import errors
from jarvis_core.direct import DirectClient
from jarvis_core.postgrest import PostgrestClient
from tests.support.world import hard_rule


@pytest.fixture(params=["postgrest", "direct"])
def reader(request, team):
    team.publish({"a.md": hard_rule("Ünïcode 100% {x}")})
    return (
        team.client("reader")
        if request.param == "postgrest"
        else DirectClient(team.login("reader"), 30)
    )


def test_answers_are_the_same(team, reader):
    assert reader.call("list", project="shop", tier=None) == team.call("list", project="shop")


@pytest.mark.parametrize(
    ("function", "arguments", "error", "words"),
    [
        ("rules", {"project": "shpo"}, errors.NotFoundError, 'Did you mean "shop"'),
        ("search", {"project": "shop", "query": "a\0"}, errors.JarvisError, "NUL character"),
        ("mcp_search", {"arguments": {"query": "a\0"}}, errors.JarvisError, "NUL character"),
        ("list", {"project": "shop", "tier": "hrad"}, errors.JarvisError, 'Did you mean "hard"'),
        ("publish", {"project": "shop", "generation": 0}, errors.NotAllowedError, "may not"),
        ("remove_project", {"project": "shop"}, errors.NotAllowedError, "may not"),
        (
            "search",
            {"project": "shop", "query": "caf\udce9"},
            errors.JarvisError,
            "not valid Unicode",
        ),
        ("from_the_future", {}, errors.OutdatedError, "db migrate"),
    ],
)
def test_errors_are_the_same(reader, function, arguments, error, words):
    with pytest.raises(error, match=words):
        reader.call(function, **arguments)


def test_a_stale_generation_is_a_conflict(team):
    team.publish({"a.md": "A"})
    [(machine,)] = team.sql("select machine from jarvis.sources where workspace_id = %s", team.id)
    with pytest.raises(errors.ConflictError):
        team.call("publish", project="shop", folder="notes", machine=machine, generation=0)


@pytest.mark.parametrize("server", ["silent_url", "closed_url"])
def test_a_dead_spine_is_unreachable_on_both(request, server):
    url = request.getfixturevalue(server)
    direct = DirectClient(url.replace("http://", "postgresql://me:hunter2@"), 0.2)
    for client in (PostgrestClient(url, "token", "", 0.2), direct):
        with pytest.raises(errors.UnreachableError) as caught:
            client.call("status")
        assert "hunter2" not in str(caught.value)


@pytest.mark.parametrize("token", ["", "not.a.token"])
def test_a_bad_token_is_refused_and_is_no_outage(spine, token):
    with pytest.raises(errors.NotAllowedError, match="refused the token"):
        PostgrestClient(spine.url, token, "", 30).call("status")


def test_a_token_never_goes_unencrypted_beyond_loopback():
    with pytest.raises(errors.JarvisError, match="unencrypted"):
        PostgrestClient("http://127.0.0.1.example.com", "token", "", 1)
