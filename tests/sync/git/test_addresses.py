"""One repository is one project, however it is addressed. No test here contacts a host."""

import pytest

from jarvis_core.project import Checkout
from jarvis_sync.git.repository import Repository
from jarvis_sync.publishing import registration
from tests.support.world import hard_rule, paths, write_files

SSH_CONFIG = """
Host work github.com-work
    HostName github.com
    User git
Host firewall
    HostName ssh.github.com
    Port 443
Host stash
    HostName git.example.com
    Port 7999
Host git.example.com
    HostName 192.0.2.7
Host code.example.com
    HostName code-ssh.example.com
Host tunnel-a tunnel-b
    HostName localhost
Host tunnel-a
    Port 2201
Host tunnel-b
    Port 2202
Host ada-box bob-box
    HostName box.example.com
Host ada-box
    User ada
Host bob-box
    User bob
"""
# It only reads its settings, or serves the one scratch forge whatever it is asked for.
SSH = """#!/bin/sh
case " $* " in *" -G "*) exec ssh -F ~/ssh_config "$@" ;; esac
for command; do :; done
exec "${command%% *}" ~/forge.git
""".replace("~", "{home}")
SAME = [
    ("https://github.com/acme/shop", "work:acme/shop.git"),
    ("https://github.com/acme/shop", "git@github.com-work:acme/shop.git"),
    ("https://github.com/acme/shop", "ssh://git@firewall/acme/shop.git"),
    ("https://www.github.com/acme/shop", "ssh://git@ssh.github.com:443/acme/shop.git"),
    ("https://github.com/acme/shop", "gh:acme/shop"),
    ("https://gitlab.com/a/b/shop", "ssh://git@altssh.gitlab.com:443/a/b/shop.git"),
    ("https://bitbucket.org/acme/shop", "ssh://git@altssh.bitbucket.org:443/acme/shop"),
    ("https://a@dev.azure.com/a/My%20P/_git/shop", "git@ssh.dev.azure.com:v3/a/My%20P/shop"),
    ("https://a.visualstudio.com/p/_git/shop", "a@vs-ssh.visualstudio.com:v3/a/p/shop"),
    ("https://a.visualstudio.com/DefaultCollection/_git/p", "https://dev.azure.com/a/p/_git/p"),
    ("https://dev.azure.com/a/_git/p", "git@ssh.dev.azure.com:v3/a/p/p"),
    ("https://git.example.com/scm/P/shop.git", "ssh://git@git.example.com:7999/p/shop.git"),
    ("https://git.example.com/bitbucket/scm/~ada/shop.git", "git@stash:~ada/shop.git"),
    ("https://code.example.com/acme/shop", "git@code.example.com:acme/shop"),
    ("ada@box.example.com:shop.git", "ada-box:shop.git"),
]
DIFFERENT = [
    ("https://github.com/acme/shop", "work:ada/shop.git"),
    ("https://dev.azure.com/a/p/_git/shop", "git@ssh.dev.azure.com:v3/a/q/shop"),
    ("https://a.visualstudio.com/p/_git/shop", "https://b.visualstudio.com/p/_git/shop"),
    ("https://gitlab.com/scm/p/shop", "git@gitlab.com:p/shop"),
    ("git@git.example.com:scm/p/shop", "git@git.example.com:p/shop"),
    ("git@tunnel-a:acme/shop", "git@tunnel-b:acme/shop"),
    ("ada-box:shop.git", "bob-box:shop.git"),
]


@pytest.fixture
def clone_at(machine, monkeypatch):
    """Makes repositories that share their first commit, and reach every host at one forge."""
    ssh = SSH.replace("{home}", str(machine.home))
    write_files(machine.home, {"ssh_config": SSH_CONFIG, "bin/ssh": ssh})
    (machine.home / "bin/ssh").chmod(0o755)
    machine.run("git", "config", "--global", "url.git@github.com:.insteadOf", "gh:")
    machine.env |= {"GIT_SSH_COMMAND": f"{machine.home}/bin/ssh", "GIT_ALLOW_PROTOCOL": "ssh:file"}
    for name in ("HOME", "GIT_SSH_COMMAND", "GIT_ALLOW_PROTOCOL"):
        monkeypatch.setenv(name, machine.env[name])
    forge = machine.forge()
    machine.repository("first", forge).land({"README": "Shop"})

    def make(folder, url):
        clone = machine.clone(forge, folder)
        clone.git("remote", "set-url", "origin", url)
        return clone

    return make


