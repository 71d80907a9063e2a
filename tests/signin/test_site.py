import pytest

from jarvis_core.errors import UsageError
from jarvis_signin.site import public_origin


@pytest.mark.parametrize(
    ("address", "said"),
    [
        ("http://jarvis.example.com", "Use https"),
        ("https://jarvis.example.com/a/b", "a scheme and a host"),
        ("jarvis.example.com", "a scheme and a host"),
    ],
)
def test_a_public_address_must_be_an_https_origin(address, said):
    with pytest.raises(UsageError, match=said):
        public_origin("127.0.0.1", address)
