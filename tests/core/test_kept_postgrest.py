"""The connections that a server keeps to the local PostgREST."""

import socket

import pytest

from jarvis_core.errors import JarvisError, UnreachableError
from jarvis_core.kept_postgrest import KeptPostgrestClient


def test_a_connection_outlives_a_refusal_and_is_replaced_once_it_has_ended(team):
    team.publish({"a.md": "Kubernetes runs it."})
    client = KeptPostgrestClient(team.spine.url, team.token(), 30)
    found = client.call("search", project="shop", query="kubernetes")
    [first] = client._idle
    with pytest.raises(JarvisError, match='no project "blog"'):
        client.call("search", project="blog", query="kubernetes")
    assert client._idle == [first]

    first.shutdown(socket.SHUT_RDWR)
    assert client.call("search", project="shop", query="kubernetes") == found != []
    assert first not in client._idle


def test_a_spine_that_is_silent_or_gone_is_an_outage(silent_url, closed_url):
    for url in (silent_url, closed_url):
        with pytest.raises(UnreachableError):
            KeptPostgrestClient(url, "token", 0.2).call("status")
