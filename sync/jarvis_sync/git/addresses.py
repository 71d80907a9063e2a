"""Knows a repository however its address is spelt.

The spine stores one spelling for a project, which release 0.1.0 compares letter by letter. So a
stored spelling is never rewritten, and each clone works out whether its own address means the same.
"""

import getpass
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from urllib.parse import unquote

from jarvis_core.postgrest import is_loopback

SshSettings = Callable[[str], dict[str, str]]

_HOSTED = re.compile(
    r"(?:(?!file:)(?P<scheme>[\w+]+)://(?:[^/]*@)?(?P<host>[^/]+?)(?::\d+)?/"
    r"|(?:(?P<user>[^/:]*)@)?(?P<scp_host>[^/:]+):(?!//))(?P<path>.*)"
)
_FORGES = ("github.com", "gitlab.com", "bitbucket.org")
_SECOND_HOSTS = {
    "ssh.github.com": "github.com",
    "altssh.gitlab.com": "gitlab.com",
    "altssh.bitbucket.org": "bitbucket.org",
} | {f"www.{forge}": forge for forge in _FORGES}
# An Azure address may leave the project out if it has the repository's name.
_AZURE_PATH = r"(?:(?P<project>[^/]+)/)?_(?:git|ssh)/(?:_optimized/|_full/)?(?P<name>[^/]+)"
_AZURE = (
    r"(?:ssh\.dev\.azure|vs-ssh\.visualstudio)\.com/v3/"
    r"(?P<owner>[^/]+)/(?P<project>[^/]+)/(?P<name>[^/]+)",
    rf"dev\.azure\.com/(?P<owner>[^/]+)/{_AZURE_PATH}",
    rf"(?!vs-ssh\.)(?P<owner>[^./]+)\.visualstudio\.com/(?:defaultcollection/)?{_AZURE_PATH}",
)
_BITBUCKET_SERVER = re.compile(r"([^/]+)(?:/bitbucket|/stash|/git)?/scm/([^/]+/[^/]+)")


def identity(url: str, relative_to: Path) -> str:
    """`host/owner/name` for SSH and HTTPS alike, and never with a password."""
    if hosted := _HOSTED.fullmatch(url):
        address = f"{hosted['host'] or hosted['scp_host']}/{hosted['path'].strip('/')}"
        return address.lower().removesuffix(".git")
    path = unquote(url.removeprefix("file://")) if url.startswith("file://") else url
    return str((relative_to / Path(path).expanduser()).resolve()).removesuffix(".git").rstrip("/")


class Address:
    """One URL of a remote.

    ssh is asked about an alias only if the plain spelling does not match.
    """

    def __init__(self, url: str, relative_to: Path, ssh_settings: SshSettings) -> None:
        self.identity = identity(url, relative_to)
        self._parts, self._ssh_settings = _HOSTED.fullmatch(url), ssh_settings
        self._host, _, self._path = self.identity.partition("/")
        self._is_ssh = bool(self._parts and "ssh" in (self._parts["scheme"] or "ssh"))

    def means(self, stored: str) -> bool:
        if stored == self.identity:
            return True
        theirs = _usual(stored)
        # Bitbucket Server has /scm/ in its web addresses only. Elsewhere, `scm` may be a group.
        if not self._is_ssh:
            return any(theirs in (mine, _without_scm(mine)) for mine in self._spellings())
        return theirs in self._spellings() or (
            _without_scm(theirs) in self._spellings() and self._may_be_bitbucket_server
        )

    @property
    def to_store(self) -> str:
        """The spelling that means the same on other machines, which lack this one's aliases."""
        if self._host == self._real_host or not _is_alias(self._host, self._real_host):
            return _on_first_host(self.identity)
        return self._in_home or f"{self._real_host}/{self._path}"

    def _spellings(self) -> Iterator[str]:
        yield _usual(self.identity)
        yield _usual(f"{self._real_host}/{self._path}")
        if self._in_home:
            yield self._in_home

    @cached_property
    def _ssh(self) -> dict[str, str]:
        if not (self._parts and self._is_ssh):
            return {}
        return self._ssh_settings(self._parts["host"] or self._parts["scp_host"])

    @property
    def _may_be_bitbucket_server(self) -> bool:
        """Bitbucket Server gives out ssh:// addresses, and an ssh alias for one sets the port."""
        return bool(self._parts and self._parts["scheme"]) or self._ssh.get("port", "22") != "22"

    @property
    def _real_host(self) -> str:
        host = self._ssh.get("hostname", self._host).lower()
        has_proxy = "proxyjump" in self._ssh or "proxycommand" in self._ssh
        is_tunnel = is_loopback(host) and (has_proxy or self._ssh.get("port") != "22")
        # Every tunnel starts on this machine, so only the alias tells their servers apart.
        return self._host if is_tunnel else _SECOND_HOSTS.get(host, host)

    @property
    def _in_home(self) -> str | None:
        """For a path in a person's home folder, since two people's may hold the same name."""
        if not (self._parts and self._parts["scp_host"]) or self._parts["path"][:1] in "/~":
            return None
        user = self._parts["user"] or self._ssh.get("user")
        with suppress(KeyError, OSError):
            if not self._parts["user"] and user == getpass.getuser():  # only ssh's default
                return None
        if not user or re.match("git|forgejo|gogs", user) or _is_forge(self._real_host):
            return None
        return f"{self._real_host}/~{user.lower()}/{self._path}"


def _is_alias(host: str, real_host: str) -> bool:
    """Whether the host is only an ssh alias.

    A public name is not, even if ssh maps it to an IP address, a proxy or a neighbouring host.
    """
    if "." not in host:
        return True
    if _is_forge(host) or re.fullmatch(r"[\d.]+|.*:.*|[^.]*", real_host):
        return False
    return real_host in host or host.split(".")[-2:] != real_host.split(".")[-2:]


def _is_forge(host: str) -> bool:
    return _SECOND_HOSTS.get(host, host) in _FORGES or host.endswith(
        ("dev.azure.com", ".visualstudio.com")
    )


def _on_first_host(spelling: str) -> str:
    host, _, path = spelling.partition("/")
    return f"{_SECOND_HOSTS.get(host, host)}/{path}"


def _usual(spelling: str) -> str:
    for form in _AZURE:
        if azure := re.fullmatch(form, unquote(spelling).lower()):
            owner, project, name = azure.group("owner", "project", "name")
            return f"dev.azure.com/{owner}/{project or name}/_git/{name}"
    return _on_first_host(spelling)


def _without_scm(spelling: str) -> str:
    found = _BITBUCKET_SERVER.fullmatch(spelling)
    return f"{found[1]}/{found[2]}" if found and not _is_forge(found[1]) else spelling
