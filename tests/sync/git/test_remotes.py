from pathlib import Path

import pytest

from jarvis_sync.git.remotes import identity


@pytest.mark.parametrize(
    "url",
    [
        "git@example.com:Acme/shop.git",
        "example.com:acme/shop",
        "ssh://git@example.com:22/acme/shop.git",
        "https://example.com/acme/shop/",
        "https://user:p@ss@example.com/acme/shop.git",
    ],
)
def test_one_remote_has_one_identity_and_it_holds_no_password(url):
    assert identity(url, Path("/")) == "example.com/acme/shop"


@pytest.mark.parametrize(
    "url", ["/srv/shop.git", "file:///srv/shop.git", "../shop.git/", "/srv/shop/.git"]
)
def test_a_local_remote_is_known_by_its_path(url):
    assert identity(url, Path("/srv/clone")) == "/srv/shop"
