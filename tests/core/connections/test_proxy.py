import pytest

from jarvis_core.connections import proxy
from jarvis_core.errors import UnreachableError
from jarvis_core.postgrest import PostgrestClient
from tests.support.loopback import forward_proxy, tls_proxy


@pytest.fixture(autouse=True)
def _without_a_proxy(monkeypatch):
    for name in ("HTTPS_PROXY", "https_proxy", "NO_PROXY", "no_proxy"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def secure(team, tmp_path, monkeypatch):
    """The port of the spine behind TLS, and a client of it."""
    with tls_proxy(tmp_path, "localhost", lambda: team.spine.postgrest_port) as (port, certificate):
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        yield port, PostgrestClient(f"https://localhost:{port}", team.token(name="bo"), "", 30)


@pytest.mark.parametrize("variable", ["HTTPS_PROXY", "https_proxy"])
def test_an_https_spine_is_reached_through_the_proxy(secure, team, monkeypatch, variable):
    port, client = secure
    with forward_proxy(port, login="Basic Ym86cEBzcw==") as (proxy_port, asked):
        monkeypatch.setenv(variable, f"http://bo:p%40ss@127.0.0.1:{proxy_port}/")
        assert client.call("status")["principal"] == "bo"
        assert team.call("status")  # plain http, whose token a proxy could read
        monkeypatch.setenv("NO_PROXY", "example.com, localhost")
        assert client.call("status")["principal"] == "bo"
    assert asked == [f"localhost:{port}"]


def test_the_certificate_is_checked_inside_the_tunnel(secure, monkeypatch):
    port, client = secure
    monkeypatch.delenv("SSL_CERT_FILE")
    with forward_proxy(port) as (proxy_port, _):
        monkeypatch.setenv("HTTPS_PROXY", f"127.0.0.1:{proxy_port}")
        with pytest.raises(UnreachableError, match="certificate"):
            client.call("status")


def test_a_failure_names_the_proxy_and_not_its_password(secure, monkeypatch, closed_url):
    port, client = secure
    with forward_proxy(port, login="Basic other") as (proxy_port, _):
        for address, said in {
            f"http://bo:hunter2@127.0.0.1:{proxy_port}": f"127.0.0.1:{proxy_port} wants another login",
            closed_url.replace("//", "//bo:hunter2@"): "the proxy 127.0.0.1:[0-9]+ does not answer",
            f"socks5://bo:hunter2@127.0.0.1:{proxy_port}": "HTTPS_PROXY is not of the form",
            "http://127.0.0.1:hunter2": "HTTPS_PROXY is not of the form",
        }.items():
            monkeypatch.setenv("HTTPS_PROXY", address)
            with pytest.raises(UnreachableError, match=said) as caught:
                client.call("status")
            assert "hunter2" not in str(caught.value)


@pytest.mark.parametrize(
    ("listed", "host", "is_exempt"),
    [
        ("*", "spine.example.com", True),
        ("Example.com", "spine.example.com", True),
        ("a.test,.example.com", "example.com", True),
        ("*.example.com", "spine.example.com", True),
        ("example.com:443", "example.com", True),
        ("192.0.2.0/24", "192.0.2.7", True),
        ("[::1]", "::1", True),
        ("example.com:8443", "example.com", False),
        ("ample.com", "example.com", False),
        ("192.0.2.0/24", "192.0.3.7", False),
        ("", "example.com", False),
    ],
)
def test_no_proxy(monkeypatch, listed, host, is_exempt):
    monkeypatch.setenv("NO_PROXY", listed)
    assert proxy.is_exempt(host, 443) is is_exempt
