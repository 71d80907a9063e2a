from pathlib import Path

import pytest

from jarvis_core.project import Checkout
from jarvis_sync.git.remotes import Remote, default_branch, identity
from jarvis_sync.git.repository import Repository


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


def test_the_guessed_default_branch_is_the_most_usual_and_the_remotes_first(machine):
    clone = machine.repository()
    clone.commit({"a": ""})
    clone.git("branch", "-m", "main/old")
    repo = Repository(Checkout.around(clone.root))
    gone = Remote("gone", "", pushes_elsewhere=False)
    guesses = [default_branch(repo, gone)]
    for ref in ("heads/dev", "heads/master", "remotes/gone/trunk"):
        clone.git("update-ref", f"refs/{ref}", "HEAD")
        guesses.append(default_branch(repo, gone))
    assert guesses == ["main/old", "dev", "master", "trunk"]
