"""Where the HTTP server is, as its clients see it, and whom it answers."""

from typing import NamedTuple

from pydantic import AnyHttpUrl, ValidationError

from jarvis_core import settings
from jarvis_core.errors import UsageError
from jarvis_core.postgrest import is_loopback

LOOPBACK = ("127.0.0.1", "localhost", "[::1]")


class Site(NamedTuple):
    origin: str  # also the OAuth issuer, which clients compare letter by letter
    workspace: str

    @property
    def resource(self) -> str:
        return f"{self.origin}/mcp"

    @property
    def pages_client(self) -> str:
        """The OAuth client as which the server's own pages sign people in."""
        return f"pages:{self.origin}"

    @property
    def is_secure(self) -> bool:
        return self.origin.startswith("https:")

    @property
    def is_on_loopback(self) -> bool:
        return _is_on_loopback(AnyHttpUrl(self.origin))

    def is_resource(self, given: str) -> bool:
        try:
            return str(AnyHttpUrl(given)).removesuffix("/") == self.resource
        except ValidationError:
            return False


def origin_of(address: str, what: str) -> str:
    """`https://host[:port]` as a browser spells it, from an address with no path but /mcp."""
    try:
        url = AnyHttpUrl(address)
    except ValidationError:
        url = None
    if not url or url.username or url.query or url.fragment or url.path not in ("/", "/mcp"):
        raise UsageError(
            f'{what} cannot be "{address}".',
            "Give a scheme and a host, like https://jarvis.example.com.",
        )
    if not is_safe_for_secrets(address):
        raise UsageError(f"{what} {address} would carry tokens unencrypted.", "Use https.")
    return str(url).removesuffix(url.path or "")


def is_safe_for_secrets(address: str) -> bool:
    """Whether it is an https address, or an http one on loopback."""
    try:
        url = AnyHttpUrl(address)
    except ValidationError:
        return False
    return url.scheme == "https" or _is_on_loopback(url)


def public_origin(host: str, public_url: str | None) -> str | None:
    """The origin of the proxy in front, which a server that listens beyond loopback must have."""
    if public_url:
        return origin_of(public_url, "--public-url")
    if not is_loopback(host):
        raise UsageError(
            f"On {host}, tokens would cross the network unencrypted.",
            "Put an https proxy in front, and give its address as --public-url.",
        )
    return None


def local_origin(host: str, port: int) -> str:
    return f"http://{f'[{host}]' if ':' in host else host}:{port}"


def _is_on_loopback(url: AnyHttpUrl) -> bool:
    return is_loopback((url.host or "").strip("[]"))


def listed(setting: str) -> list[str]:
    return settings.get(setting).lower().replace(",", " ").split()