def join(team, clone):
    """The project that `init` finds for this clone, and whether the clone may publish to it."""
    repo = Repository(Checkout.around(clone.root))
    project = registration.register(repo, team.writer, None)
    return project, registration.locate(repo, team.writer, project)[1] is not None


@pytest.mark.parametrize("urls", [*SAME, *(pair[::-1] for pair in SAME)], ids=" then ".join)
def test_two_addresses_of_one_repository_are_one_project(team, clone_at, urls):
    assert join(team, clone_at("shop", urls[0])) == ("shop", True)
    assert join(team, clone_at("other", urls[1])) == ("shop", True)


@pytest.mark.parametrize("urls", [*DIFFERENT, *(p[::-1] for p in DIFFERENT)], ids=" then ".join)
def test_two_repositories_stay_two_projects(team, clone_at, urls):
    assert join(team, clone_at("shop", urls[0])) == ("shop", True)
    assert join(team, clone_at("other", urls[1])) == ("other", True)


@pytest.mark.parametrize("url", ["git@stash:acme/shop", "https://git.example.com/scm/acme/shop"])
def test_addresses_that_look_alike_are_told_apart_by_their_history(team, clone_at, machine, url):
    assert join(team, clone_at("shop", "https://git.example.com/acme/shop")) == ("shop", True)
    other = machine.repository("other", url)
    other.commit({"README": "Another port, or a group called scm"})
    assert join(team, other) == ("other", True)


@pytest.mark.parametrize(
    ("stored", "url"),
    [
        ("work/acme/shop", "work:acme/shop.git"),
        ("ssh.github.com/acme/shop", "https://github.com/acme/shop"),
        ("ssh.dev.azure.com/v3/a/my%20p/shop", "https://dev.azure.com/a/My%20P/_git/shop"),
        ("git.example.com/scm/p/shop", "ssh://git@git.example.com:7999/p/shop.git"),
    ],
)
def test_what_the_first_release_stored_matches_and_stays_as_it_is(team, clone_at, stored, url):
    team.call("register_repository", names=["shop"], branch="main", checkout="c", remotes=[stored])
    assert join(team, clone_at("other", url)) == ("shop", True)
    assert [each["remote"] for each in team.call("projects")] == [stored]


def test_a_push_through_an_alias_saves_drafts_and_publishes(team, clone_at):
    join(team, clone_at("shop", "https://github.com/acme/shop"))
    clone = clone_at("other", "work:acme/shop.git")
    clone.git("remote", "set-url", "--push", "origin", "ssh://git@ssh.github.com:443/acme/shop")
    assert clone.jarvis("init")["project"] == "shop"
    assert "published shop" in clone.land({"memory/a.md": hard_rule("A")})
    assert paths(team.call("rules", project="shop")) == ["memory/a.md"]
    clone.commit({"memory/b.md": "B"})
    clone.push("origin", "HEAD:topic")
    assert list(team.call("drafts", project="shop", branch="topic")) == ["memory/b.md"]


def test_the_owner_can_name_a_remote_as_git_would_take_it(team, clone_at, machine):
    clone = clone_at("shop", "https://github.com/acme/old")
    join(team, clone)
    owner = {"JARVIS_DATABASE_URL": team.spine.database_url("owner")}
    for url, name in (("gh:acme/a", "a"), ("work:acme/b.git", "b")):
        options = ("shop", "--remote", url, "--workspace", team.name)
        changed = machine.jarvis("project", "set", *options, env=owner)
        assert changed["remote"] == f"github.com/acme/{name}"
